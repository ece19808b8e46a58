"""The reply before a tool runs: a denial, a question, or warnings and lessons."""

from team_pitfalls.agents.clients.event import BEFORE, Reply
from team_pitfalls.agents.hook.gate.call import Call
from team_pitfalls.agents.hook.gate.gate import Gate, may_loosen
from team_pitfalls.agents.hook.messages import describe, describe_unchecked, note_fired
from team_pitfalls.agents.hook.own_command import ReadRequest
from team_pitfalls.agents.hook.projects import Projects
from team_pitfalls.agents.hook.tools import ToolCall
from team_pitfalls.base.names import HANDOFF_KEY, MARK
from team_pitfalls.checks.judge import Violation
from team_pitfalls.knowledge.layers.scope import Scope

_COMMIT_EXPLANATION = (
    "A commit or a push is judged on all that it carries. Mend this first, in a call of its own. "
    "If it is not your work, leave it and tell the user.\n"
)
_HOW_TO_ALLOW = (
    "If it must be done, ask the user. They lift this for a turn with the line: allow {}"
)


def before_tool(call: Call, scope: Scope, gate: Gate, read_request: ReadRequest) -> Reply:
    """Check a tool call, with the quickest checks first, and stop at the first denial."""
    projects = Projects(call, scope, gate)
    tool = ToolCall(call, projects)
    denial = tool.explain_own_file_denial()
    if denial:
        return Reply(block=denial)

    call.reply_so_far = lambda: _deny_or_ask(call, scope, tool.breaches)
    tool.check()
    reply = _deny_or_ask(call, scope, tool.breaches)
    commits = None
    if not reply.block and any(tool.find_commits_and_pushes()):
        from team_pitfalls.agents.hook.commits import CommitsOfCall  # This starts Git.

        commits = CommitsOfCall(call, tool)
        commits.check()
        reply = _deny_or_ask(call, scope, tool.breaches, _COMMIT_EXPLANATION)

    line = call.event.command or ""
    texts = [line, *(command.text for command in tool.script.commands)] if tool.script else []
    if not reply.block and tool.script and any(map(may_loosen, texts)):
        from team_pitfalls.agents.hook.loosening import (
            explain_loosening_denial,  # This loads the writer.
        )

        earned = commits.find_earned_trailers() if commits else set()
        denial = explain_loosening_denial(
            line, tool.script, scope, call.session, read_request, earned
        )
        if denial:
            return Reply(block=denial)

    _note_firings(call, projects, reply)
    if reply.block:
        return reply
    tool.record_before_running()
    if reply.ask:
        call.handover.asked = [breach.lesson.key for breach in tool.breaches if breach.asks]
    unread_reason = tool.script.unread if tool.script else None
    reply.notice = describe_unchecked(call, projects.opened, unread_reason)
    trailer_advice = commits.advise_trailers() if commits else ""
    reply.context = _advise(call, scope, gate, tool, trailer_advice)
    return reply


def _deny_or_ask(
    call: Call, scope: Scope, breaches: list[Violation], explanation: str = ""
) -> Reply:
    """Build a denial or a question for the user. The reply is empty if no constraint is broken."""
    blocking = [violation for violation in breaches if violation.lesson.blocks]
    if not blocking:
        return Reply()
    if call.client.protocol.can_ask and all(violation.asks for violation in blocking):
        return Reply(ask=describe(f"{MARK} This needs your word, by ", blocking, scope))
    unique_keys = dict.fromkeys(violation.lesson.key for violation in blocking)
    denial = describe(f"{MARK} Denied by ", blocking, scope)
    how_to_allow = _HOW_TO_ALLOW.format(" ".join(unique_keys))
    return Reply(block=denial + explanation + how_to_allow)


def _note_firings(call: Call, projects: Projects, reply: Reply) -> None:
    for project in projects.opened:
        reported = project.enforcer.breaches
        if reply.block:  # A denial leaves out the warnings.
            reported = [violation for violation in reported if violation.lesson.blocks]
        note_fired(call, project, reported)
        if any(violation.lesson.key == HANDOFF_KEY for violation in reported):
            call.session.mark_handoff_denied()


def _advise(call: Call, scope: Scope, gate: Gate, tool: ToolCall, advice: str) -> str:
    """Return the warnings, and the lessons for the call's files.

    If the client drops context before a tool, they are saved for the hook after it instead.
    """
    non_blocking = [violation for violation in tool.breaches if not violation.lesson.blocks]
    warnings = describe(f"{MARK} This goes against ", non_blocking, scope) + advice
    files = tool.list_files_to_brief_on() if scope.project else []
    call.handover.warned = [[violation.lesson.key, violation.path] for violation in non_blocking]
    if BEFORE in call.client.protocol.drops_context_on:
        call.handover.warnings = warnings
        call.handover.files_to_brief_on = files
        return ""
    if not files:
        return warnings
    from team_pitfalls.agents.hook.briefer import Briefer  # This opens the cache.

    return warnings + Briefer(call, scope, gate).brief_on_files(files)

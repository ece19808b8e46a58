"""The reply before a tool runs: a denial, a question, or warnings and lessons."""

from team_pitfalls.base.names import HANDOFF_KEY, MARK
from team_pitfalls.checks.judge import Violation
from team_pitfalls.clients.event import BEFORE, Reply
from team_pitfalls.hook.gate.call import Call
from team_pitfalls.hook.gate.gate import Gate
from team_pitfalls.hook.gate.line import Line
from team_pitfalls.hook.projects import Projects
from team_pitfalls.hook.request import ReadRequest
from team_pitfalls.hook.telling import describe, note_fired, notice_of_unchecked
from team_pitfalls.hook.tools import ToolCall
from team_pitfalls.store.scope import Scope

_CARRIED = (
    "A commit or a push is judged on all that it carries. Mend this first, in a call of its own. "
    "If it is not your work, leave it and tell the user.\n"
)
_WAY_OUT = "If it must be done, ask the user. They lift this for a turn with the line: allow {}"


def before_tool(call: Call, scope: Scope, gate: Gate, read_request: ReadRequest) -> Reply:
    """Judge a call, the quick checks first. The first denial ends that."""
    projects = Projects(call, scope, gate)
    tool = ToolCall(call, projects)
    if denial := tool.why_refused():
        return Reply(block=denial)

    call.reply_so_far = lambda: _refuse(call, tool.breaches)
    tool.check()
    reply = _refuse(call, tool.breaches)
    commits = None
    if not reply.block and any(tool.find_carrying_lines()):
        from team_pitfalls.hook.commits import CommitsOfCall  # starts Git

        commits = CommitsOfCall(call, tool)
        commits.check()
        reply = _refuse(call, tool.breaches, _CARRIED)

    line = call.event.command or ""
    if not reply.block and tool.script and Line(line).may_loosen():
        from team_pitfalls.hook.loosening import why_denied  # loads the writer

        earned = commits.find_earned_trailers() if commits else set()
        if denial := why_denied(line, tool.script, scope, call.session, read_request, earned):
            return Reply(block=denial)

    _note_firings(call, projects, reply)
    if reply.block or call.is_spare:
        return reply
    tool.note_that_it_runs()
    if reply.ask:
        call.handed_over["asked"] = [each.lesson.key for each in tool.breaches if each.asks]
    reply.notice = notice_of_unchecked(call, projects.met, tool.script and tool.script.unread)
    reply.context = _advise(call, scope, tool, commits.advise_trailers() if commits else "")
    return reply


def _refuse(call: Call, breaches: list[Violation], explanation: str = "") -> Reply:
    """A denial, or a question for the user, if the call may not just run."""
    binding = [violation for violation in breaches if violation.lesson.blocks]
    if not binding:
        return Reply()
    if call.client.can_ask and all(violation.asks for violation in binding):
        return Reply(ask=describe(f"{MARK} This needs your word, by ", binding))
    keys = " ".join(dict.fromkeys(violation.lesson.key for violation in binding))
    return Reply(
        block=describe(f"{MARK} Denied by ", binding) + explanation + _WAY_OUT.format(keys)
    )


def _note_firings(call: Call, projects: Projects, reply: Reply) -> None:
    for project in projects.met:
        breaches = project.enforcer.breaches
        told = [each for each in breaches if each.lesson.blocks or not reply.block]
        note_fired(call, project, told)
        if any(violation.lesson.key == HANDOFF_KEY for violation in told):
            call.session.mark_handoff_denied()


def _advise(call: Call, scope: Scope, tool: ToolCall, advice: str) -> str:
    """Warnings, and the lessons for the call's files. Some clients take them only afterwards."""
    weaker = [violation for violation in tool.breaches if not violation.lesson.blocks]
    warnings = describe(f"{MARK} This goes against ", weaker) + advice
    files = tool.files_with_lessons() if scope.project else []
    if weaker:
        call.handed_over["warned"] = [[each.lesson.key, each.path] for each in weaker]
    if BEFORE in call.client.deaf_at:
        if warnings or files:
            call.handed_over |= {"warnings": warnings, "files": files}
        return ""
    if not files:
        return warnings
    from team_pitfalls.hook.briefer import Briefer  # opens the cache

    return warnings + Briefer(call, scope).about_tool(files, "")

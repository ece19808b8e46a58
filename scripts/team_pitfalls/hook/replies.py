"""The reply to each kind of event, for every client.

Each kind imports what it alone needs, since a prompt runs no check and a denial ranks nothing.
"""

from team_pitfalls.base.names import MARK
from team_pitfalls.base.text import clip
from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, START, Reply
from team_pitfalls.enforce.project import ProjectView
from team_pitfalls.hook.gate.gate import Gate
from team_pitfalls.hook.gate.run import Call
from team_pitfalls.hook.request import ReadRequest
from team_pitfalls.store import sessions
from team_pitfalls.store.scope import find_scope

MAX_TOKENS = 2490  # the clients cut a reply at 10,000 bytes

REVIEW = (
    f"{MARK} Before you stop, review this turn. If you were corrected, or learned something that "
    "the next task needs, record it with pitfalls add, then run: pitfalls review --recorded KEY\n"
    "If not, run: pitfalls review --nothing 'the reason'"
)


def decide(call: Call, read_request: ReadRequest) -> Reply:
    """The reply to an event that the gate has let in."""
    scope = find_scope(call.event.cwd, call.kb, call.repo, lenient=True)
    if call.gate:
        gate, view = call.gate, ProjectView(scope)
    else:
        from team_pitfalls.hook.cues import rebuild_gate

        gate, view = rebuild_gate(scope, call.repo)

    if call.event.kind == BEFORE:
        reply = _before_tool(call, view, read_request)
    elif call.event.kind == AFTER:
        reply = _after_tool(call, view, gate)
    elif scope.project is None:
        reply = Reply()
    elif call.event.kind == START:
        reply = _at_start(call, view)
    elif call.event.kind == PROMPT:
        reply = _at_prompt(call, view)
    else:
        reply = _at_stop(call, view)
    return Reply(clip(reply.context, MAX_TOKENS), clip(reply.block, MAX_TOKENS), gate.notice)


def _at_start(call: Call, view: ProjectView) -> Reply:
    from team_pitfalls.hook.briefer import Briefer

    sessions.clean_up(view.scope.state)
    call.session.start_context(call.event.agent)
    if call.client.drops_early_context:
        return Reply()
    return Reply(Briefer(call, view).precheck(""))


def _at_prompt(call: Call, view: ProjectView) -> Reply:
    from team_pitfalls.hook.briefer import Briefer

    if not call.event.text:
        return Reply()  # our own request for a review, which Gemini CLI hands back as a prompt
    call.session.start_turn()
    return Reply(Briefer(call, view).about_prompt())


def _before_tool(call: Call, view: ProjectView, read_request: ReadRequest) -> Reply:
    from team_pitfalls.hook.tools import ToolCall

    tool = ToolCall(call, view)
    if denial := tool.denial():
        return Reply(block=denial)

    line = call.event.command or ""
    if "pitfalls" in line.lower():
        from team_pitfalls.hook.loosening import why_denied

        if denial := why_denied(line, view.scope, call.session, read_request):
            return Reply(block=denial)

    if call.client.drops_early_context:
        return Reply()
    return Reply(tool.warnings() + _about_tool(call, view, tool.files))


def _after_tool(call: Call, view: ProjectView, gate: Gate) -> Reply:
    from team_pitfalls.hook.recording import record
    from team_pitfalls.hook.tools import ToolCall

    record(call, view.scope, gate)
    if not call.client.drops_early_context:
        return Reply(_about_tool(call, view, []))
    tool = ToolCall(call, view)
    return Reply(tool.warnings() + _about_tool(call, view, tool.files))


def _about_tool(call: Call, view: ProjectView, files: list[str]) -> str:
    failure = "" if call.event.passed else call.event.text
    if not view.scope.project or not (failure or files):
        return ""
    from team_pitfalls.hook.briefer import Briefer

    return Briefer(call, view).about_tool(files, failure)


def _at_stop(call: Call, view: ProjectView) -> Reply:
    session = call.session
    owes_review = {
        "work": session.edited or session.corrected,
        "corrections": session.corrected,
        "off": False,
    }
    if call.event.repeated or session.held or not owes_review[view.scope.settings.review]:
        return Reply()
    session.mark_held()
    return Reply(block=REVIEW)

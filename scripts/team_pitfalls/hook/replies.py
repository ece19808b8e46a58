"""The reply to each kind of event, for every client.

Each kind imports what it alone needs, since a prompt runs no check and a denial ranks nothing.
"""

from team_pitfalls.base.names import MARK
from team_pitfalls.base.text import clip, join_present
from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, START, Reply
from team_pitfalls.hook.gate.run import Call
from team_pitfalls.hook.request import ReadRequest
from team_pitfalls.store import sessions
from team_pitfalls.store.scope import Scope, find_scope

MAX_TOKENS = 2490  # the clients cut a reply at 10,000 bytes

REVIEW = (
    f"{MARK} Before you stop, review this turn. If you were corrected, or learned something that "
    "the next task needs, record it with pitfalls add, then run: pitfalls review --recorded KEY\n"
    "If not, run: pitfalls review --nothing 'the reason'"
)


def decide(call: Call, read_request: ReadRequest) -> Reply:
    """The reply to an event that the gate has let in."""
    scope = find_scope(call.event.cwd, call.kb, call.repo, lenient=True)
    gate = call.gate
    if gate is None:
        from team_pitfalls.hook.cues import rebuild_gate

        gate = rebuild_gate(scope, call.repo)

    if call.event.kind == BEFORE:
        from team_pitfalls.hook.tool_replies import before_tool

        reply = before_tool(call, scope, gate, read_request)
    elif call.event.kind == AFTER:
        from team_pitfalls.hook.tool_replies import after_tool

        reply = after_tool(call, scope, gate)
    elif scope.project is None:
        reply = Reply()
    elif call.event.kind == START:
        reply = _at_start(call, scope)
    elif call.event.kind == PROMPT:
        reply = _at_prompt(call, scope)
    else:
        reply = _at_stop(call, scope)
    notice = join_present("\n", [reply.notice, gate.notice])
    return Reply(clip(reply.context, MAX_TOKENS), clip(reply.block, MAX_TOKENS), notice)


def _at_start(call: Call, scope: Scope) -> Reply:
    from team_pitfalls.hook.briefer import Briefer

    sessions.clean_up(scope.state)
    call.session.start_context(call.event.agent)
    if call.client.drops_early_context:
        return Reply()
    return Reply(Briefer(call, scope).precheck(""))


def _at_prompt(call: Call, scope: Scope) -> Reply:
    from team_pitfalls.hook.briefer import Briefer

    if not call.event.text:
        return Reply()  # our own request for a review, which Gemini CLI hands back as a prompt
    call.session.start_turn()
    return Reply(Briefer(call, scope).about_prompt())


def _at_stop(call: Call, scope: Scope) -> Reply:
    session = call.session
    owes_review = {
        "work": session.edited or session.corrected,
        "corrections": session.corrected,
        "off": False,
    }
    if call.event.repeated or session.held or not owes_review[scope.settings.review]:
        return Reply()
    session.mark_held()
    return Reply(block=REVIEW)

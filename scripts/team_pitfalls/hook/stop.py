"""The end of a turn. The review and the checks that are due then share one hold."""

from team_pitfalls.base.names import MARK
from team_pitfalls.clients.event import Reply
from team_pitfalls.hook.gate.call import Call
from team_pitfalls.hook.gate.gate import Gate
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.work import WorkLog

REVIEW = (
    f"{MARK} Before you stop, review this turn. If you were corrected, or learned something that "
    "the next task needs, record it with pitfalls add, with a few --when 'a request at which it "
    "should come to mind'. Then run: pitfalls review --recorded KEY\n"
    "If not, run: pitfalls review --nothing 'the reason'"
)


def at_stop(call: Call, scope: Scope, gate: Gate) -> Reply:
    """Hold the stop once. After that, what is still unmet is the user's to know."""
    session = call.session
    owes_review = {
        "work": session.edited or session.corrected,
        "corrections": session.corrected,
        "off": False,
    }[scope.settings.review]
    may_hold = not call.event.repeated and not session.held

    reply = Reply()
    if any(_may_have_unmet_checks(call, gate, root) for root in call.changed_projects):
        from team_pitfalls.hook.unmet import UnmetChecks  # most stops do not wait for the judge

        unmet = UnmetChecks(call, scope, gate)
        reply = unmet.hold() if may_hold and (owes_review or unmet.is_binding) else unmet.let_go()
    if may_hold and owes_review:
        reply.block += REVIEW
    if reply.block:
        session.mark_held()
    return reply


def _may_have_unmet_checks(call: Call, gate: Gate, root: str) -> bool:
    if root != call.project or "stop" in gate.cues:
        return True
    return bool(WorkLog(call.session, root).breaches)

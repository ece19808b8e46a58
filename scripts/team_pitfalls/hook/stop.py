"""The end of a turn. The review and the checks that are due then share one hold."""

import time

from team_pitfalls.base.names import MARK
from team_pitfalls.clients.event import Reply
from team_pitfalls.hook.gate.call import Call
from team_pitfalls.hook.gate.gate import Gate
from team_pitfalls.reflect.closing_line import keys_written, read_closing_line
from team_pitfalls.store.record import choices
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.work import WorkLog

REVIEW = (
    f"{MARK} Before you stop, review this turn. If you were corrected, or learned something that "
    "the next task needs, record it with pitfalls add, with a few --when 'a request at which it "
    "should come to mind'. Then run: pitfalls review --recorded KEY\n"
    "If not, run: pitfalls review --nothing 'the reason'"
)
_OR_A_LINE = (
    "\nOr, in place of either command, end your answer with the line `Lessons: recorded KEY` or "
    "`Lessons: checked, nothing recorded`."
)
_LONGEST_TURN = 3600  # seconds, where the client has not told us of its start


def at_stop(call: Call, scope: Scope, gate: Gate) -> Reply:
    """Hold the stop once. After that, what is still unmet is the user's to know."""
    session = call.session
    objection = _close_review(call, scope)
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
        can_close_by_a_line = call.client.answer_field and not session.corrected
        reply.block += REVIEW + (_OR_A_LINE if can_close_by_a_line else "") + objection
    if reply.block:
        session.mark_held()
    return reply


def _close_review(call: Call, scope: Scope) -> str:
    """Take in the answer's closing line. Gives the reason why it does not count, if it does not."""
    session = call.session
    claim = read_closing_line(call.event.answer)
    if claim is None:
        return ""
    written = keys_written(scope, session.turn_began or time.time() - _LONGEST_TURN)
    if not claim.is_true(written):
        missing = ", ".join(sorted(claim.keys - written)) or "a lesson"
        return f"\nYou say that you recorded {missing}, but this turn did not write that."
    if session.corrected and not written:
        return "\nThe user may have corrected you, so the closing line alone is not enough."

    if session.fired and choices()["firings"]:
        from team_pitfalls.authoring.firings import record_firings  # loads the writer

        record_firings(scope, session.fired)
    session.mark_reviewed()
    return ""


def _may_have_unmet_checks(call: Call, gate: Gate, root: str) -> bool:
    if root != call.project or "stop" in gate.cues:
        return True
    return bool(WorkLog(call.session, root).breaches)

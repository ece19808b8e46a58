"""The reply at the end of a turn. The review and unmet checks together block the stop once."""

import time
from pathlib import Path

from team_pitfalls.agents.clients.event import Reply
from team_pitfalls.agents.hook.gate.call import Call
from team_pitfalls.agents.hook.gate.gate import Gate
from team_pitfalls.base.names import MARK
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.review.closing_line import list_written_keys, read_closing_line
from team_pitfalls.state.work import WorkLog

REVIEW = (
    f"{MARK} Before you stop, review this turn. If you were corrected, or learned something that "
    "the next task needs, record it with pitfalls add. Then run: pitfalls review --recorded KEY\n"
    "If not, run: pitfalls review --nothing 'the reason'"
)
_CLOSING_LINE_HINT = (
    "\nOr, in place of either command, end your answer with the line `Lessons: recorded KEY` or "
    "`Lessons: checked, nothing recorded`."
)
_LONGEST_TURN_SECONDS = 3600  # This is assumed if the client has not reported the turn's start.


def at_stop(call: Call, scope: Scope, gate: Gate) -> Reply:
    """Block the stop at most once. After that, tell the user what is still unmet."""
    session = call.session
    if call.changes:
        _judge_missed_calls(call, scope, gate)
    call.changed_projects = list(dict.fromkeys([*call.changed_projects, *call.changes]))
    objection = _close_review(call, scope)
    owes_review_by_setting = {
        "work": session.edited or session.corrected,
        "corrections": session.corrected,
        "off": False,
    }
    owes_review = owes_review_by_setting[scope.settings.review]
    may_hold = not call.event.repeated and not session.held

    reply = Reply()
    if any(_may_have_unmet_checks(call, gate, root) for root in call.changed_projects):
        from team_pitfalls.agents.hook.unmet import (
            UnmetChecks,  # Most stops need not load the checks.
        )

        unmet = UnmetChecks(call, scope, gate)
        if may_hold and (owes_review or unmet.has_new_blocking_violation):
            reply = unmet.hold()
        else:
            reply = unmet.allow_stop()
    if may_hold and owes_review:
        reply.block += REVIEW
        if call.client.protocol.answer_field and not session.corrected:
            reply.block += _CLOSING_LINE_HINT
        reply.block += objection
    if reply.block:
        session.mark_held()
    return reply


def _judge_missed_calls(call: Call, scope: Scope, gate: Gate) -> None:
    """Note the breaches of the calls whose own hook did not finish."""
    # Hardly any stop needs these.
    from team_pitfalls.agents.hook.after_tool import check_changes
    from team_pitfalls.agents.hook.projects import Projects

    projects = Projects(call, scope, gate)
    for root in call.changes:
        check_changes(call, projects.open_root(Path(root)))


def _close_review(call: Call, scope: Scope) -> str:
    """Close the review if the answer has a valid closing line. If it is invalid, return why."""
    session = call.session
    claim = read_closing_line(call.event.answer)
    if claim is None:
        return ""
    turn_start = session.turn_began or time.time() - _LONGEST_TURN_SECONDS
    written = list_written_keys(scope, turn_start)
    if not claim.is_true(written):
        missing = ", ".join(sorted(claim.keys - written)) or "a lesson"
        return f"\nYou say that you recorded {missing}, but this turn did not write that."
    if session.corrected and not written:
        return "\nThe user may have corrected you, so the closing line alone is not enough."

    session.mark_reviewed()
    return ""


def _may_have_unmet_checks(call: Call, gate: Gate, root: str) -> bool:
    if root != call.project or "stop" in gate.cues:
        return True
    return bool(WorkLog(call.session, root).breaches)

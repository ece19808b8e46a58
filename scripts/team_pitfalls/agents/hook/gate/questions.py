"""The review's questions, asked after a turn's first change so that they need no extra turn."""

from team_pitfalls.agents.hook.gate.call import Call
from team_pitfalls.agents.hook.gate.watching import find_changed_projects, may_do_work
from team_pitfalls.base.names import MARK

# Each is at most 60 tokens.
QUESTIONS = (
    f"{MARK} Corrected, taught a term or fact, or hit a trap? Save it: pitfalls add "
    "area.symptom 'Lesson.' End your final answer with the line `Lessons: recorded KEY` or "
    "`Lessons: checked, nothing recorded`.\n"
)
AFTER_A_CORRECTION = (
    f"{MARK} Save the correction with pitfalls add, and end your final answer with the line "
    "`Lessons: recorded KEY`. If it will not hold next time, run: pitfalls review --nothing 'why'\n"
)


def ask_questions_if_due(call: Call) -> str:
    """Return the questions to add to the reply after a tool, or "" if they are not due."""
    session = call.session
    # A subagent is not asked, because its answer does not end the turn.
    can_answer = call.client.protocol.answer_field and not call.event.agent
    if not can_answer:
        return ""
    if not call.gate or call.gate.review != "work" or session.was_asked:
        return ""
    if not session.edited and may_do_work(call.event):
        find_changed_projects(call)  # This marks the session as edited if it finds a change.
    if not session.edited:
        return ""
    session.mark_asked()
    return AFTER_A_CORRECTION if session.corrected else QUESTIONS

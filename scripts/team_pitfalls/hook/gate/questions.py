"""The review's questions come with a turn's first change, so that answering costs no turn."""

from team_pitfalls.base.names import MARK
from team_pitfalls.hook.gate.call import Call
from team_pitfalls.hook.gate.watching import find_changed_projects, may_do_work

# Each is at most 60 tokens.
QUESTIONS = (
    f"{MARK} Corrected, taught a term or fact, or hit a trap? Save it: pitfalls add "
    "area.topic 'Lesson.' End your final answer with the line `Lessons: recorded KEY` or "
    "`Lessons: checked, nothing recorded`.\n"
)
AFTER_A_CORRECTION = (
    f"{MARK} Save the correction with pitfalls add, and end your final answer with the line "
    "`Lessons: recorded KEY`. If it will not hold next time, run: pitfalls review --nothing 'why'\n"
)


def questions_if_due(call: Call) -> str:
    """What to add to the reply after a tool. A subagent's answer does not end the turn."""
    session = call.session
    can_answer = call.client.answer_field and not call.event.agent
    if not can_answer or not call.gate or call.gate.review != "work" or session.was_asked:
        return ""
    if not session.edited and may_do_work(call.event):
        find_changed_projects(call)
    if not session.edited:
        return ""
    session.mark_asked()
    return AFTER_A_CORRECTION if session.corrected else QUESTIONS

"""What an agent is told. No lesson is told twice, unless its words have changed."""

import time
from zlib import crc32

from team_pitfalls.base.names import MARK
from team_pitfalls.base.text import one_line
from team_pitfalls.enforce.project import ProjectView
from team_pitfalls.hook.gate.run import Call
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.recall.briefing import Groups, fit
from team_pitfalls.recall.precheck import choose, in_play, precheck, symptom_in
from team_pitfalls.reflect.corrections import is_correction
from team_pitfalls.store.scope import Scope

MAX_BUDGET = 2000  # leaves room in a reply for the handoff and the reminder
MID_TASK_BUDGET = 800

REMINDER = (
    f"{MARK} If that corrected you in a way that will hold next time, record it now. How to act "
    "is a rule: pitfalls add area.symptom 'What to do.' --why 'What happened.' What is so is a "
    "fact: add --type fact. Give each --when 'a request at which it should come to mind', three "
    "times, and twice in each other language of the team. Look for a key first: pitfalls search"
)

_PRECHECK = "*"  # stands among the shown lessons for the pre-check itself


class Briefer:
    """Speaks to the agent that an event came from."""

    def __init__(self, call: Call, scope: Scope) -> None:
        self._event = call.event
        self._session = call.session
        self._view = ProjectView(scope)
        self._shown = call.session.shown_to(call.event.agent)
        self._budget = min(scope.settings.budget, MAX_BUDGET)

    def precheck(self, task: str) -> str:
        """All that there is to know at the start."""
        briefing = precheck(self._view, task, [], self._budget, time.time())
        self._session.mark_shown(self._event.agent, [*map(_mark, briefing.lessons), _PRECHECK])
        return self._view.handoff_lead() + briefing.text

    def about_prompt(self, is_first: bool) -> str:
        """The lessons that a prompt calls for, and after a correction, how to record it."""
        prompt = self._event.text
        if _PRECHECK in self._shown:
            told = self._tell("For this prompt", choose(self._view, prompt, [], False))
        else:
            told = self.precheck(prompt)
        if is_correction(prompt, is_first=is_first):
            self._session.mark_corrected(self._view.scope.require_project())
            told += REMINDER
        return told

    def about_tool(self, files: list[str], failure: str) -> str:
        """The fixes for a failed command's output, and the lessons for some files."""
        output = one_line(failure.lower())
        fixes = []
        scoped = []
        for lesson in self._view.in_force:
            if symptom_in(lesson, output):
                fixes.append(lesson)
            elif lesson.loaded_with_its_files and in_play(lesson, files):
                scoped.append(lesson)
        self._shown -= set(map(_mark, fixes))  # a fix bears repeating at the failure itself
        return self._tell("Lessons", {"Known fixes:": fixes, "For these files:": scoped})

    def _tell(self, title: str, groups: Groups) -> str:
        new: Groups = {}
        for heading, lessons in groups.items():
            new[heading] = [lesson for lesson in lessons if _mark(lesson) not in self._shown]
        if not any(new.values()):
            return ""
        briefing = fit(f"{MARK} {title}.", new, min(self._budget, MID_TASK_BUDGET))
        self._session.mark_shown(self._event.agent, list(map(_mark, briefing.lessons)))
        return briefing.text


def _mark(lesson: Lesson) -> str:
    return format(crc32(f"{lesson.key} {lesson.rule}".encode()), "x")

"""What an agent is told. No lesson is told twice, unless its words have changed."""

import os
import shlex
import time

from team_pitfalls.base.names import LAUNCHED_BY, MARK, PROJECT_LAUNCHER
from team_pitfalls.base.system import HOOKS_RUN_IN_SH, real_path
from team_pitfalls.base.text import checksum, one_line
from team_pitfalls.enforce.project import ProjectView
from team_pitfalls.hook.gate.call import Call
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.recall.briefing import Groups, fit, line_for
from team_pitfalls.recall.precheck import choose, in_play, precheck, symptom_in
from team_pitfalls.reflect.corrections import is_correction
from team_pitfalls.store.scope import Scope

MAX_BUDGET = 2000  # leaves room in a reply for the handoff and the reminder
MID_TASK_BUDGET = 800

REMINDER = (
    f"{MARK} If that corrected you for next time too, record it now: pitfalls add area.symptom "
    "'What to do.' --why 'What happened.' What is so is a fact: add --type fact. Give three --when "
    "'a request that it is for', and two in each other language of the team. Look for a key "
    "first: pitfalls search"
)
# Some agents take a note that first appears beside a tool's output for a stranger's.
_REVIEW_AHEAD = f"After you change a file, a {MARK} note asks what you learned. Follow it.\n"
_HOW_TO_CLOSE = (
    "\nEnd your answer with `Lessons: recorded KEY`, or else run: pitfalls review --nothing 'why'"
)


class Briefer:
    """Speaks to the agent that an event came from."""

    def __init__(self, call: Call, scope: Scope) -> None:
        self._event = call.event
        self._client = call.client
        self._session = call.session
        self._view = ProjectView(scope)
        self._shown = call.session.shown_to(call.event.agent)
        self._precheck_mark = precheck_mark(scope)
        self._budget = min(scope.settings.budget, MAX_BUDGET)

    def precheck(self, task: str) -> str:
        """All that there is to know at the start."""
        briefing = precheck(self._view, task, [], self._budget, time.time())
        lead = self._view.handoff_lead()
        marks = [*map(_mark, briefing.lessons), checksum(lead), self._precheck_mark]
        self._session.mark_shown(self._event.agent, [m for m in marks if m not in self._shown])
        is_asked = self._view.scope.settings.review == "work" and self._client.answer_field
        review = _REVIEW_AHEAD if is_asked and not self._event.agent else ""
        return lead + briefing.text + self._name_the_command() + review

    def _name_the_command(self) -> str:
        """Where only the launcher can start us. The short form is the one with a permission."""
        if not (launcher := os.environ.get(LAUNCHED_BY)):
            return ""
        if not HOOKS_RUN_IN_SH:  # the agent's shell may have no sh either
            from team_pitfalls.base.installation import own_command

            return f"Wherever you are told to run `pitfalls`, run `{own_command()}`.\n"
        if real_path(launcher) == real_path(f"{self._event.cwd}/{PROJECT_LAUNCHER}"):
            command = f"{PROJECT_LAUNCHER}` from the project's root"
        else:
            command = f"{shlex.quote(launcher)}`"
        shell = "" if os.access(launcher, os.X_OK) else "sh "
        return f"Wherever you are told to run `pitfalls`, run `{shell}{command}.\n"

    def is_up_to_date(self) -> bool:
        """Whether the agent has been told all that the pre-check would say now."""
        lessons = precheck(self._view, "", [], self._budget, time.time()).lessons
        return {
            *map(_mark, lessons),
            checksum(self._view.handoff_lead()),
            self._precheck_mark,
        } <= self._shown

    def about_prompt(self, is_first: bool) -> str:
        """The lessons that a prompt calls for, and after a correction, how to record it."""
        prompt = self._event.text
        corrects = is_correction(prompt, is_first=is_first)
        if corrects:
            self._session.mark_place(self._view.scope.project, self._view.scope.kb)
            self._session.mark_corrected()
        if not self._client.hears(self._event) and not self._client.may_skip_the_start:
            return ""

        is_on_its_way = is_first and self._client.starts_with_the_prompt
        if self._precheck_mark in self._shown or self._client.repeats_the_start or is_on_its_way:
            told = self._tell("For this prompt", choose(self._view, prompt, [], False))
        else:
            told = self.precheck(prompt)
        if not corrects:
            return told
        is_reviewed = self._view.scope.settings.review != "off"
        return (
            told + REMINDER + (_HOW_TO_CLOSE if is_reviewed and self._client.answer_field else "")
        )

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


def precheck_mark(scope: Scope) -> str:
    """What stands among the shown lessons for a repo's pre-check itself."""
    return checksum(f"pre-check {scope.repo}")


def _mark(lesson: Lesson) -> str:
    return checksum(f"{lesson.level} {line_for(lesson)}")

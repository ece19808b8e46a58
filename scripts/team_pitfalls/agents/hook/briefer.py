"""Briefing an agent on lessons. No lesson is shown twice, unless its text has changed."""

import os
import shlex
import time

from team_pitfalls.agents.hook.gate.call import Call
from team_pitfalls.base.names import ACCEPTED_LAUNCHER, LAUNCHER_PATH_ENV, MARK
from team_pitfalls.base.system import HOOKS_RUN_IN_SH, resolve_real_path
from team_pitfalls.base.text import checksum, collapse_whitespace
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.knowledge.precheck.briefing import Groups, fit, format_lesson_line
from team_pitfalls.knowledge.precheck.precheck import (
    choose,
    covers_any_file,
    is_symptom_in,
    precheck,
)
from team_pitfalls.knowledge.review.corrections import is_correction
from team_pitfalls.lessons.lesson import Lesson

MAX_BUDGET = 2000  # This leaves room in a reply for the handoff and the reminder.
MID_TASK_BUDGET = 800

REMINDER = (
    f"{MARK} If that corrected you for next time too, record it now: pitfalls add area.symptom "
    "'What to do.' --why 'What happened.' What is so is a fact: add --type fact. Give three --when "
    "'a request that it is for', and two in each other language of the team. Look for a key "
    "first: pitfalls search"
)
# The note is announced, because some agents distrust one that first appears beside a tool's output.
_REVIEW_AHEAD = f"After you change a file, a {MARK} note asks what you learned. Follow it.\n"
_HOW_TO_CLOSE = (
    "\nEnd your answer with `Lessons: recorded KEY`, or else run: pitfalls review --nothing 'why'"
)


class Briefer:
    """Builds the briefings for the agent or subagent that an event came from."""

    def __init__(self, call: Call, scope: Scope) -> None:
        self._event = call.event
        self._protocol = call.client.protocol
        self._session = call.session
        self._view = View(scope)
        self._shown = call.session.find_shown_to(call.event.agent)
        self._precheck_mark = make_precheck_mark(scope)
        self._budget = min(scope.settings.budget, MAX_BUDGET)

    def precheck(self, task: str) -> str:
        """Build the full briefing for the start of a conversation, and mark it as shown."""
        briefing = precheck(self._view, task, [], self._budget, time.time())
        handoff = self._view.format_handoff_intro()
        marks = [_make_lesson_mark(lesson) for lesson in briefing.lessons]
        marks += [checksum(handoff), self._precheck_mark]
        new_marks = [mark for mark in marks if mark not in self._shown]
        self._session.mark_shown(self._event.agent, new_marks)
        asks_questions = self._view.scope.settings.review == "work" and self._protocol.answer_field
        review_note = _REVIEW_AHEAD if asks_questions and not self._event.agent else ""
        return handoff + briefing.text + self._explain_how_to_run() + review_note

    def _explain_how_to_run(self) -> str:
        """Tell the agent what to run in place of `pitfalls`, if only the launcher can start it."""
        launcher = os.environ.get(LAUNCHER_PATH_ENV)
        if not launcher:
            return ""
        if not HOOKS_RUN_IN_SH:  # The agent's shell may have no sh either.
            from team_pitfalls.base.installation import own_command

            return f"Wherever you are told to run `pitfalls`, run `{own_command()}`.\n"
        if resolve_real_path(launcher) == resolve_real_path(self._event.locate(ACCEPTED_LAUNCHER)):
            # The relative path is preferred, because the agent has permission to run that form.
            command = f"`sh {ACCEPTED_LAUNCHER}` from the project's root"
        else:
            command = f"`sh {shlex.quote(resolve_real_path(launcher))}`"
        return f"Wherever you are told to run `pitfalls`, run {command}.\n"

    def is_up_to_date(self) -> bool:
        """Whether the agent has been told all that the pre-check would say now."""
        lessons = precheck(self._view, "", [], self._budget, time.time()).lessons
        marks = {_make_lesson_mark(lesson) for lesson in lessons}
        marks.add(checksum(self._view.format_handoff_intro()))
        marks.add(self._precheck_mark)
        return marks <= self._shown

    def brief_on_prompt(self, is_first: bool) -> str:
        """Return the lessons that a prompt calls for, and after a correction, how to record it."""
        prompt = self._event.text
        is_corrected = is_correction(prompt, is_first=is_first)
        if is_corrected:
            self._session.mark_place(self._view.scope.project, self._view.scope.kb)
            self._session.mark_corrected()
        if (
            not self._protocol.delivers_context(self._event)
            and not self._protocol.may_skip_the_start
        ):
            return ""

        has_seen_precheck = self._precheck_mark in self._shown
        # Some clients run the start hook at the same time as the hook for the first prompt.
        is_start_running = is_first and self._protocol.start_races_with_prompt
        if has_seen_precheck or self._protocol.repeats_start_event or is_start_running:
            groups = choose(self._view, prompt, [], always_loaded=False)
            text = self._show_unseen("For this prompt", groups)
        else:
            text = self.precheck(prompt)

        if is_corrected:
            text += REMINDER
            if self._view.scope.settings.review != "off" and self._protocol.answer_field:
                text += _HOW_TO_CLOSE
        return text

    def brief_on_tool(self, files: list[str], failure: str) -> str:
        """Return the fixes for a failed command's output, and the lessons for some files."""
        output = collapse_whitespace(failure.lower())
        fixes = []
        file_lessons = []
        for lesson in self._view.in_force:
            if is_symptom_in(lesson, output):
                fixes.append(lesson)
            elif lesson.loaded_with_its_files and covers_any_file(lesson, files):
                file_lessons.append(lesson)
        # A fix is repeated when its failure happens, even if it has been shown before.
        self._shown -= {_make_lesson_mark(lesson) for lesson in fixes}
        return self._show_unseen(
            "Lessons", {"Known fixes:": fixes, "For these files:": file_lessons}
        )

    def _show_unseen(self, title: str, groups: Groups) -> str:
        """Format the lessons that the agent has not seen yet, and mark them as shown."""
        unseen: Groups = {}
        for heading, lessons in groups.items():
            unseen[heading] = [
                lesson for lesson in lessons if _make_lesson_mark(lesson) not in self._shown
            ]
        if not any(unseen.values()):
            return ""
        briefing = fit(f"{MARK} {title}.", unseen, min(self._budget, MID_TASK_BUDGET))
        marks = [_make_lesson_mark(lesson) for lesson in briefing.lessons]
        self._session.mark_shown(self._event.agent, marks)
        return briefing.text


def make_precheck_mark(scope: Scope) -> str:
    """Make the mark that records, among those of the lessons, that the pre-check was shown."""
    return checksum(f"pre-check {scope.repo}")


def _make_lesson_mark(lesson: Lesson) -> str:
    """Make the mark that records a lesson as shown. It changes when the lesson's text does."""
    return checksum(f"{lesson.level} {format_lesson_line(lesson)}")

"""The reply to each kind of event, for every client."""

import time
from collections.abc import Iterable
from zlib import crc32

from team_pitfalls.base.text import MARK, clip, without_injected
from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, START, Event, Reply
from team_pitfalls.hook.gate.gate import Gate
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.store import sessions as log
from team_pitfalls.store.scope import find_scope
from team_pitfalls.store.sessions import Session
from team_pitfalls.store.view import View

CAP = 2490  # tokens; the clients cut a reply at 10,000 bytes
MAX_BUDGET = 2000  # leaves room for the handoff and the reminder
MID_TASK_BUDGET = 800
_BEGUN = "*"  # stands among the shown lessons for the pre-check itself
REMINDER = (
    f"{MARK} If that corrected you in a way that will hold next time, record it now. How to act "
    "is a rule: pitfalls add area.symptom 'What to do.' --why 'What happened.' What is so is a "
    "fact: add --type fact. Look for a key first: pitfalls search 'words'"
)
REVIEW = (
    f"{MARK} Before you stop, review this turn. If you were corrected, or learned something that "
    "the next task needs, record it with pitfalls add, then run: pitfalls review --recorded KEY\n"
    "If not, run: pitfalls review --nothing 'the reason'"
)


def decide(
    event: Event,
    drops_early_context: bool,
    kb: str,
    repo: str | None,
    session: Session,
    gate: Gate | None,
) -> Reply:
    """`late` says that the client drops context at the start and before a tool."""
    scope = find_scope(event.cwd, kb, repo, lenient=True)
    if gate:
        view = View(scope)
    else:
        from team_pitfalls.hook.cues import rebuild_gate

        gate, view = rebuild_gate(scope, repo)
    briefer, reply = _Briefer(event, view, session), Reply(notice=gate.notice)
    if event.kind in (BEFORE, AFTER):
        from team_pitfalls.hook import tools

        warnings, files, is_heard = "", list[str](), event.kind == AFTER or not drops_early_context
        if event.kind == AFTER:
            tools.record(event, scope, session, gate)
        if event.kind == BEFORE or drops_early_context:
            reply.block, warnings, files = tools.judge_call(event, view, session, warns=is_heard)
        if is_heard and not reply.block:
            reply.context = warnings + briefer.about_tool(files)
    elif scope.project is None:
        pass
    elif event.kind == START:
        log.clean_up(kb)
        session.note_shown(event.agent, [], anew=True)
        reply.context = "" if drops_early_context else briefer.precheck("")
    elif event.kind == PROMPT:
        reply.context = briefer.about_prompt()
    elif _owes_review(event, session, scope.settings.review):
        session.note(log.HELD)
        reply.block = REVIEW
    reply.context, reply.block = clip(reply.context, CAP), clip(reply.block, CAP)
    return reply


def _owes_review(event: Event, session: Session, setting: str) -> bool:
    causes = {"work": {log.EDITED, log.CORRECTED}, "corrections": {log.CORRECTED}, "off": set()}
    return (
        not event.repeated and log.HELD not in session.turn and bool(session.turn & causes[setting])
    )


class _Briefer:
    """What an agent is told. No lesson is told twice, unless its words have changed."""

    def __init__(self, event: Event, view: View, session: Session) -> None:
        self.event, self.view, self.session = event, view, session
        self.shown = session.shown(event.agent)
        self.budget = min(view.scope.settings.budget, MAX_BUDGET)

    def precheck(self, task: str) -> str:
        from team_pitfalls.recall.precheck import precheck

        briefing = precheck(self.view, task, [], self.budget, time.time())
        self._told(briefing.lessons, _BEGUN)
        return self.view.handoff_lead() + briefing.text

    def about_prompt(self) -> str:
        from team_pitfalls.recall.precheck import choose
        from team_pitfalls.reflect.corrections import is_correction

        prompt = without_injected(self.event.text)
        if not prompt:
            return ""  # our own request for a review, which Gemini CLI hands back as a prompt
        corrected = is_correction(prompt)
        project = log.in_project(str(self.view.scope.project))
        self.session.note(log.TURN, *[log.CORRECTED, project] * corrected)
        if _BEGUN not in self.shown:
            return self.precheck(prompt) + REMINDER * corrected
        groups = choose(self.view, prompt, [], always_loaded=False)
        return self._tell("For this prompt", groups) + REMINDER * corrected

    def about_tool(self, files: list[str]) -> str:
        failed = self.event.kind == AFTER and self.event.passed is not True and self.event.text
        if not self.view.scope.project or not (failed or files):
            return ""
        from team_pitfalls.recall.precheck import in_play, symptom_in

        lessons, output = self.view.in_force, " ".join(self.event.text.lower().split())
        fixes = [e for e in lessons if failed and symptom_in(e, output)]
        self.shown -= set(map(_mark, fixes))  # a fix bears repeating at the failure itself
        scoped = [e for e in lessons if e.paths and e not in fixes and in_play(e, files)]
        return self._tell("Lessons", {"Known fixes:": fixes, "For these files:": scoped})

    def _tell(self, title: str, groups: dict[str, list[Lesson]]) -> str:
        from team_pitfalls.recall.precheck import fit

        new = {
            name: [e for e in each if _mark(e) not in self.shown] for name, each in groups.items()
        }
        if not any(new.values()):
            return ""
        briefing = fit(f"{MARK} {title}.", new, min(self.budget, MID_TASK_BUDGET))
        self._told(briefing.lessons)
        return briefing.text

    def _told(self, lessons: Iterable[Lesson], *more: str) -> None:
        self.session.note_shown(self.event.agent, [*map(_mark, lessons), *more])


def _mark(lesson: Lesson) -> str:
    return format(crc32(f"{lesson.key} {lesson.rule}".encode()), "x")

"""Trying new checks on a project's history, so that their author sees the false alarms first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.progress import with_progress
from team_pitfalls.base.secrets import mask
from team_pitfalls.base.text import counted, join_present, shorten, visible
from team_pitfalls.checks.action import Action, Surroundings
from team_pitfalls.checks.judge import Judge, Violation
from team_pitfalls.checks.kinds import describe, history_shows
from team_pitfalls.enforce.actions import checked_changes
from team_pitfalls.enforce.messages import checked
from team_pitfalls.git.commits import Commit, last_commits, with_changes
from team_pitfalls.git.file_change import FileChange, split_lines
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson, Lessons
from team_pitfalls.store.scope import Scope

COMMITS = 200
SHOWN = 10


class Replay(NamedTuple):
    """`commits` is None for a check that history cannot show."""

    lesson: Lesson
    check: Check
    commits: int | None
    found: list[Violation]

    @property
    def shown(self) -> list[Violation]:
        """The first offence of each commit, then the second, so that no commit fills the list."""
        places: Counter[str | None] = Counter()
        ranked = []
        for violation in self.found:
            places[violation.commit] += 1
            ranked.append((places[violation.commit], violation))
        return [violation for _, violation in sorted(ranked, key=lambda pair: pair[0])[:SHOWN]]

    def lines(self) -> Iterator[str]:
        """The count, and the first offences."""
        name = f"{self.lesson.key} ({shorten(describe(self.check), 80)})"
        if self.commits is None:
            yield f"{name} was not replayed: this project's history does not show such actions."
            return
        hit = len({violation.commit for violation in self.found})
        times, commits = counted(len(self.found), "time"), counted(self.commits, "commit")
        yield f"{name} would have fired {times}, in {hit} of the last {commits}."
        for violation in self.shown:
            yield "  " + join_present(": ", [visible(violation.place), _quote(violation)])

    def to_json(self) -> Json:
        """The replay as `--json` prints it."""
        hits = [
            {"commit": each.commit, "path": each.path, "line": each.line, "text": _quote(each)}
            for each in self.shown
        ]
        about = {"key": self.lesson.key, "repo": self.lesson.repo, "kind": self.check.kind}
        return about | {"commits": self.commits, "count": len(self.found), "hits": hits}


def replay(scope: Scope, before: Lessons, after: Lessons) -> list[Replay]:
    """Each check that a change adds or alters, on the latest commits. Each counts as a branch."""
    replays = []
    for id, lesson in after.items():
        old = before.get(id)
        known = old.checks if old and old.in_force and old.paths == lesson.paths else ()
        for check in lesson.checks if lesson.in_force else ():
            if check not in known:
                replays.append(Replay(lesson._replace(checks=(check,)), check, None, []))

    def can_show(each: Replay) -> bool:
        return history_shows(each.check) and each.lesson.repo in scope.layers

    if not scope.project or not any(map(can_show, replays)):
        return replays
    commits = last_commits(scope.project, COMMITS)
    for commit, changes in with_progress("Replaying commits", with_changes(scope.project, commits)):
        action = commit_action(scope, commit, changes)
        for each in filter(can_show, replays):
            found = Judge([each.lesson]).violations(action)
            each.found.extend(_quoted(violation, commit) for violation in found)
    return [each._replace(commits=len(commits)) if can_show(each) else each for each in replays]


def commit_action(scope: Scope, commit: Commit, changes: Sequence[FileChange]) -> Action:
    """A commit, judged as if it were a whole branch."""
    work = checked_changes(scope, changes)
    messages = checked(commit.message)
    return Action(changes=work, messages=messages, around=_OneCommit(work), ends_branch=True)


class _OneCommit(Surroundings):
    def __init__(self, changes: Sequence[FileChange]) -> None:
        self._changes = changes

    def branch_changes(self) -> Sequence[FileChange]:
        return self._changes


def _quoted(violation: Violation, commit: Commit) -> Violation:
    quote = violation.quote
    if violation.line and violation.change:
        quote = split_lines(violation.change.text)[violation.line - 1]
    return violation._replace(commit=commit.sha, quote=quote, change=None)


def _quote(violation: Violation) -> str:
    return shorten(mask(visible(violation.quote[:10_000])), 160)

"""Trying new checks on a project's history, so that their author sees the false alarms first."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.progress_bar import with_progress
from team_pitfalls.base.secrets import mask
from team_pitfalls.base.text import format_count, join_non_empty, shorten, strip_hidden_characters
from team_pitfalls.checks.judge import Judge, Violation
from team_pitfalls.checks.kinds import describe, is_visible_in_history
from team_pitfalls.enforce.history.walk import judge_commits
from team_pitfalls.git.commits import list_last_commits
from team_pitfalls.git.file_change import split_lines
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson, Lessons

COMMITS = 200
MAX_SHOWN = 10


class Replay(NamedTuple):
    """The result of replaying one check. `commits` is None if history cannot show the check."""

    lesson: Lesson
    check: Check
    commits: int | None
    found: list[Violation]

    @property
    def shown(self) -> list[Violation]:
        """The first offence of each commit, then the second, so that no commit fills the list."""
        count_by_commit: Counter[str | None] = Counter()
        ranked = []
        for violation in self.found:
            count_by_commit[violation.commit] += 1
            ranked.append((count_by_commit[violation.commit], violation))
        ranked.sort(key=lambda pair: pair[0])
        return [violation for _, violation in ranked[:MAX_SHOWN]]

    def lines(self) -> Iterator[str]:
        """The count, and the first offences."""
        name = f"{self.lesson.key} ({shorten(describe(self.check), 80)})"
        if self.commits is None:
            yield f"{name} was not replayed: this project's history does not show such actions."
            return
        commits_hit = len({violation.commit for violation in self.found})
        times = format_count(len(self.found), "time")
        commits = format_count(self.commits, "commit")
        yield f"{name} would have fired {times}, in {commits_hit} of the last {commits}."
        for violation in self.shown:
            yield "  " + join_non_empty(
                ": ", [strip_hidden_characters(violation.place), _format_quote(violation)]
            )

    def to_json(self) -> Json:
        """The replay as `--json` prints it."""
        hits = [
            {
                "commit": violation.commit,
                "path": violation.path,
                "line": violation.line,
                "text": _format_quote(violation),
            }
            for violation in self.shown
        ]
        return {
            "key": self.lesson.key,
            "repo": self.lesson.repo,
            "kind": self.check.kind,
            "commits": self.commits,
            "count": len(self.found),
            "hits": hits,
        }


def replay(scope: Scope, before: Lessons, after: Lessons) -> list[Replay]:
    """Run each new or changed check on the latest commits, judging each commit as a branch."""
    replays = []
    for lesson_id, lesson in after.items():
        if not lesson.in_force:
            continue
        old = before.get(lesson_id)
        old_checks = old.checks if old and old.in_force and old.paths == lesson.paths else ()
        for check in lesson.checks:
            if check not in old_checks:
                replays.append(Replay(lesson._replace(checks=(check,)), check, None, []))

    def can_replay(result: Replay) -> bool:
        return is_visible_in_history(result.check) and result.lesson.repo in scope.layers

    if not scope.project or not any(map(can_replay, replays)):
        return replays
    commits = list_last_commits(scope.project, COMMITS)
    # Each check has a lesson of its own here, by which its violations are told apart.
    by_lesson = {result.lesson: result for result in filter(can_replay, replays)}
    judge = Judge(by_lesson)
    walk = judge_commits(scope, commits, lambda _: judge, as_branches=True)
    for violations in with_progress("Replaying commits", walk, len(commits)):
        for violation in violations:
            if violation.excused_by != "waiver":
                by_lesson[violation.lesson].found.append(_attach_quote(violation))
    for index, result in enumerate(replays):
        if can_replay(result):
            replays[index] = result._replace(commits=len(commits))
    return replays


def _attach_quote(violation: Violation) -> Violation:
    quote = violation.quote
    if violation.line and violation.change:
        quote = split_lines(violation.change.text)[violation.line - 1]
    return violation._replace(quote=quote, change=None)


def _format_quote(violation: Violation) -> str:
    return shorten(mask(strip_hidden_characters(violation.quote[:10_000])), 160)

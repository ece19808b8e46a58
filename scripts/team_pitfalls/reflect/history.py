"""Whether the checks pay: how many commits broke each, before it was added and since.

It is counted from Git alone, so that every clone gets the same answer.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import REFERENCES
from team_pitfalls.base.progress import with_progress
from team_pitfalls.checks.judge import Judge
from team_pitfalls.checks.kinds import history_shows
from team_pitfalls.enforce.enforcer import skipped_by
from team_pitfalls.enforce.replay import COMMITS, commit_action
from team_pitfalls.formats.parse import parse
from team_pitfalls.git.commits import Commit, list_commits, require_parents, with_changes
from team_pitfalls.git.facts import commit_at
from team_pitfalls.git.run import git_text
from team_pitfalls.lessons.layout import is_lesson_file
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.store.finding import PERSONAL
from team_pitfalls.store.scope import Base, Scope, project_at
from team_pitfalls.store.view import View


class Tally(NamedTuple):
    """`breaches` counts commits, the excused ones included."""

    commits: int
    breaches: int
    excused: int

    @property
    def per_hundred(self) -> float:
        return 100 * self.breaches / self.commits if self.commits else 0


class Record(NamedTuple):
    """How one key's checks have fared."""

    key: str
    before: Tally
    since: Tally

    def to_json(self) -> Json:
        before = {"commits": self.before.commits, "breaches": self.before.breaches}
        return {"key": self.key, "before": before, "since": self.since._asdict()}


@dataclass
class History:
    """`not_shown` has the keys whose checks leave no trace in a commit."""

    records: list[Record] = field(default_factory=list)
    not_shown: list[str] = field(default_factory=list)
    troubles: set[str] = field(default_factory=set)


class _Periods(NamedTuple):
    before: list[Commit]
    since: list[Commit]


def replay_history(view: View) -> History:
    """Run today's checks on the commits before each was added, and on those since."""
    scope = view.scope
    project = scope.require_project()
    shared = [lesson for lesson in view.in_force if lesson.stored_in != PERSONAL]
    lessons = [_keep_history_checks(lesson) for lesson in shared]
    lessons = [lesson for lesson in lessons if lesson.checks]
    keys = {lesson.key for lesson in lessons}
    history = History(not_shown=sorted({lesson.key for lesson in shared if lesson.checks} - keys))

    periods: dict[str, _Periods] = {}
    for base in scope.bases:
        stored = {lesson.key for lesson in lessons if lesson.stored_in == base.kind}
        periods |= _find_periods(project, base, stored)
    breaches = _judge_commits(scope, lessons, periods, history.troubles)
    for key, (before, since) in sorted(periods.items()):
        tallies = _tally(before, breaches[key]), _tally(since, breaches[key])
        history.records.append(Record(key, *tallies))
    return history


def _keep_history_checks(lesson: Lesson) -> Lesson:
    return lesson._replace(checks=tuple(filter(history_shows, lesson.checks)))


def _find_periods(project: Path, base: Base, keys: Collection[str]) -> dict[str, _Periods]:
    if not commit_at(project, "HEAD"):
        return dict.fromkeys(keys, _Periods([], []))
    root = project_at(base.folder)
    adding = _find_adding_commits(root, base, keys) if root else {}
    by_commit: dict[str | None, _Periods] = {}  # most keys of a plan arrive together
    periods = {}
    for key in keys:
        sha = adding.get(key)
        if sha not in by_commit:
            by_commit[sha] = _split_history(project, root or project, sha)
        periods[key] = by_commit[sha]
    return periods


def _find_adding_commits(root: Path, base: Base, keys: Collection[str]) -> dict[str, str]:
    """For each key, the first commit in which its lesson has a check that history can show."""
    if not keys or not commit_at(root, "HEAD"):
        return {}
    folder = (base.folder / REFERENCES).relative_to(root).as_posix()
    commits = list_commits(root, "--reverse", "--topo-order", "--no-merges", "HEAD", paths=[folder])
    adding: dict[str, str] = {}
    for commit, changes in with_changes(root, commits):
        wanted = [key for key in keys if key not in adding]
        for change in changes if wanted else ():
            path = REFERENCES + change.path.removeprefix(folder)
            if not change.path.startswith(f"{folder}/") or not is_lesson_file(path):
                continue
            if not any(key in change.text for key in wanted):
                continue
            for lesson in parse(path, change.text).lessons:
                is_wanted = lesson.key in wanted and lesson.repo in base.stack
                if is_wanted and any(map(history_shows, lesson.checks)):
                    require_parents(root, [commit])
                    adding[lesson.key] = commit.sha
    return adding


def _split_history(project: Path, lessons_root: Path, adding: str | None) -> _Periods:
    """The project's commits on either side of one that added a check, here or elsewhere."""
    if adding is None:  # the check is not committed yet
        last_before = last_without = commit_at(project, "HEAD")
    elif lessons_root == project:
        last_before, last_without = commit_at(project, f"{adding}^"), adding
    else:
        seconds = git_text(lessons_root, "rev-list", "-1", "--timestamp", adding).split()[0]
        latest = "rev-list", "-1", "--first-parent", f"--min-age={seconds}", "HEAD"
        last_before = last_without = git_text(project, *latest)

    before = []
    if last_before:
        before = list_commits(project, f"--max-count={COMMITS}", "--no-merges", last_before)
    since = list_commits(
        project, "--no-merges", f"{last_without}..HEAD" if last_without else "HEAD"
    )
    require_parents(project, before + since)
    return _Periods(before, since)


def _judge_commits(
    scope: Scope, lessons: Sequence[Lesson], periods: dict[str, _Periods], troubles: set[str]
) -> dict[str, dict[str, bool]]:
    """For each key, the commits that broke it, and whether each was excused."""
    commits: dict[str, Commit] = {}
    keys_to_judge: dict[str, set[str]] = defaultdict(set)
    for key, (before, since) in periods.items():
        for commit in before + since:
            commits[commit.sha] = commit
            keys_to_judge[commit.sha].add(key)

    breaches: dict[str, dict[str, bool]] = defaultdict(dict)
    changed = with_changes(scope.require_project(), list(commits.values()))
    for commit, changes in with_progress("Replaying commits", changed, len(commits)):
        judge = Judge(lesson for lesson in lessons if lesson.key in keys_to_judge[commit.sha])
        for violation in judge.find_all(commit_action(scope, commit, changes)):
            key = violation.lesson.key
            is_excused = bool(violation.excused_by) or key in skipped_by(commit.message)
            breaches[key][commit.sha] = breaches[key].get(commit.sha, True) and is_excused
        troubles |= judge.troubles | judge.unread
    return breaches


def _tally(commits: Sequence[Commit], breaches: dict[str, bool]) -> Tally:
    excused = Counter(breaches[commit.sha] for commit in commits if commit.sha in breaches)
    return Tally(len(commits), excused.total(), excused[True])

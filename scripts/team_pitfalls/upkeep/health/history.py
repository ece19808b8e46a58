"""Whether the checks help: how many commits broke each, before it was added and since.

It is counted from Git alone, so that every clone gets the same answer.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import REFERENCES
from team_pitfalls.base.progress_bar import with_progress
from team_pitfalls.checks.judge import Judge
from team_pitfalls.checks.kinds import is_visible_in_history
from team_pitfalls.enforce.history.replay import COMMITS
from team_pitfalls.enforce.history.walk import judge_commits
from team_pitfalls.git.commits import Commit, list_commits, pair_with_changes, require_parents
from team_pitfalls.git.facts import resolve_commit
from team_pitfalls.git.run import git_text
from team_pitfalls.knowledge.layers.scope import KnowledgeBase, Scope, find_project_at
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.knowledge.markdown.parse import parse
from team_pitfalls.lessons.layout import is_lesson_file
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.state.places import PERSONAL

_BATCH_SIZE = 25  # commits in a row, which share many versions of files


class Tally(NamedTuple):
    """The counts for one period. `breaches` counts commits, the excused ones included."""

    commits: int
    breaches: int
    excused: int

    @property
    def per_hundred(self) -> float:
        return 100 * self.breaches / self.commits if self.commits else 0


class Record(NamedTuple):
    """How often one lesson's checks were broken, before they were added and since."""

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


class _Job(NamedTuple):
    commit: Commit
    lessons: list[Lesson]


class _Verdict(NamedTuple):
    sha: str
    broken: dict[str, bool]  # by key: whether every hit was excused
    troubles: set[str]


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
        tallies = _count_breaches(before, breaches[key]), _count_breaches(since, breaches[key])
        history.records.append(Record(key, *tallies))
    return history


def _keep_history_checks(lesson: Lesson) -> Lesson:
    return lesson._replace(checks=tuple(filter(is_visible_in_history, lesson.checks)))


def _find_periods(project: Path, base: KnowledgeBase, keys: Collection[str]) -> dict[str, _Periods]:
    if not resolve_commit(project, "HEAD"):
        return dict.fromkeys(keys, _Periods([], []))
    root = find_project_at(base.folder)
    adding = _find_adding_commits(root, base, keys) if root else {}
    by_commit: dict[str | None, _Periods] = {}  # Cached, since one commit often adds many keys.
    periods = {}
    for key in keys:
        sha = adding.get(key)
        if sha not in by_commit:
            by_commit[sha] = _split_history(project, root or project, sha)
        periods[key] = by_commit[sha]
    return periods


def _find_adding_commits(root: Path, base: KnowledgeBase, keys: Collection[str]) -> dict[str, str]:
    """For each key, the first commit in which its lesson has a check that history can show."""
    if not keys or not resolve_commit(root, "HEAD"):
        return {}
    folder = (base.folder / REFERENCES).relative_to(root).as_posix()
    commits = list_commits(root, "--reverse", "--topo-order", "--no-merges", "HEAD", paths=[folder])
    sha_by_key: dict[str, str] = {}
    for commit, changes in pair_with_changes(root, commits):
        wanted = [key for key in keys if key not in sha_by_key]
        if not wanted:
            continue
        for change in changes:
            path = REFERENCES + change.path.removeprefix(folder)
            if not change.path.startswith(f"{folder}/") or not is_lesson_file(path):
                continue
            if not any(key in change.text for key in wanted):
                continue
            for lesson in parse(path, change.text).lessons:
                is_wanted = lesson.key in wanted and lesson.repo in base.stack
                if is_wanted and any(map(is_visible_in_history, lesson.checks)):
                    require_parents(root, [commit])
                    sha_by_key[lesson.key] = commit.sha
    return sha_by_key


def _split_history(project: Path, lessons_root: Path, adding_sha: str | None) -> _Periods:
    """Split the project's commits at the one that added a check.

    If that commit is in another repository, `lessons_root`, the split is made by its time.
    """
    if adding_sha is None:  # the check is not committed yet
        last_before = last_without = resolve_commit(project, "HEAD")
    elif lessons_root == project:
        last_before, last_without = resolve_commit(project, f"{adding_sha}^"), adding_sha
    else:
        seconds = git_text(lessons_root, "rev-list", "-1", "--timestamp", adding_sha).split()[0]
        arguments = "rev-list", "-1", "--first-parent", f"--min-age={seconds}", "HEAD"
        last_before = last_without = git_text(project, *arguments)

    before = []
    if last_before:
        before = list_commits(project, f"--max-count={COMMITS}", "--no-merges", last_before)
    since_range = f"{last_without}..HEAD" if last_without else "HEAD"
    since = list_commits(project, "--no-merges", since_range)
    require_parents(project, before + since)
    return _Periods(before, since)


def _judge_commits(
    scope: Scope, lessons: Sequence[Lesson], periods: dict[str, _Periods], troubles: set[str]
) -> dict[str, dict[str, bool]]:
    """For each key, the commits that broke it, and whether each was excused."""
    commits: dict[str, Commit] = {}
    lessons_by_sha: dict[str, list[Lesson]] = defaultdict(list)
    for lesson in lessons:
        before, since = periods[lesson.key]
        for commit in before + since:
            commits[commit.sha] = commit
            lessons_by_sha[commit.sha].append(lesson)

    jobs = [_Job(commit, lessons_by_sha[sha]) for sha, commit in commits.items()]
    breaches: dict[str, dict[str, bool]] = defaultdict(dict)
    for verdict in with_progress("Replaying commits", _run_on_every_core(scope, jobs), len(jobs)):
        troubles |= verdict.troubles
        for key, is_excused in verdict.broken.items():
            breaches[key][verdict.sha] = is_excused
    return breaches


def _run_on_every_core(scope: Scope, jobs: list[_Job]) -> Iterator[_Verdict]:
    batches = [jobs[start : start + _BATCH_SIZE] for start in range(0, len(jobs), _BATCH_SIZE)]
    if len(batches) <= 1:
        yield from _run_batch(scope, jobs)
        return
    os.environ["PYTHONSAFEPATH"] = "1"  # or a worker would import the project's own modules
    # A forked process would share our pipe to Git.
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for verdicts in pool.map(partial(_run_batch, scope), batches):
            yield from verdicts


def _run_batch(scope: Scope, jobs: list[_Job]) -> list[_Verdict]:
    judges = {job.commit.sha: Judge(job.lessons) for job in jobs}
    commits = [job.commit for job in jobs]
    walk = judge_commits(
        scope, commits, lambda commit: judges[commit.sha], as_branches=True, needs_lines=False
    )
    verdicts = []
    for (sha, judge), violations in zip(judges.items(), walk, strict=True):
        broken: dict[str, bool] = {}
        for violation in violations:
            key = violation.lesson.key
            broken[key] = broken.get(key, True) and bool(violation.excused_by)
        verdicts.append(_Verdict(sha, broken, judge.troubles | judge.unread))
    return verdicts


def _count_breaches(commits: Sequence[Commit], breaches: dict[str, bool]) -> Tally:
    breaking = [commit for commit in commits if commit.sha in breaches]
    excused = [commit for commit in breaking if breaches[commit.sha]]
    return Tally(len(commits), len(breaking), len(excused))

"""Making good what plain Git has merged.

Git shows our driver one file at a time, so it cannot follow a lesson into another. Afterwards,
we work out both what that gives and what the whole merge gives, and apply the difference.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.git.folders import git_folder
from team_pitfalls.lessons.layout import is_lesson_file
from team_pitfalls.store.ledger import ledger_of
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.driver import merge_one
from team_pitfalls.team.merge_all import Sides, merge_each
from team_pitfalls.team.merge_files import sides_of, with_lessons
from team_pitfalls.team.snapshot import Files
from team_pitfalls.team.upstream import Upstream

MAX_STEPS = 30  # of the branch's reflog

_MENDED = "mended-pulls"


class Pull(NamedTuple):
    """The two commits that Git has merged, or is merging."""

    mine: str
    theirs: str
    is_rebase: bool  # in which Git takes theirs for its first side


def unmended_pulls(clone: Clone) -> list[Pull]:
    """Plain Git's merges since the last `sync` that nobody has made good, oldest first."""
    mended = ledger_of(clone.kb).read(_MENDED)
    pulls = [*reversed(list(_finished(clone))), *_under_way(clone)]
    return [pull for pull in pulls if _line_for(pull) not in mended]


def mark_mended(clone: Clone, pulls: list[Pull]) -> None:
    """Leave some merges alone from now on, so that a conflict that was settled stays so."""
    if pulls:
        ledger = ledger_of(clone.kb)
        lines = ledger.read(_MENDED).splitlines(keepends=True) + list(map(_line_for, pulls))
        ledger.write(_MENDED, "".join(lines[-2 * MAX_STEPS :]))


def mended(clone: Clone, files: Files, pulls: list[Pull]) -> Files:
    """Files as they would be if `sync` had made some merges."""
    for pull in pulls:
        mine, theirs = clone.files(pull.mine), clone.files(pull.theirs)
        try:
            whole = Upstream.at(clone, pull.theirs, head=pull.mine).merge(mine).files
            by_file = _file_by_file(clone, pull, mine, theirs)
        except Refusal:
            continue  # a side was damaged, so a person has merged it
        if sides_of(by_file) != sides_of(whole):
            files = with_lessons(files, _corrected(files, by_file, whole, pull), whole)
    return files


def _file_by_file(clone: Clone, pull: Pull, mine: Files, theirs: Files) -> Files:
    base = clone.files(clone.git.ask("merge-base", pull.mine, pull.theirs))
    files: Files = {}
    for path in filter(is_lesson_file, {*mine, *theirs}):
        files[path], _ = merge_one(path, *(side.get(path, "") for side in (base, mine, theirs)))
    return files


def _corrected(files: Files, by_file: Files, whole: Files, pull: Pull) -> Sides:
    """The lessons with the difference applied: to our side of any conflict, and to theirs."""
    now = sides_of(files)
    if pull.is_rebase:
        now = Sides(now.theirs, now.ours)
    wrong, right = sides_of(by_file), sides_of(whole)
    ours = merge_each(wrong.ours, now.ours, right.ours).ours
    theirs = merge_each(wrong.theirs, now.theirs, right.theirs).theirs
    return Sides(ours, theirs).settled()


def _finished(clone: Clone) -> Iterator[Pull]:
    """The merges and rebases that brought the branch here, the latest first."""
    log = "log", "--walk-reflogs", "--no-show-signature", f"-{MAX_STEPS}", "--format=%H %P\t%gs"
    branch = clone.remote.branch
    rows = (branch and clone.git.ask(*log, f"refs/heads/{branch}", "--")) or ""
    steps = [row.split("\t", 1) for row in rows.splitlines()]
    for (commits, message), (earlier, _) in pairwise(steps):
        before = earlier.split()[0]
        parents = commits.split()[1:]
        if message.startswith(("pitfalls sync", "reset:")):
            return
        if rebased := re.search(r"finish\w*\)?: \S+ onto (\w+)$", message):
            yield Pull(before, rebased[1], is_rebase=True)
        elif len(parents) == 2 and parents[0] == before and "Fast-forward" not in message:
            yield Pull(before, parents[1], is_rebase=False)


def _under_way(clone: Clone) -> Iterator[Pull]:
    folder = git_folder(clone.git.root)
    head = clone.git.commit_at("HEAD")
    squashed = re.findall(r"(?m)^commit (\w+)$", read_or_empty(f"{folder}/SQUASH_MSG"))
    theirs = clone.git.commit_at(squashed[0] if squashed else "MERGE_HEAD")
    if head and theirs:
        yield Pull(head, theirs, is_rebase=False)
    for backend in "rebase-merge", "rebase-apply":
        onto = read_or_empty(f"{folder}/{backend}/onto").strip()
        if onto and (picked := clone.git.commit_at("REBASE_HEAD")):
            yield Pull(picked, onto, is_rebase=True)


def _line_for(pull: Pull) -> str:
    return f"{pull.mine} {pull.theirs}\n"

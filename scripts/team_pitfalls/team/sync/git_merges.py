"""Mending, which means correcting, the merges that plain Git has made.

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
from team_pitfalls.state.ledger import get_ledger
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.merge.all_lessons import Sides, merge_separately
from team_pitfalls.team.merge.driver import merge_single_file
from team_pitfalls.team.merge.files import parse_sides, replace_lessons
from team_pitfalls.team.snapshot import Files
from team_pitfalls.team.sync.upstream import Upstream

MAX_STEPS = 30  # of the branch's reflog

_MENDED_FILE = "mended-pulls"


class Pull(NamedTuple):
    """The two commits that Git has merged, or is merging."""

    mine: str
    theirs: str
    is_rebase: bool  # in which Git takes theirs for its first side


def list_unmended_pulls(clone: Clone) -> list[Pull]:
    """Plain Git's merges since the last `sync` that have not been mended, oldest first."""
    mended_lines = get_ledger(clone.kb).read(_MENDED_FILE)
    pulls = list(_find_finished_pulls(clone))
    pulls.reverse()
    pulls.extend(_find_pulls_in_progress(clone))
    return [pull for pull in pulls if _format_ledger_line(pull) not in mended_lines]


def mark_mended(clone: Clone, pulls: list[Pull]) -> None:
    """Leave some merges alone from now on, so that a conflict that was settled stays so."""
    if pulls:
        ledger = get_ledger(clone.kb)
        lines = ledger.read(_MENDED_FILE).splitlines(keepends=True) + list(
            map(_format_ledger_line, pulls)
        )
        ledger.write(_MENDED_FILE, "".join(lines[-2 * MAX_STEPS :]))


def apply_mended_pulls(clone: Clone, files: Files, pulls: list[Pull]) -> Files:
    """Files as they would be if `sync` had made some merges."""
    for pull in pulls:
        mine, theirs = clone.files(pull.mine), clone.files(pull.theirs)
        try:
            whole = Upstream.from_commit(clone, pull.theirs, head=pull.mine).merge(mine).files
            by_file = _merge_file_by_file(clone, pull, mine, theirs)
        except Refusal:
            continue  # a side was damaged, so a person has merged it
        if parse_sides(by_file) != parse_sides(whole):
            files = replace_lessons(files, _apply_correction(files, by_file, whole, pull), whole)
    return files


def _merge_file_by_file(clone: Clone, pull: Pull, mine: Files, theirs: Files) -> Files:
    base = clone.files(clone.git.ask("merge-base", pull.mine, pull.theirs))
    files: Files = {}
    for path in filter(is_lesson_file, {*mine, *theirs}):
        versions = [side.get(path, "") for side in (base, mine, theirs)]
        files[path], _ = merge_single_file(path, *versions)
    return files


def _apply_correction(files: Files, by_file: Files, whole: Files, pull: Pull) -> Sides:
    """The lessons with the difference applied: to our side of any conflict, and to theirs."""
    current = parse_sides(files)
    if pull.is_rebase:
        current = Sides(current.theirs, current.ours)
    wrong, right = parse_sides(by_file), parse_sides(whole)
    ours = merge_separately(wrong.ours, current.ours, right.ours).ours
    theirs = merge_separately(wrong.theirs, current.theirs, right.theirs).theirs
    return Sides(ours, theirs).with_sightings_moved()


def _find_finished_pulls(clone: Clone) -> Iterator[Pull]:
    """The merges and rebases that brought the branch here, the latest first."""
    log = "log", "--walk-reflogs", "--no-show-signature", f"-{MAX_STEPS}", "--format=%H %P\t%gs"
    branch = clone.remote.branch
    if not branch:
        return
    output = clone.git.ask(*log, f"refs/heads/{branch}", "--") or ""
    entries = [row.split("\t", 1) for row in output.splitlines()]
    # Each entry holds a commit's hash followed by those of its parents, and the reflog's message.
    for (hashes, message), (earlier_hashes, _) in pairwise(entries):
        before = earlier_hashes.split()[0]
        parents = hashes.split()[1:]
        if message.startswith(("pitfalls sync", "reset:")):
            return
        if rebased := re.search(r"finish\w*\)?: \S+ onto (\w+)$", message):
            yield Pull(before, rebased[1], is_rebase=True)
        elif len(parents) == 2 and parents[0] == before and "Fast-forward" not in message:
            yield Pull(before, parents[1], is_rebase=False)


def _find_pulls_in_progress(clone: Clone) -> Iterator[Pull]:
    folder = git_folder(clone.git.root)
    head = clone.git.resolve_commit("HEAD")
    squashed = re.findall(r"(?m)^commit (\w+)$", read_or_empty(f"{folder}/SQUASH_MSG"))
    theirs = clone.git.resolve_commit(squashed[0] if squashed else "MERGE_HEAD")
    if head and theirs:
        yield Pull(head, theirs, is_rebase=False)
    for backend in "rebase-merge", "rebase-apply":
        onto = read_or_empty(f"{folder}/{backend}/onto").strip()
        if not onto:
            continue
        picked = clone.git.resolve_commit("REBASE_HEAD")
        if picked:
            yield Pull(picked, onto, is_rebase=True)


def _format_ledger_line(pull: Pull) -> str:
    return f"{pull.mine} {pull.theirs}\n"

"""What Git brought into a project while a command ran, as opposed to what the command wrote.

`git pull && ./generate && git commit -am Regenerate && git switch docs` leaves this in HEAD's
reflog:

    D  checkout: moving to docs    others' work, from C to D
    C  commit: Regenerate          the command's own work
    B  pull: Fast-forward          others' work, from A to B
    A  (where HEAD was before)

What C added is no longer on disk. So the way is cut into two legs, A to C and C to D, and each is
judged by itself.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.git.changes import Move, find_merge_base, find_merge_moves, list_merge_heads
from team_pitfalls.git.facts import resolve_commit
from team_pitfalls.git.reflog import ReflogEntry, read_reflog_since
from team_pitfalls.git.run import try_git

# While one of these is left half-way by a conflict, it names the commit that is being applied.
_IN_PROGRESS_REFS = "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"
# These commit the resolution of such a conflict.
_CONTINUING_ACTIONS = "rebase (continue)", "commit (cherry-pick)"


class Leg(NamedTuple):
    """A part of HEAD's way, with the work of others that came in on it."""

    start: str | None
    end: str | None
    brought: list[Move]


class Start(NamedTuple):
    """How things stood when a command began.

    `applying` is the commit at which a rebase or a cherry-pick had stopped, or else empty.
    """

    head: str | None
    unix_time: int
    reflog_size: int
    applying: str


class Journey:
    """How HEAD got to where it is now.

    `is_unclear` says that some of what counts as others' work may be the command's own.
    """

    def __init__(self, root: Path, start: Start, new: str | None) -> None:
        old = start.head
        self._root = root
        self._applying = start.applying
        self._has_own_commit = False
        self.is_unclear = False
        # The move from `old` to itself keeps a restored file from counting as the command's work.
        self.legs = [Leg(old, old, [Move(old, old)])]

        entries = read_reflog_since(root, old, start.reflog_size)
        if entries and not any(entry.is_from_jujutsu for entry in entries):
            for entry in entries:
                self._follow(entry)
        elif old != new and not _are_all_commits_new(root, old, new, start.unix_time):
            self.is_unclear = True
            self.legs[0].brought.append(Move(old, new))

    def _follow(self, entry: ReflogEntry) -> None:
        leg = self.legs[-1]
        is_continuing = entry.action.startswith(_CONTINUING_ACTIONS)
        if entry.is_new_work:
            self._has_own_commit = True
        elif entry.action.startswith("commit (merge):"):  # It may hold own work too.
            leg.brought.extend(find_merge_moves(self._root, leg.end, [f"{entry.commit}^2"]))
            self._has_own_commit = True
        elif is_continuing and self._applying:
            parent = resolve_commit(self._root, f"{self._applying}^")
            leg.brought.append(Move(parent, self._applying))
            self._applying = ""
            self._has_own_commit = True
        else:
            self.is_unclear |= is_continuing
            self._follow_others_work(entry)
        self.legs[-1] = self.legs[-1]._replace(end=entry.commit)

    def _follow_others_work(self, entry: ReflogEntry) -> None:
        here = self.legs[-1].end
        if self._has_own_commit and not entry.action.startswith("reset:"):  # That takes it back.
            self.legs.append(Leg(here, here, []))
        self._has_own_commit = False
        brought = self.legs[-1].brought
        # A rebase has an entry for each step, and only its ends matter.
        if brought and brought[-1].new == here and brought[-1].old != here:
            brought[-1] = Move(brought[-1].old, entry.commit)
        else:
            brought.append(Move(here, entry.commit))


def find_uncommitted_moves(root: Path, old: str | None, named: Iterable[str]) -> list[Move]:
    """What came in without moving HEAD. `named` are revisions that files may have come from."""
    sources = list_merge_heads(root)
    for revision in named:
        if commit := resolve_commit(root, revision):
            sources.append(commit)
    moves = find_merge_moves(root, old, sources)

    for name in _IN_PROGRESS_REFS:
        if commit := resolve_commit(root, name):
            parent = resolve_commit(root, f"{commit}^")
            if name == "REVERT_HEAD":
                moves.append(Move(commit, parent))
            else:
                moves.append(Move(parent, commit))
    return moves


def _are_all_commits_new(root: Path, old: str | None, new: str | None, since: int) -> bool:
    """Whether `new` only adds commits to `old` that were written since a time."""
    if not new or (old and find_merge_base(root, old, new) != old):
        return False
    span = f"{old}..{new}" if old else new
    times = try_git(root, "log", "--no-show-signature", "--format=%at", span, "--") or "0"
    return all(int(time) >= since for time in times.split())

"""What Git brought into a project while a command ran, as opposed to what the command wrote.

`git pull && ./generate && git commit -am Regenerate` leaves this in HEAD's reflog:

    C  commit: Regenerate      the command's own work
    B  pull: Fast-forward      others' work, from A to B
    A  (where HEAD was before)
"""

from collections.abc import Iterable
from pathlib import Path

from team_pitfalls.git.changes import Move, find_merge_moves, list_merge_heads
from team_pitfalls.git.facts import resolve_commit
from team_pitfalls.git.reflog import ReflogEntry, read_reflog

# While one of these is left half-way by a conflict, it names the commit that is being applied.
_IN_PROGRESS_REFS = "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"


def find_moves(root: Path, old: str | None, new: str | None, named: Iterable[str]) -> list[Move]:
    """The moves since HEAD was at `old`. `named` are revisions that files may have come from."""
    # The move from `old` to itself keeps a restored file from counting as the command's work.
    moves = [Move(old, old), *_find_head_moves(root, old, new)]
    sources = list_merge_heads(root)
    for revision in named:
        if commit := resolve_commit(root, revision):
            sources.append(commit)
    moves += find_merge_moves(root, old, sources)
    for name in _IN_PROGRESS_REFS:
        if commit := resolve_commit(root, name):
            parent = resolve_commit(root, f"{commit}^")
            if name == "REVERT_HEAD":
                moves.append(Move(commit, parent))
            else:
                moves.append(Move(parent, commit))
    return list(dict.fromkeys(moves))


def _find_head_moves(root: Path, old: str | None, new: str | None) -> list[Move]:
    if old == new:
        return []
    entries = _read_reflog_since(root, old)
    if entries is None:  # with no record of how HEAD got here, all counts as others' work
        return [Move(old, new)]
    moves: list[Move] = []
    previous = old
    for entry in entries:
        if entry.action.startswith("commit (merge):"):  # it may hold own work too
            moves += find_merge_moves(root, previous, [f"{entry.commit}^2"])
        elif not entry.is_new_work:
            # A rebase has an entry for each step, and only its ends matter.
            if moves and moves[-1].new == previous:
                moves[-1] = Move(moves[-1].old, entry.commit)
            else:
                moves.append(Move(previous, entry.commit))
        previous = entry.commit
    return moves


def _read_reflog_since(root: Path, old: str | None) -> list[ReflogEntry] | None:
    """Where HEAD has been since it was at `old`, the oldest first. None if that is not recorded."""
    entries: list[ReflogEntry] = []
    for entry in read_reflog(root, "HEAD"):
        if entry.commit == old:
            return entries or None
        entries.insert(0, entry)
    return entries if entries and old is None else None

"""What Git brought into a project while a command ran, as opposed to what the command wrote.

`git pull && ./generate && git commit -am Regenerate` leaves this in HEAD's reflog:

    C  commit: Regenerate      the command's own work
    B  pull: Fast-forward      others' work, from A to B
    A  (where HEAD was before)
"""

from collections.abc import Iterable
from pathlib import Path

from team_pitfalls.git.changes import Move, merge_moves, merging
from team_pitfalls.git.facts import commit_at
from team_pitfalls.git.reflog import ReflogEntry, read_reflog

# While one of these is left half-way by a conflict, it names the commit that is being applied.
_UNDER_WAY = "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"


def find_moves(root: Path, old: str | None, new: str | None, named: Iterable[str]) -> list[Move]:
    """The moves since HEAD was at `old`. `named` are revisions that files may have come from."""
    moves = [Move(old, old), *_moves_of_head(root, old, new)]  # to restore a file is no work
    sources = merging(root)
    for revision in named:
        sources += filter(None, [commit_at(root, revision)])
    moves += merge_moves(root, old, sources)
    for name in _UNDER_WAY:
        if commit := commit_at(root, name):
            parent = commit_at(root, f"{commit}^")
            moves.append(Move(commit, parent) if name == "REVERT_HEAD" else Move(parent, commit))
    return list(dict.fromkeys(moves))


def _moves_of_head(root: Path, old: str | None, new: str | None) -> list[Move]:
    if old == new:
        return []
    entries = _read_reflog_since(root, old)
    if entries is None:  # with no record of how HEAD got here, nobody is blamed
        return [Move(old, new)]
    moves: list[Move] = []
    previous = old
    for entry in entries:
        if entry.action.startswith("commit (merge):"):  # it may hold own work too
            moves += merge_moves(root, previous, [f"{entry.commit}^2"])
        elif not entry.is_new_work:
            # A rebase has an entry for each step, and only its ends matter.
            continues_a_move = moves and moves[-1].new == previous
            moves.append(Move(moves.pop().old if continues_a_move else previous, entry.commit))
        previous = entry.commit
    return moves


def _read_reflog_since(root: Path, old: str | None) -> list[ReflogEntry] | None:
    """Where HEAD has been since it was at a commit, the oldest first."""
    entries: list[ReflogEntry] = []
    for entry in read_reflog(root, "HEAD"):
        if entry.commit == old:
            return entries or None
        entries.insert(0, entry)
    return entries if entries and old is None else None

"""The ledger: state that results depend on, kept in Git's folder as `.pitfalls/` may be lost."""

import os

from team_pitfalls.base.state import State, name_for
from team_pitfalls.base.system import relative_path
from team_pitfalls.git.folders import git_folder, project_root
from team_pitfalls.store.finding import state_of

TRANSACTION = "transaction.json"  # This file records a write of several files that is under way.
WRITTEN = "written"  # This file lists the keys written since lessons were offered to the team.


def ledger_of(kb: str | os.PathLike[str]) -> State:
    """Return a knowledge base's ledger. Outside Git, its ordinary state folder is used."""
    root = project_root(kb)
    if root is None:
        return state_of(kb)
    return State(f"{git_folder(root)}/pitfalls/{name_for(relative_path(kb, root))}")


def places_for_a_transaction(kb: str | os.PathLike[str]) -> list[State]:
    """List where a write can be recorded, best first. A sandbox may forbid Git's folder."""
    return [ledger_of(kb), state_of(kb)]


def has_a_transaction(kb: str | os.PathLike[str]) -> bool:
    """Whether a write is under way, or was killed."""
    return any(os.path.exists(place.path(TRANSACTION)) for place in places_for_a_transaction(kb))


def note_written(kb: str | os.PathLike[str], keys: list[str]) -> None:
    """Tell `sync` that some lessons were changed on purpose, if an offer is waiting."""
    ledger = ledger_of(kb)
    if keys and os.path.exists(ledger.path(WRITTEN)):
        ledger.append(WRITTEN, "".join(f"{key}\n" for key in keys))

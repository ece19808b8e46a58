"""Replacing several files as one step, even if the process is killed.

The old and new text of each file is recorded first, and the record is deleted last. Whoever finds
a record finishes the work. If a file has been edited in the meantime, they take the work back.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.files import draft_files, put_in_place, replace_files
from team_pitfalls.base.names import REFERENCES, SETTINGS
from team_pitfalls.base.refusal import NO_SPACE, Refusal
from team_pitfalls.base.state import State
from team_pitfalls.git.head import HeadMove
from team_pitfalls.lessons.layout import REPOS
from team_pitfalls.store.finding import PROJECT, kind_of_kb, state_of
from team_pitfalls.store.ledger import TRANSACTION, places_for_a_transaction

_PROGRESS = "transaction.done"  # has a byte for each file that is in place


class _Change(NamedTuple):
    """None for a file that is absent."""

    path: str
    old: str | None
    new: str | None


def transact(kb: Path, files: Mapping[str, str | None], head: HeadMove | None = None) -> None:
    """Write each text, or delete for None, and then move HEAD. The caller holds the lock."""
    drafts = draft_files({kb / path: text for path, text in files.items()}, _drafts_folder(kb))
    place = None
    if len(files) > 1 or head:
        changes = [_Change(path, _text_of(kb / path), text) for path, text in files.items()]
        place = _record(kb, json.dumps({"changes": changes, "head": head}))
    for path, draft in drafts.items():
        put_in_place(path, draft)
        if place:
            place.append(_PROGRESS, ".")
    _close(kb, place, list(files), head)


def finish(kb: Path) -> None:
    """Complete what a killed write began, or take it back. The caller holds the lock."""
    for place in places_for_a_transaction(kb):
        if not os.path.exists(place.path(TRANSACTION)):
            continue
        record = place.load(TRANSACTION)
        changes = [_Change(*row) for row in record.get("changes", []) if _is_ours(row[0])]
        head = HeadMove(*record["head"]) if record.get("head") else None
        now = {change.path: _text_of(kb / change.path) for change in changes}

        if _can_complete(changes, now, done=len(place.read(_PROGRESS))):
            files = {path: new for path, old, new in changes if now[path] == old}
        else:
            files = {path: old for path, old, new in changes if now[path] == new}
            head = None
        replace_files({kb / path: text for path, text in files.items()}, _drafts_folder(kb))
        _close(kb, place, list(now), head)


def _can_complete(changes: list[_Change], now: Mapping[str, str | None], done: int) -> bool:
    """Whether nobody has undone a file that was in place, or edited one that was not."""
    is_undone = any(now[path] == old for path, old, _ in changes[:done])
    is_edited = any(now[path] not in (old, new) for path, old, new in changes[done:])
    return not is_undone and not is_edited


def _record(kb: Path, text: str) -> State | None:
    """Where the record was put. A sandbox may leave no place, and each file is still whole."""
    for place in places_for_a_transaction(kb):
        try:
            files = {Path(place.prepare(_PROGRESS)): "", Path(place.prepare(TRANSACTION)): text}
            replace_files(files)
        except (OSError, Refusal) as error:
            if NO_SPACE in str(error):
                raise
        else:
            return place
    return None


def _close(kb: Path, place: State | None, paths: list[str], head: HeadMove | None) -> None:
    for folder in {os.path.dirname(path) for path in paths if path.startswith(REPOS)}:
        with suppress(OSError):  # it is not empty
            (kb / folder).rmdir()
    if head:
        head.make(kb)
    if place:
        for name in TRANSACTION, _PROGRESS:
            Path(place.path(name)).unlink(missing_ok=True)


def _drafts_folder(kb: Path) -> Path | None:
    """None to draft beside each file. Git's folder may be read-only, or on another disk."""
    if kind_of_kb(kb) == PROJECT:
        return None
    try:
        return Path(state_of(kb).prepare("drafts/0")).parent
    except OSError:
        return None


def _is_ours(path: str) -> bool:
    return path == SETTINGS or (path.startswith(f"{REFERENCES}/") and ".." not in path.split("/"))


def _text_of(file: Path) -> str | None:
    return file.read_bytes().decode(errors="surrogateescape") if file.is_file() else None

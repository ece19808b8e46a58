"""Replacing several files as one step, even if the process is killed.

The old and new text of each file is recorded first, and the record is deleted last. The next
process that finds a record completes the write, or rolls it back if a file has been edited in the
meantime.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.files import draft_files, put_in_place, replace_files
from team_pitfalls.base.names import REFERENCES, SETTINGS, TEAM_RECORD
from team_pitfalls.base.refusal import NO_SPACE, Refusal
from team_pitfalls.git.head import HeadMove
from team_pitfalls.lessons.layout import REPOS
from team_pitfalls.state.folder import State
from team_pitfalls.state.ledger import TRANSACTION, list_transaction_locations
from team_pitfalls.state.places import PROJECT, classify_kb, get_kb_state

_PROGRESS = "transaction.done"  # One byte is appended for each file that has been replaced.


class _Change(NamedTuple):
    """A file's text before and after the write. None means that the file does not exist."""

    path: str
    old: str | None
    new: str | None


def run_transaction(
    kb: Path, files: Mapping[str, str | None], head: HeadMove | None = None
) -> None:
    """Write each text, or delete for None, and then move HEAD. The caller holds the lock."""
    drafts = draft_files(
        {kb / path: text for path, text in files.items()}, _choose_drafts_folder(kb)
    )
    record_state = None
    if len(files) > 1 or head:
        changes = [_Change(path, _read_text(kb / path), text) for path, text in files.items()]
        record_state = _write_record(kb, json.dumps({"changes": changes, "head": head}))
    for path, draft in drafts.items():
        put_in_place(path, draft)
        if record_state:
            record_state.append(_PROGRESS, ".")
    _finalize(kb, record_state, list(files), head)


def recover_transaction(kb: Path) -> None:
    """Complete what a killed write began, or take it back. The caller holds the lock."""
    for record_state in list_transaction_locations(kb):
        if not os.path.exists(record_state.path(TRANSACTION)):
            continue
        record = record_state.load(TRANSACTION)
        changes = [_Change(*row) for row in record.get("changes", []) if _is_managed_path(row[0])]
        head = HeadMove(*record["head"]) if record.get("head") else None
        current_texts = {change.path: _read_text(kb / change.path) for change in changes}

        if _can_complete(changes, current_texts, done_count=len(record_state.read(_PROGRESS))):
            files = {path: new for path, old, new in changes if current_texts[path] == old}
        else:
            files = {path: old for path, old, new in changes if current_texts[path] == new}
            head = None
        replace_files({kb / path: text for path, text in files.items()}, _choose_drafts_folder(kb))
        _finalize(kb, record_state, list(current_texts), head)


def _can_complete(
    changes: list[_Change], current_texts: Mapping[str, str | None], done_count: int
) -> bool:
    """Whether no replaced file has been reverted, and no remaining file has been edited."""
    is_undone = any(current_texts[path] == old for path, old, _ in changes[:done_count])
    is_edited = any(
        current_texts[path] not in (old, new) for path, old, new in changes[done_count:]
    )
    return not is_undone and not is_edited


def _write_record(kb: Path, text: str) -> State | None:
    """Save the record in the first writable place, and return that place.

    A sandbox may leave none. The write then goes on, and each single file is still replaced
    atomically.
    """
    for record_state in list_transaction_locations(kb):
        try:
            files = {
                Path(record_state.prepare(_PROGRESS)): "",
                Path(record_state.prepare(TRANSACTION)): text,
            }
            replace_files(files)
        except (OSError, Refusal) as error:
            if NO_SPACE in str(error):
                raise
        else:
            return record_state
    return None


def _finalize(
    kb: Path, record_state: State | None, paths: list[str], head: HeadMove | None
) -> None:
    """Remove emptied repo folders, move HEAD, and delete the record."""
    for folder in {os.path.dirname(path) for path in paths if path.startswith(REPOS)}:
        with suppress(OSError):  # The folder is not empty.
            (kb / folder).rmdir()
    if head:
        head.make(kb)
    if record_state:
        for name in TRANSACTION, _PROGRESS:
            Path(record_state.path(name)).unlink(missing_ok=True)


def _choose_drafts_folder(kb: Path) -> Path | None:
    """Return the folder for temporary files, or None to put each beside its target.

    Git's folder cannot always be used, because it may be read-only or on another disk.
    """
    if classify_kb(kb) == PROJECT:
        return None
    try:
        return Path(get_kb_state(kb).prepare("drafts/0")).parent
    except OSError:
        return None


def _is_managed_path(path: str) -> bool:
    is_in_references = path.startswith(f"{REFERENCES}/") and ".." not in path.split("/")
    return is_in_references or path in (SETTINGS, TEAM_RECORD)


def _read_text(file: Path) -> str | None:
    return file.read_bytes().decode(errors="surrogateescape") if file.is_file() else None

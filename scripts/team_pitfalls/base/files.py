"""Replacing files so that a reader, or a crash, only ever sees each one whole."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from team_pitfalls.base.refusal import Refusal


def replace_files(files: Mapping[Path, str | None], drafts: Path | None = None) -> None:
    """Write each text, or delete for None. All is drafted first, so a full disk changes nothing.

    A script is executable from its first moment. Drafts go into the folder
    `drafts`, or else beside their files.
    """
    drafted: dict[Path, Path] = {}
    try:
        for number, (path, text) in enumerate(files.items()):
            path = path.resolve()
            require_writable(path)
            if text is None:
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            drafted[path] = drafts / str(number) if drafts else path.with_name(f".{path.name}.new")
            _draft(drafted[path], text, like=path)
        for path, draft in drafted.items():
            draft.replace(path)
        for path, text in files.items():
            if text is None:
                path.unlink(missing_ok=True)
    except OSError as error:
        for draft in drafted.values():
            with suppress(OSError):
                draft.unlink()
        raise unwritable(Path(error.filename or "the disk"), error.strerror) from None


def holds(file: Path, text: str | None) -> bool:
    """Whether a file has just this text already; for None, whether it is absent."""
    if text is None:
        return not file.exists()
    return file.is_file() and file.read_bytes() == text.encode()


def unwritable(path: Path, cause: str | None = None) -> Refusal:
    """The refusal for a place that may not be written."""
    way_out = "Allow writing there; in an agent's sandbox, `pitfalls install` adds the permission."
    return Refusal("read-only", f"Cannot write to {path}: {cause or 'it is read-only'}. {way_out}")


def require_writable(path: Path) -> None:
    """Refuse a file that may not be replaced."""
    folder = next(parent for parent in path.parents if parent.exists())
    for place in folder, path:
        if not place.exists():
            continue
        # Root may write anywhere, but a cleared write bit still says "leave this alone".
        if not os.access(place, os.W_OK) or not place.stat().st_mode & 0o222:
            raise unwritable(place)


def _draft(draft: Path, text: str, like: Path) -> None:
    draft.unlink(missing_ok=True)
    with draft.open("wb") as file:
        if text.startswith("#!"):
            draft.chmod(0o755)
        elif like.exists():
            draft.chmod(like.stat().st_mode)
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())

"""Replacing files so that a reader, or a crash, only ever sees each one whole."""

import errno
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from team_pitfalls.base.refusal import NO_SPACE, Refusal
from team_pitfalls.base.system import replace_file


def replace_files(files: Mapping[Path, str | None], drafts: Path | None = None) -> None:
    """Write each file's text, or delete the file if its text is None.

    Every text is first written to a draft (a temporary file), so a full disk changes nothing.
    """
    for path, draft in draft_files(files, drafts).items():
        put_in_place(path, draft)


def draft_files(files: Mapping[Path, str | None], folder: Path | None) -> dict[Path, Path | None]:
    """Write a draft of each file, in `folder` or else beside the file, and return their paths.

    A file that is to be deleted maps to None. A script's draft is already executable, so the
    script never exists without that permission.
    """
    drafts: dict[Path, Path | None] = {}
    try:
        for number, (path, text) in enumerate(files.items()):
            require_writable(path.resolve())
            if text is None:
                drafts[path] = None
                continue
            path = path.resolve()
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = folder / str(number) if folder else path.with_name(f".{path.name}.new")
            drafts[path] = draft
            _write_draft(draft, text, target=path)
    except OSError as error:
        for draft in filter(None, drafts.values()):
            with suppress(OSError):
                draft.unlink()
        raise make_unwritable_refusal(Path(error.filename or path), error) from None
    return drafts


def put_in_place(path: Path, draft: Path | None) -> None:
    """Replace a file with its draft, or delete it."""
    try:
        if draft:
            replace_file(draft, path)
        else:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise make_unwritable_refusal(path, error) from None


def has_text(file: Path, text: str | None) -> bool:
    """Whether a file already has exactly this text; for None, whether the file is absent."""
    if text is None:
        return not file.exists()
    return file.is_file() and file.read_bytes() == text.encode()


def make_unwritable_refusal(path: Path, error: OSError | None = None) -> Refusal:
    """Build the refusal for a path that cannot be written."""
    reason = error.strerror if error else "it is read-only"
    cause = f"Cannot write to {path}: {reason}."
    if error and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return Refusal("read-only", f"{cause} {NO_SPACE}")
    way_out = "Allow writing there; in an agent's sandbox, `pitfalls install` adds the permission."
    return Refusal("read-only", f"{cause} {way_out}")


def require_writable(path: Path) -> None:
    """Refuse a file that may not be replaced."""
    folder = next(parent for parent in path.parents if parent.exists())
    for place in folder, path:
        if not place.exists():
            continue
        # Root may write anywhere, but a cleared write bit still says "leave this alone".
        if not os.access(place, os.W_OK) or not place.stat().st_mode & 0o222:
            raise make_unwritable_refusal(place)


def _write_draft(draft: Path, text: str, target: Path) -> None:
    draft.unlink(missing_ok=True)
    with draft.open("wb") as file:
        if text.startswith("#!"):
            draft.chmod(0o755)
        elif target.exists():
            draft.chmod(target.stat().st_mode)
        file.write(text.encode(errors="surrogateescape"))
        file.flush()
        os.fsync(file.fileno())

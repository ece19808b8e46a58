"""Cheap reads of files and folders that may not exist."""

import os
import stat
from unicodedata import normalize

from team_pitfalls.base.system import resolve_real_path

# The folder of this package.
PACKAGE = os.path.dirname(os.path.dirname(__file__))


def read_or_empty(path: str | os.PathLike[str]) -> str:
    """Read a small file of ours or Git's. Return "" if it cannot be read."""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def list_folder(folder: str | os.PathLike[str]) -> list[str]:
    """Return the sorted names in a folder, or none if there is no such folder."""
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def stamp(path: str | os.PathLike[str]) -> str:
    """Return a string that changes whenever a file, or a folder's list of files, changes."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return _format_stamp(status)


def stamp_git_path(path: str) -> str:
    """Stamp a path that Git lists. A link is not followed, and all folders get the same stamp."""
    try:
        status = os.lstat(path)
    except OSError:
        return ""
    if stat.S_ISDIR(status.st_mode):
        return "folder"
    return _format_stamp(status)


def list_path_and_parents(start: str | os.PathLike[str]) -> list[str]:
    """Return a path with its links resolved, followed by each folder above it."""
    folders = [resolve_real_path(start)]
    while os.path.dirname(folders[-1]) != folders[-1]:
        folders.append(os.path.dirname(folders[-1]))
    return folders


def spell_as_on_disk(root: str | os.PathLike[str], path: str) -> str:
    """Respell a path from a folder as the disk has it, such as `src/x.py` for `SRC/x.py`.

    The usual disks of macOS take any letter case, and any Unicode form, for the same file.
    """
    folder = os.fspath(root)
    if not os.path.lexists(f"{folder}/.GIT"):
        return path  # This disk tells spellings apart.
    names = []
    for typed in path.split("/"):
        listed = list_folder(folder)
        alike = (name for name in listed if _fold_name(name) == _fold_name(typed))
        names.append(typed if typed in listed else next(alike, typed))
        folder = f"{folder}/{names[-1]}"
    return normalize("NFC", "/".join(names))  # Git, and so a lesson, has this form.


def _fold_name(name: str) -> str:
    return normalize("NFC", name).casefold()


def _format_stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"

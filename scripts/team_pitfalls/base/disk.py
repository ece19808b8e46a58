"""Quick looks at files and folders that may be absent."""

import os
import stat

from team_pitfalls.base.system import real_path

# The folder of this package.
PACKAGE = os.path.dirname(os.path.dirname(__file__))


def read_or_empty(path: str | os.PathLike[str]) -> str:
    """The text of a small file of ours or Git's."""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def names_in(folder: str | os.PathLike[str]) -> list[str]:
    """What a folder holds, in order."""
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def stamp(path: str | os.PathLike[str]) -> str:
    """Text that changes whenever a file does, or the list of a folder's files."""
    try:
        found = os.stat(path)
    except OSError:
        return ""
    return _describe(found)


def stamp_of_file(path: str) -> str:
    """Like `stamp`, for a path that Git lists: a link is not followed, and a folder is a whole."""
    try:
        found = os.lstat(path)
    except OSError:
        return ""
    if stat.S_ISDIR(found.st_mode):
        return "folder"
    return _describe(found)


def upwards(start: str | os.PathLike[str]) -> list[str]:
    """A path with its links resolved, then each folder above it."""
    folders = [real_path(start)]
    while os.path.dirname(folders[-1]) != folders[-1]:
        folders.append(os.path.dirname(folders[-1]))
    return folders


def source_files(*folders: str) -> list[str]:
    """Our own modules in some folders. What was saved from their work is stale when they change."""
    files = []
    for folder in folders:
        for name in names_in(f"{PACKAGE}/{folder}"):
            if name.endswith(".py"):
                files.append(f"{PACKAGE}/{folder}/{name}")
    return files


def _describe(found: os.stat_result) -> str:
    return f"{found.st_size} {found.st_ino} {found.st_mtime_ns} {found.st_ctime_ns}"

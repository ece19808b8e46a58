"""All that differs between Windows and other systems. No other module asks which this is.

The gate imports this, so whatever takes time to import is imported where it is used.
"""

import os
import re
import sys
import time

from team_pitfalls.base.names import BASH, POWERSHELL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_IS_WINDOWS = sys.platform == "win32"

USUAL_SHELL = POWERSHELL if _IS_WINDOWS else BASH  # in which most clients run commands
HAS_LINKS = not _IS_WINDOWS  # there, making one takes a privilege
PATHS_HAVE_ONE_FORM = not _IS_WINDOWS  # whether the text of a line shows which files it names
HOOKS_RUN_IN_SH = not _IS_WINDOWS

# A drive as Git Bash, Cygwin, WSL and Cursor write it.
_DRIVE = r"(?i)^(?:/cygdrive|/mnt)?/([a-z]):?(?:/|$)"
_BUSY_SECONDS = 5


def plain_path(path: str) -> str:
    """A path with slashes, and with its drive as `C:/`."""
    if not _IS_WINDOWS:
        return path
    return re.sub(_DRIVE, lambda drive: f"{drive[1].upper()}:/", path.replace("\\", "/"))


def is_absolute(path: str) -> bool:
    """For a path that is plain already."""
    return path.startswith("/") or (_IS_WINDOWS and path[1:3] == ":/")


def real_path(path: str | os.PathLike[str]) -> str:
    """A path in any form as the system has it: with its links resolved, in its own letter case."""
    return os.path.realpath(plain_path(os.fspath(path)))


def relative_path(path: str | os.PathLike[str], start: str | os.PathLike[str] = ".") -> str:
    """A path as it is seen from a folder, with slashes. One on another drive stays whole."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:
        return plain_path(os.fspath(path))


def is_within(path: str | os.PathLike[str], folder: str | os.PathLike[str]) -> bool:
    """Whether a path is a folder, or lies in it."""
    inner, outer = (os.path.normcase(plain_path(os.fspath(each))) for each in (path, folder))
    return f"{inner}{os.sep}".startswith(f"{outer}{os.sep}")


def is_same_path(one: str | os.PathLike[str], other: str | os.PathLike[str]) -> bool:
    """Whether two paths differ only in their form. No link is followed."""
    return is_within(one, other) and is_within(other, one)


def time_of_change(found: os.stat_result) -> int:
    """When a file last changed, in ns. On Windows, ctime is when it was created."""
    return found.st_mtime_ns if _IS_WINDOWS else found.st_ctime_ns


def replace_file(source: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    """Put one file in another's place, at once. Windows refuses while a reader has that open."""
    deadline = time.monotonic() + (_BUSY_SECONDS if _IS_WINDOWS else 0)
    while True:
        try:
            os.replace(source, target)
            return
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.02)


def append_to_file(path: str, text: str) -> None:
    """Add to a file's end. Only on Windows can two processes that do so overwrite each other."""
    lock = Lock(path) if _IS_WINDOWS else None
    is_locked = lock is not None and lock.acquire(_BUSY_SECONDS)
    try:
        with open(path, "a", encoding="utf-8") as file:
            file.write(text)
    finally:
        if lock and is_locked:
            lock.release()


class Lock:
    """A lock between processes, on a file or folder that exists. A kill frees it.

    Every release takes `flock` on the path itself, so they exclude each other. Windows has no such
    lock, and no release that ran there, so a file in the temporary folder stands for the path.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = path
        self._held: Any = None

    def acquire(self, seconds: float) -> bool:
        """False if another holds it for all that time."""
        deadline = time.monotonic() + seconds
        while not self._try_to_acquire():
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.01)
        return True

    if sys.platform == "win32":

        def _try_to_acquire(self) -> bool:
            import tempfile
            import zlib

            import filelock

            name = zlib.crc32(os.fsencode(os.path.normcase(real_path(self._path))))
            self._held = filelock.FileLock(f"{tempfile.gettempdir()}/team-pitfalls/{name:x}.lock")
            try:
                self._held.acquire(blocking=False)
            except filelock.Timeout:
                return False
            return True

        def release(self) -> None:
            self._held.release()

    else:

        def _try_to_acquire(self) -> bool:
            import fcntl

            self._held = os.open(self._path, os.O_RDONLY)
            try:
                fcntl.flock(self._held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self.release()
                return False
            return True

        def release(self) -> None:
            os.close(self._held)


def apart() -> "dict[str, Any]":
    """The options for a subprocess that has no terminal, and that may outlive ours."""
    if sys.platform == "win32":
        import subprocess

        return {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def end_with_its_children(process_id: int) -> None:
    """End a process that was started `apart`, and all that it has started. Raises OSError."""
    if sys.platform == "win32":
        import subprocess

        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process_id)], capture_output=True)
    else:
        import signal

        os.killpg(process_id, signal.SIGKILL)


def quote_program(path: str) -> str:
    """A program's path as the first word of a line, in any shell that a client may use.

    PowerShell takes a word that starts with a quote for mere text, so on Windows only the folders
    with spaces are quoted: `C:/"Program Files"/pitfalls`.
    """
    if not _IS_WINDOWS:
        import shlex

        return shlex.quote(path)
    parts = plain_path(path).removesuffix(".exe").split("/")
    return "/".join(part if re.fullmatch(r"[\w.:~-]*", part) else f'"{part}"' for part in parts)

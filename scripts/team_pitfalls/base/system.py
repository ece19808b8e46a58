"""Paths, locks and processes. No other module tests whether this is Windows.

Every hook imports this module, so anything that is slow to import is imported where it is used.
"""

import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from team_pitfalls.base.names import BASH, POWERSHELL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_IS_WINDOWS = sys.platform == "win32"

# The shell in which most clients run commands.
USUAL_SHELL = POWERSHELL if _IS_WINDOWS else BASH
# On Windows, creating a symbolic link takes a privilege.
HAS_LINKS = not _IS_WINDOWS
# Whether a path has only one spelling, so that the text of a shell line shows which files it names.
PATHS_HAVE_ONE_FORM = not _IS_WINDOWS
HOOKS_RUN_IN_SH = not _IS_WINDOWS

# A drive as Git Bash, Cygwin, WSL and Cursor write it.
_DRIVE = r"(?i)^(?:/cygdrive|/mnt)?/([a-z]):?(?:/|$)"
_BUSY_SECONDS = 5


def normalize_path(path: str) -> str:
    """On Windows, rewrite a path with forward slashes, and with its drive as `C:/`."""
    if not _IS_WINDOWS:
        return path
    return re.sub(_DRIVE, lambda drive: f"{drive[1].upper()}:/", path.replace("\\", "/"))


def is_absolute(path: str) -> bool:
    """Whether a path is absolute. It must already have forward slashes and a `C:/` drive."""
    return path.startswith("/") or (_IS_WINDOWS and path[1:3] == ":/")


def resolve_real_path(path: str | os.PathLike[str]) -> str:
    """Resolve a path in any spelling: follow its links, and use the letter case on disk."""
    return os.path.realpath(normalize_path(os.fspath(path)))


def make_relative_path(path: str | os.PathLike[str], start: str | os.PathLike[str] = ".") -> str:
    """Make a path relative to a folder, with slashes. A path on another drive stays absolute."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:
        return normalize_path(os.fspath(path))


def is_within(path: str | os.PathLike[str], folder: str | os.PathLike[str]) -> bool:
    """Whether `path` is `folder` itself or lies inside it."""
    inner = os.path.normcase(normalize_path(os.fspath(path)))
    outer = os.path.normcase(normalize_path(os.fspath(folder)))
    return f"{inner}{os.sep}".startswith(f"{outer}{os.sep}")


def is_same_path(first: str | os.PathLike[str], second: str | os.PathLike[str]) -> bool:
    """Whether two paths differ only in their spelling. No link is followed."""
    return is_within(first, second) and is_within(second, first)


def get_change_time_ns(status: os.stat_result) -> int:
    """Return when a file last changed, in ns. On Windows, ctime is when it was created."""
    return status.st_mtime_ns if _IS_WINDOWS else status.st_ctime_ns


def replace_file(source: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    """Replace a file atomically. Windows refuses while a reader has it open, so retry there."""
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
    """Append to a file. Only Windows needs a lock: there, two appends can overwrite each other."""
    lock = Lock(path) if _IS_WINDOWS else None
    is_locked = lock is not None and lock.acquire(_BUSY_SECONDS)
    try:
        with open(path, "a", encoding="utf-8") as file:
            file.write(text)
    finally:
        if lock and is_locked:
            lock.release()


class Lock:
    """A lock between processes, on an existing file or folder. It is freed if its holder is killed.

    Where there is `flock`, it locks the path itself, so no lock file can be deleted, and no write
    waits 60 ms for filelock's import. On Windows, a file in the temporary folder stands in.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = path
        self._handle: Any = None

    def acquire(self, seconds: float) -> bool:
        """Take the lock. Return False if it is still busy after `seconds`."""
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

            name = zlib.crc32(os.fsencode(os.path.normcase(resolve_real_path(self._path))))
            self._handle = filelock.FileLock(f"{tempfile.gettempdir()}/team-pitfalls/{name:x}.lock")
            try:
                self._handle.acquire(blocking=False)
            except filelock.Timeout:
                return False
            return True

        def release(self) -> None:
            self._handle.release()

    else:

        def _try_to_acquire(self) -> bool:
            import fcntl

            self._handle = os.open(self._path, os.O_RDONLY)
            try:
                fcntl.flock(self._handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self.release()
                return False
            return True

        def release(self) -> None:
            os.close(self._handle)


def get_detached_process_options() -> "dict[str, Any]":
    """Return the Popen options for a process that has no terminal and may outlive this one."""
    if sys.platform == "win32":
        import subprocess

        return {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def kill_process_tree(process_id: int) -> None:
    """Kill a detached process and all of its descendants. Raises OSError."""
    if sys.platform == "win32":
        import subprocess

        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process_id)], capture_output=True)
    else:
        import signal

        os.killpg(process_id, signal.SIGKILL)


def quote_program(path: str) -> str:
    """Quote a program's path as the first word of a line, for any shell that a client may use.

    PowerShell takes a word that starts with a quote for mere text, so on Windows only the folders
    with spaces are quoted: `C:/"Program Files"/pitfalls`.
    """
    if not _IS_WINDOWS:
        import shlex

        return shlex.quote(path)
    parts = normalize_path(path).removesuffix(".exe").split("/")
    return "/".join(part if re.fullmatch(r"[\w.:~-]*", part) else f'"{part}"' for part in parts)


@contextmanager
def hold_lock(path: str | os.PathLike[str], seconds: float) -> Iterator[bool]:
    """Lock an existing file or folder. Yield False if the lock is still busy after `seconds`."""
    lock = Lock(path)
    is_held = lock.acquire(seconds)
    try:
        yield is_held
    finally:
        if is_held:
            lock.release()


def start_detached(arguments: Sequence[str], cwd: str) -> None:
    """Start `pitfalls ARGUMENTS`, and do not wait for it."""
    import subprocess  # Most hooks that import this module start nothing.

    # The streams are not inherited, because a client waits as long as any process holds them open.
    subprocess.Popen(
        [sys.executable, "-P", "-m", "team_pitfalls", *arguments],
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        **get_detached_process_options(),
    )

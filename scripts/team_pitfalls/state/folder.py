"""A folder of disposable files. Saving is best effort, and everything works without them."""

import json
import os
import time
import zlib
from collections.abc import Callable

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.system import append_to_file, is_same_path, replace_file, resolve_real_path
from team_pitfalls.state.freshness import make_cache_key


class State:
    """A folder of state files. Each `name` is a path relative to the folder."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def path(self, name: str) -> str:
        """Return the path of a state file."""
        return os.path.join(self.folder, name)

    def prepare(self, name: str) -> str:
        """Create a state file's folder, hide it from Git and other users, and return the path."""
        parent, folder_name = os.path.split(self.folder)
        resolved_path = resolve_real_path(self.path(name))
        expected_path = os.path.join(resolve_real_path(parent), folder_name, name)
        if not is_same_path(resolved_path, expected_path):
            # A commit can put a link here, and we would write wherever it leads.
            raise OSError(0, "it is a link", self.path(name))
        make_private_folder(self.folder)
        os.makedirs(os.path.dirname(self.path(name)), exist_ok=True)
        if not os.path.lexists(self.path(".gitignore")):
            with open(self.path(".gitignore"), "w") as file:
                file.write("*\n")
        return self.path(name)

    def read(self, name: str) -> str:
        """Return a file's text, or "" if it cannot be read."""
        return read_or_empty(self.path(name))

    def write(self, name: str, content: str | bytes) -> bool:
        """Replace a file atomically. Return False on failure.

        Unlike a lesson's file, it is not flushed to disk, and several hooks may write it at once.
        """
        try:
            draft = f"{self.prepare(name)}.{os.getpid()}.tmp"
            with open(draft, "wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
            replace_file(draft, self.path(name))
        except OSError:
            return False
        return True

    def append(self, name: str, text: str) -> bool:
        """Append to a file, for which the caller needs no lock. Return False on failure."""
        try:
            append_to_file(self.prepare(name), text)
        except OSError:
            return False
        return True

    def delete(self, name: str) -> bool:
        """Delete a file. Return False if it is already gone, or cannot be deleted."""
        try:
            os.unlink(self.path(name))
        except OSError:
            return False
        return True

    def list_files(self, folder: str) -> list[tuple[str, os.stat_result]]:
        """Return the name and status of each file in a folder, the latest first."""
        try:
            files = [(file.name, os.lstat(file)) for file in os.scandir(self.path(folder))]
        except OSError:  # There is no such folder, or another hook is pruning it.
            return []
        return sorted(files, key=lambda file: -file[1].st_mtime)

    def prune(self, folder: str, max_files: int, max_bytes: int, max_seconds: int) -> None:
        """Delete the oldest files of a folder, until it is within the limits."""
        total_bytes = 0
        for number, (name, status) in enumerate(self.list_files(folder), 1):
            total_bytes += status.st_size
            is_old = time.time() - status.st_mtime > max_seconds
            if is_old or number > max_files or total_bytes > max_bytes:
                self.delete(f"{folder}/{name}")

    def load(self, name: str) -> Json:
        """Return the JSON object in a file, or {} if the file is missing or damaged."""
        try:
            return dict(json.loads(self.read(name)))
        except (ValueError, TypeError):
            return {}

    def save(self, name: str, value: Json) -> bool:
        """Replace a file with a JSON object, atomically. Return False on failure."""
        return self.write(name, json.dumps(value))

    def remember(self, name: str, source: str, compute: Callable[[], Json]) -> Json:
        """Return the cached result of `compute`. It runs again if `source` or our code changes."""
        cache_key = make_cache_key(source.encode(errors="replace"))
        saved = self.load(name)
        if saved.get("cache_key") != cache_key:
            saved = {"cache_key": cache_key, "values": compute()}
            self.save(name, saved)
        return dict(saved["values"])


def make_private_folder(folder: str | os.PathLike[str]) -> None:
    """Create a folder that only its owner can enter, or make an existing one so."""
    os.makedirs(folder, 0o700, exist_ok=True)
    mode = os.stat(folder).st_mode
    if mode & 0o077:
        os.chmod(folder, mode & 0o700)


def hash_to_name(text: str) -> str:
    """Hash any text to a short, safe file name. Importing hashlib would cost each hook 4 ms."""
    data = text.encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"

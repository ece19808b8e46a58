"""A folder of disposable files. Keeping them is best effort: everything works without."""

import json
import os
from collections.abc import Callable

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.system import append_to_file, is_same_path, real_path, replace_file


class State:
    """Each piece of state is a file, named from the folder."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def path(self, name: str) -> str:
        """Where a piece lives."""
        return os.path.join(self.folder, name)

    def prepare(self, name: str) -> str:
        """Like `path`, with its folder made and hidden from Git."""
        above, own = os.path.split(self.folder)
        if not is_same_path(real_path(self.path(name)), os.path.join(real_path(above), own, name)):
            # A commit can put a link here, and we would write wherever it leads.
            raise OSError(0, "it is a link", self.path(name))
        os.makedirs(os.path.dirname(self.path(name)), exist_ok=True)
        if not os.path.lexists(self.path(".gitignore")):
            with open(self.path(".gitignore"), "w") as file:
                file.write("*\n")
        return self.path(name)

    def read(self, name: str) -> str:
        """A saved text, or an empty one."""
        return read_or_empty(self.path(name))

    def write(self, name: str, text: str) -> bool:
        """Replace a text at once. False if that is not allowed."""
        try:
            draft = f"{self.prepare(name)}.{os.getpid()}.tmp"
            with open(draft, "w", encoding="utf-8") as file:
                file.write(text)
            replace_file(draft, self.path(name))
        except OSError:
            return False
        return True

    def append(self, name: str, text: str) -> bool:
        """Add to the end of a text, which needs no lock. False if that is not allowed."""
        try:
            append_to_file(self.prepare(name), text)
        except OSError:
            return False
        return True

    def delete(self, name: str) -> bool:
        """Remove a piece. False if it is gone already, or that is not allowed."""
        try:
            os.unlink(self.path(name))
        except OSError:
            return False
        return True

    def load(self, name: str) -> Json:
        """A saved object, or an empty one."""
        try:
            return dict(json.loads(self.read(name)))
        except (ValueError, TypeError):
            return {}

    def save(self, name: str, value: Json) -> bool:
        """Replace an object at once. False if that is not allowed."""
        return self.write(name, json.dumps(value))

    def remember(self, name: str, source: str, compute: Callable[[], Json]) -> Json:
        """The result of slow work, which is done again only when its source is another."""
        saved = self.load(name)
        if saved.get("source") != source:
            saved = {"source": source, "values": compute()}
            self.save(name, saved)
        return dict(saved["values"])


def name_for(text: str) -> str:
    """A short, safe file name that stands for any text: its remainder by a large prime."""
    return format(int.from_bytes(text.encode(errors="replace")) % (2**89 - 21), "x")

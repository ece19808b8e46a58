"""The lock, and the one way in which files under references/ are replaced."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from team_pitfalls.base.disk import stamp
from team_pitfalls.base.files import has_text
from team_pitfalls.base.names import SETTINGS, TEAM_RECORD
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.system import hold_lock
from team_pitfalls.git.head import HeadMove
from team_pitfalls.knowledge.layers.finding import refuse_symlink
from team_pitfalls.knowledge.layers.listing import list_all_lesson_files
from team_pitfalls.knowledge.writer.transaction import recover_transaction, run_transaction
from team_pitfalls.lessons.layout import is_index

WAIT_SECONDS = 120
OVERTAKEN = "overtaken"  # the code of the refusal for a file that changed after it was read


class Saver:
    """Replaces a knowledge base's files, unless they have changed since it was created."""

    def __init__(self, kb: Path) -> None:
        self._kb = kb
        paths = SETTINGS, TEAM_RECORD, *list_all_lesson_files(kb)
        self._stamps = {path: stamp(f"{kb}/{path}") for path in paths}

    def save(self, files: Mapping[str, str | None], head: HeadMove | None = None) -> list[str]:
        """Write each text, or delete the file for None, atomically. Return the changed paths."""
        for path in files:
            refuse_symlink(self._kb, path)
        changed = {
            path: text for path, text in files.items() if not has_text(self._kb / path, text)
        }
        for path in changed:
            # A text editor does not take our lock, so it may have saved the file meanwhile.
            if not is_index(path) and stamp(self._kb / path) != self._stamps.get(path, ""):
                message = f"{path} was edited while this ran, so nothing was written. Try again."
                raise Refusal(OVERTAKEN, message)
        if changed or head:
            run_transaction(self._kb, changed, head)
        self._stamps |= {path: stamp(self._kb / path) for path in changed}
        return list(changed)


@contextmanager
def locked(kb: Path, seconds: float = WAIT_SECONDS) -> Iterator[Saver]:
    """Hold the knowledge base. The lock is on its folder, since a lock file could be deleted."""
    with hold_lock(kb, seconds) as is_held:
        if not is_held:
            message = f"Another write has held {kb} for {seconds} seconds. Try again when it ends."
            raise Refusal("busy", message)
        recover_transaction(kb)
        yield Saver(kb)


def settle(kb: Path) -> None:
    """Wait for or recover an unfinished write before reading.

    If that is refused, for instance because the reader may not write, the reader goes on anyway.
    """
    with suppress(Refusal), locked(kb, seconds=2):
        pass

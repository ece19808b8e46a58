"""The lock, and the one way in which files under references/ are replaced."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from team_pitfalls.base import state
from team_pitfalls.base.files import replace_files, unwritable
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.lessons.layout import folder_of, layer_of
from team_pitfalls.store.finding import read_or_empty

WAIT_SECONDS = 120
_UNDER_WAY = "writing.json"


@contextmanager
def locked(kb: Path) -> Iterator[None]:
    """Hold the knowledge base. The system frees the lock when its holder is killed."""
    try:
        lock = FileLock(state.prepare(str(kb), "lock"), timeout=WAIT_SECONDS)
        lock.acquire(poll_interval=0.01)
    except Timeout:
        said = f"Another write has held {kb} for {WAIT_SECONDS} seconds. Try again when it ends."
        raise Refusal("busy", said) from None
    except OSError as error:
        raise unwritable(kb, error.strerror) from None
    try:
        yield
    finally:
        lock.release()


def interrupted(kb: Path) -> set[str | None]:
    """The layers whose index a killed write may have left stale."""
    return {name or None for name in state.load(str(kb), _UNDER_WAY)}


def store(kb: Path, files: Mapping[str, str | None]) -> list[str]:
    """Write each text, or delete for None, under the lock. Gives the paths that changed."""
    changed = {path: text for path, text in files.items() if not _holds(kb / path, text)}
    layers = {layer_of(path) for path in changed if "/" in path}
    marker = dict.fromkeys(name or "" for name in layers | interrupted(kb))
    state.save(str(kb), _UNDER_WAY, json.dumps(marker))
    drafts = Path(state.prepare(str(kb), "drafts/0")).parent
    replace_files({kb / path: text for path, text in changed.items()}, drafts)
    Path(state.path(str(kb), _UNDER_WAY)).unlink(missing_ok=True)
    for repo in filter(None, layers):
        with suppress(OSError):
            (kb / folder_of(repo)).rmdir()
    return list(changed)


def _holds(file: Path, text: str | None) -> bool:
    if text is None or not file.is_file():
        return text is None and not file.exists()
    return file.stat().st_size == len(text.encode()) and read_or_empty(str(file)) == text

"""The lock, and the one way in which files under references/ are replaced."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from team_pitfalls.base.files import holds, replace_files, unwritable
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.lessons.layout import folder_of, layer_of
from team_pitfalls.lessons.lesson import Repo
from team_pitfalls.store.finding import state_of

WAIT_SECONDS = 120
_UNDER_WAY = "writing.json"


@contextmanager
def locked(kb: Path) -> Iterator[None]:
    """Hold the knowledge base. The system frees the lock when its holder is killed."""
    try:
        lock = FileLock(state_of(kb).prepare("lock"), timeout=WAIT_SECONDS)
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


def interrupted(kb: Path) -> set[Repo]:
    """The layers whose index a killed write may have left stale."""
    return {name or None for name in state_of(kb).load(_UNDER_WAY)}


def store(kb: Path, files: Mapping[str, str | None]) -> list[str]:
    """Write each text, or delete for None, under the lock. Gives the paths that changed."""
    state = state_of(kb)
    changed = {path: text for path, text in files.items() if not holds(kb / path, text)}
    layers = {layer_of(path) for path in changed if "/" in path}

    state.save(_UNDER_WAY, dict.fromkeys(repo or "" for repo in layers | interrupted(kb)))
    drafts = Path(state.prepare("drafts/0")).parent
    replace_files({kb / path: text for path, text in changed.items()}, drafts)
    Path(state.path(_UNDER_WAY)).unlink(missing_ok=True)

    for repo in filter(None, layers):
        with suppress(OSError):  # it is not empty
            (kb / folder_of(repo)).rmdir()
    return list(changed)

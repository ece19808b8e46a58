"""The disposable state in `.pitfalls/`. Keeping it is best effort: reads work without it."""

import json
import os
import time

from team_pitfalls.store.finding import read_or_empty

JOURNAL_BYTES = 200_000


def path(kb: str, name: str) -> str:
    """Where a piece of state lives."""
    return os.path.join(kb, ".pitfalls", name)


def prepare(kb: str, name: str) -> str:
    """Like `path`, with its folder made and hidden from Git."""
    os.makedirs(os.path.dirname(path(kb, name)), exist_ok=True)
    if not os.path.exists(ignore := path(kb, ".gitignore")):
        with open(ignore, "w") as file:
            file.write("*\n")
    return path(kb, name)


def load(kb: str, name: str) -> dict[str, object]:
    """A saved object, or an empty one."""
    try:
        return dict(json.loads(read_or_empty(path(kb, name))))
    except (ValueError, TypeError):
        return {}


def save(kb: str, name: str, text: str, append: bool = False) -> bool:
    """Replace a piece of state at once, or add to its end. False if that is not allowed."""
    try:
        target = prepare(kb, name)
        draft = target if append else f"{target}.{os.getpid()}.tmp"
        with open(draft, "a" if append else "w", encoding="utf-8") as file:
            file.write(text)
        if not append:
            os.replace(draft, target)
    except OSError:
        return False
    return True


def name_for(text: str) -> str:
    """A short, safe file name that stands for any text."""
    return format(int.from_bytes(text.encode(errors="replace")) % (2**89 - 21), "x")


def note(kb: str, kind: str, keys: list[str]) -> None:
    """Add to the journal of what happened on this machine, whose older half is dropped."""
    lines = "".join(f"{time.time():.0f} {kind} {key}\n" for key in keys)
    if lines and save(kb, "journal", lines, append=True):
        journal = path(kb, "journal")
        if os.path.getsize(journal) > JOURNAL_BYTES:
            kept = read_or_empty(journal).splitlines(keepends=True)
            save(kb, "journal", "".join(kept[len(kept) // 2 :]))


def noted(kb: str, kind: str, seconds: float) -> list[str]:
    """The keys that the journal has under `kind` from the last `seconds`."""
    rows = (line.split(" ") for line in read_or_empty(path(kb, "journal")).splitlines())
    since = time.time() - seconds
    return [r[2] for r in rows if r[1:-1] == [kind] and r[0].isdigit() and int(r[0]) >= since]

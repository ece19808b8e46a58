"""Changes to the machine as values, so that all are planned before any is made."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.files import replace_files, unwritable
from team_pitfalls.git.facts import own_setting
from team_pitfalls.git.folders import config_file
from team_pitfalls.git.run import git


class Step(NamedTuple):
    """`what` is done to `path`, in words that follow "would"."""

    path: Path
    what: str
    do: Callable[[], object]


def take(steps: Iterable[Step]) -> None:
    """Make the changes, in order."""
    for step in steps:
        try:
            step.do()
        except OSError as error:
            raise unwritable(step.path, error) from None


def write(path: Path, what: str, text: str) -> Iterator[Step]:
    """A step, unless the file has that text already, and can be run if it is a script."""
    cannot_run = text.startswith("#!") and not os.access(path, os.X_OK)
    if read_or_empty(path) != text or cannot_run:
        yield Step(path, what, lambda: replace_files({path: text}))


def link(path: Path, what: str, target: str) -> Step:
    def make_link() -> None:
        path.unlink(missing_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)

    return Step(path, what, make_link)


def move(path: Path, what: str, source: Path) -> Step:
    return Step(path, what, lambda: source.replace(path))


def delete(path: Path, what: str) -> Step:
    return Step(path, what, lambda: path.unlink(missing_ok=True))


def configure(root: Path, name: str, value: str | None) -> Iterator[Step]:
    """A step that sets or unsets a value in a repository's own config, unless it is so already."""
    if own_setting(root, name) == value:
        return
    config = Path(config_file(root))
    if value is None:
        yield Step(config, f"unset {name}", lambda: git(root, "config", "--unset-all", name))
    else:
        yield Step(config, f"set {name}", lambda: git(root, "config", name, value))

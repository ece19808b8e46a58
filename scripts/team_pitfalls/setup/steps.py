"""One change to the machine, as a value, so that all are planned before any is made."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.files import replace_files, unwritable


class Step(NamedTuple):
    """Writes `text`, makes a `link`, or takes the file at `source`. With none, deletes."""

    path: Path
    what: str
    text: str | None = None
    link: str | None = None
    source: Path | None = None

    @property
    def is_done(self) -> bool:
        """Whether the file has its text already."""
        return self.text is not None and read_or_empty(self.path) == self.text


def take(steps: Iterable[Step]) -> None:
    """Make the changes, in order."""
    for step in steps:
        try:
            _take(step)
        except OSError as error:
            raise unwritable(step.path, error.strerror) from None


def _take(step: Step) -> None:
    if step.text is not None:
        replace_files({step.path: step.text})
        if step.text.startswith("#!"):
            step.path.chmod(0o755)
    elif step.source:
        os.replace(step.source, step.path)
    else:
        step.path.unlink(missing_ok=True)
        if step.link:
            step.path.parent.mkdir(parents=True, exist_ok=True)
            step.path.symlink_to(step.link)

"""One change to the machine, as a value, so that all are planned before any is made."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.files import replace_files, unwritable


class Step(NamedTuple):
    """Writes `text`, makes a `link`, or takes the file at `source`. With none, deletes."""

    path: Path
    what: str
    text: str | None = None
    link: str | None = None
    source: Path | None = None


def take(steps: Sequence[Step]) -> None:
    """Make the changes, in order."""
    for path, _, text, link, source in steps:
        try:
            if text is not None:
                replace_files({path: text})
                if text.startswith("#!"):
                    path.chmod(0o755)
            elif source:
                os.replace(source, path)
            else:
                path.unlink(missing_ok=True)
                if link:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.symlink_to(link)
        except OSError as error:
            raise unwritable(path, error.strerror) from None

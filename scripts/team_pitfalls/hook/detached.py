"""Starting one of our commands from a hook, to go on after the hook has answered."""

import sys
from collections.abc import Sequence

from team_pitfalls.base.system import apart


def start_detached(arguments: Sequence[str], cwd: str) -> None:
    """Start `pitfalls ARGUMENTS`, and do not wait for it."""
    import subprocess  # most hooks that import this module start nothing

    nowhere = subprocess.DEVNULL  # a client waits for as long as anything holds the hook's streams
    subprocess.Popen(
        [sys.executable, "-P", "-m", "team_pitfalls", *arguments],
        cwd=cwd,
        stdin=nowhere,
        stdout=nowhere,
        stderr=nowhere,
        **apart(),
    )

"""Starting one of our commands from a hook, to go on after the hook has answered."""

import sys
from collections.abc import Sequence

from team_pitfalls.base.system import get_detached_process_options


def start_detached(arguments: Sequence[str], cwd: str) -> None:
    """Start `pitfalls ARGUMENTS`, and do not wait for it."""
    import subprocess  # Most hooks that import this module start nothing.

    # The streams are not inherited, because a client waits as long as any process holds them open.
    subprocess.Popen(
        [sys.executable, "-P", "-m", "team_pitfalls", *arguments],
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        **get_detached_process_options(),
    )

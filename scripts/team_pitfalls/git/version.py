"""The oldest Git that works. An older one rejects our options, which would look like no result."""

import os
import re
import subprocess

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.git.run import environment

MINIMUM_VERSION = 2, 30


def require_recent_git() -> None:
    output = subprocess.run(["git", "--version"], env=environment(), capture_output=True).stdout
    version = re.search(r"(\d+)\.(\d+)", os.fsdecode(output))
    if version and (int(version[1]), int(version[2])) < MINIMUM_VERSION:
        needed = ".".join(map(str, MINIMUM_VERSION))
        raise Refusal(
            "git", f"This needs Git {needed} or newer, and found {version[0]}. Upgrade Git."
        )

"""The least version of Git. An older one refuses our options, which would read as "no answer"."""

import os
import re
import subprocess

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.git.run import environment

LEAST = 2, 30


def require_recent_git() -> None:
    printed = subprocess.run(["git", "--version"], env=environment(), capture_output=True).stdout
    found = re.search(r"(\d+)\.(\d+)", os.fsdecode(printed))
    if found and (int(found[1]), int(found[2])) < LEAST:
        needed = ".".join(map(str, LEAST))
        raise Refusal(
            "git", f"This needs Git {needed} or newer, and found {found[0]}. Upgrade Git."
        )

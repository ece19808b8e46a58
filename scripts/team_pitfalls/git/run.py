"""Asking Git about a project's files. GitPython would take longer to import than a hook has."""

import os
import subprocess
from pathlib import Path

from team_pitfalls.base.refusal import Refusal


def git(root: Path, *args: str, stdin: bytes = b"") -> bytes:
    """The output of a Git command that changes nothing."""
    command = ["git", "--no-optional-locks", "--literal-pathspecs", "-c", "core.quotePath=false"]
    done = subprocess.run([*command, *args], cwd=root, input=stdin, capture_output=True)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise Refusal("git", f"git {args[0]} failed: {said}")
    return done.stdout


def git_paths(root: Path, *args: str) -> list[str]:
    """The file names that a Git command prints with `-z`."""
    return list(filter(None, os.fsdecode(git(root, args[0], "-z", *args[1:])).split("\0")))

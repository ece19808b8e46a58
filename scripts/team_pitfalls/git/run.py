"""Starting Git. Every question and order of ours goes through here, in one clean environment.

GitPython reads objects for us (objects.py). It does not start the other commands, because
importing it takes longer than a whole hook may.
"""

import os
import subprocess
import sys
from collections.abc import Mapping
from functools import cache

from team_pitfalls.base.names import RUNS_ALONE
from team_pitfalls.base.refusal import NO_SPACE, Refusal
from team_pitfalls.base.system import apart

TYPE_CHECKING = False  # a hook that looks at the files has no time to import pathlib
if TYPE_CHECKING:
    from pathlib import Path

    Folder = str | Path
else:
    Folder = str

NETWORK_SECONDS = 120
# Git sets these for its hooks and aliases. They name one repository, and we work in several.
_NAMES_A_REPOSITORY = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_GRAFT_FILE",
    "GIT_SHALLOW_FILE",
    "GIT_PREFIX",
    "GIT_NAMESPACE",
    "GIT_QUARANTINE_PATH",
    "GIT_CONFIG",
    "GIT_REFLOG_ACTION",
)
_CHANGES_THE_ANSWER = (
    "GIT_DIFF_OPTS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
)
_GIT = "git", "--no-optional-locks", "--no-replace-objects", "-c", "core.quotePath=false"
# With no terminal, a prompt must fail. GIT_ASKPASS stays: editors and CI hand over stored
# credentials with it.
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}

_NO_PROGRAMS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "log.showSignature": "false",
    "diff.ignoreSubmodules": "dirty",  # a submodule has a config of its own
}


class GitFailed(Refusal):
    """Git exited with an error. `said` is its reason."""

    def __init__(self, verb: str, said: str) -> None:
        self.said = said
        self.is_out_of_space = "No space left" in said or "Disk quota exceeded" in said
        way_out = f"\n{NO_SPACE}" if self.is_out_of_space else ""
        super().__init__("git", f"git {verb} failed: {said}{way_out}")


def environment() -> dict[str, str]:
    """The user's environment, less what would send Git to another place than we name."""
    dropped = _NAMES_A_REPOSITORY + _CHANGES_THE_ANSWER
    return {name: value for name, value in os.environ.items() if name not in dropped}


@cache
def without_programs(folder: Folder) -> dict[str, str]:
    """The variables that keep Git from starting what a repository's config names."""
    ask = [*_GIT, "config", "-z", "--name-only", "--get-regexp", r"^filter\."]
    listed = subprocess.run(ask, cwd=folder, env=environment(), capture_output=True).stdout
    settings = dict(_NO_PROGRAMS)
    for name in filter(None, os.fsdecode(listed).split("\0")):
        settings[name] = "false" if name.endswith(".required") else ""
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    env = {"GIT_CONFIG_COUNT": str(first + len(settings)), "GIT_NO_LAZY_FETCH": "1"}
    for number, (name, value) in enumerate(settings.items(), first):
        env |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
    return env | {"GIT_ALLOW_PROTOCOL": "none"}


def git(
    folder: Folder, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> bytes:
    """The output of a command that must succeed."""
    alone = without_programs(folder) if os.environ.get(RUNS_ALONE) else {}
    done = subprocess.run(
        [*_GIT, *args],
        cwd=folder,
        env={**environment(), "GIT_LITERAL_PATHSPECS": "1", **alone, **(env or {})},
        input=stdin,
        capture_output=True,
    )
    if done.returncode:
        raise GitFailed(args[0], done.stderr.decode(errors="replace").strip())
    return done.stdout


def git_text(
    folder: Folder, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> str:
    """The same as text, without the last line end."""
    return os.fsdecode(git(folder, *args, stdin=stdin, env=env)).removesuffix("\n")


def git_answer(folder: Folder, *args: str, stdin: bytes = b"") -> str | None:
    """The answer to a question that may have none."""
    try:
        return git_text(folder, *args, stdin=stdin)
    except GitFailed:
        return None


def git_paths(
    folder: Folder, verb: str, *args: str, env: Mapping[str, str] | None = None
) -> list[str]:
    """The file names, or rows that end in one, that a command prints with `-z`."""
    printed = os.fsdecode(git(folder, verb, "-z", *args, env=env))
    return [path for path in printed.split("\0") if path]


def git_over_network(folder: Folder, *args: str) -> None:
    """Run a command that may ask for a password, if there is a person to give one."""
    if os.isatty(0) and sys.stderr.isatty():
        git(folder, *args)
        return
    env = environment() | _NO_PROMPTS
    if "SSH_ASKPASS_REQUIRE" not in env:  # desktops set this one to a dialogue, unasked
        env |= {"SSH_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never"}
    try:
        done = subprocess.run(
            [*_GIT, *args],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=NETWORK_SECONDS,
            **apart(),  # so that ssh has no terminal to open
        )
    except subprocess.TimeoutExpired:
        raise GitFailed(args[0], f"no answer in {NETWORK_SECONDS} seconds") from None
    if done.returncode:
        raise GitFailed(args[0], done.stderr.decode(errors="replace").strip())

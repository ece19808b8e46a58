"""Starting Git, in one clean environment.

Importing GitPython takes longer than a whole hook, so only team/ uses it, where nobody waits.
"""

import os
import re
import subprocess
import sys
from collections.abc import Mapping
from functools import cache

from team_pitfalls.base.refusal import NO_SPACE, Refusal
from team_pitfalls.base.system import get_detached_process_options

TYPE_CHECKING = False  # a hook that looks at the files has no time to import pathlib
if TYPE_CHECKING:
    from pathlib import Path

    Folder = str | Path
else:
    Folder = str

MINIMUM_VERSION = 2, 30
NETWORK_SECONDS = 120
# Git sets these for its hooks and aliases. They name one repository, and we work in several.
_REPOSITORY_VARIABLES = (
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
_OUTPUT_CHANGING_VARIABLES = (
    "GIT_DIFF_OPTS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
)
_GIT = "git", "--no-optional-locks", "--no-replace-objects", "-c", "core.quotePath=false"
# With no terminal, a prompt must fail. GIT_ASKPASS stays: editors and CI hand over stored
# credentials with it.
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}

_NO_PROGRAMS_CONFIG = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "log.showSignature": "false",
    "diff.ignoreSubmodules": "dirty",  # a submodule has a config of its own
}

_programs_are_forbidden = False


class GitFailed(Refusal):
    """Git exited with an error. `stderr` is its message."""

    def __init__(self, verb: str, stderr: str) -> None:
        self.stderr = stderr
        self.is_out_of_space = "No space left" in stderr or "Disk quota exceeded" in stderr
        hint = f"\n{NO_SPACE}" if self.is_out_of_space else ""
        super().__init__("git", f"git {verb} failed: {stderr}{hint}")


def environment() -> dict[str, str]:
    """The user's environment, without variables that redirect Git or change its output."""
    dropped = _REPOSITORY_VARIABLES + _OUTPUT_CHANGING_VARIABLES
    return {name: value for name, value in os.environ.items() if name not in dropped}


def forbid_programs() -> None:
    """For the rest of this process, keep Git from starting any program that its config names."""
    global _programs_are_forbidden
    _programs_are_forbidden = True


@cache
def build_no_programs_env(folder: Folder) -> dict[str, str]:
    """The environment variables that keep Git from starting programs that its config names."""
    command = [*_GIT, "config", "-z", "--name-only", "--get-regexp", r"^filter\."]
    process = subprocess.run(command, cwd=folder, env=environment(), capture_output=True)
    filter_names = os.fsdecode(process.stdout).split("\0")
    settings = dict(_NO_PROGRAMS_CONFIG)
    for name in filter(None, filter_names):
        settings[name] = "false" if name.endswith(".required") else ""
    # Our settings are numbered after any that the environment already passes to Git.
    first_number = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    env = {"GIT_CONFIG_COUNT": str(first_number + len(settings)), "GIT_NO_LAZY_FETCH": "1"}
    for number, (name, value) in enumerate(settings.items(), first_number):
        env[f"GIT_CONFIG_KEY_{number}"] = name
        env[f"GIT_CONFIG_VALUE_{number}"] = value
    env["GIT_ALLOW_PROTOCOL"] = "none"
    return env


def git(
    folder: Folder, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> bytes:
    """The output of a command that must succeed."""
    process = subprocess.run(
        [*_GIT, *args],
        cwd=folder,
        env={**_build_env(folder), **(env or {})},
        input=stdin,
        capture_output=True,
    )
    if process.returncode:
        raise GitFailed(args[0], process.stderr.decode(errors="replace").strip())
    return process.stdout


def start_git(folder: Folder, *args: str) -> "subprocess.Popen[bytes]":
    """Start a command that answers requests on its standard input until that is closed."""
    return subprocess.Popen(
        [*_GIT, *args],
        cwd=folder,
        env=_build_env(folder),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def _build_env(folder: Folder) -> dict[str, str]:
    restrictions = build_no_programs_env(folder) if _programs_are_forbidden else {}
    return {**environment(), "GIT_LITERAL_PATHSPECS": "1", **restrictions}


def git_text(
    folder: Folder, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> str:
    """The output of a command that must succeed, as text without the last line end."""
    return os.fsdecode(git(folder, *args, stdin=stdin, env=env)).removesuffix("\n")


def try_git(folder: Folder, *args: str, stdin: bytes = b"") -> str | None:
    """The output of a command as text, or None if the command fails."""
    try:
        return git_text(folder, *args, stdin=stdin)
    except GitFailed:
        return None


def git_paths(
    folder: Folder, verb: str, *args: str, env: Mapping[str, str] | None = None
) -> list[str]:
    """The file names, or rows that end in one, that a command prints with `-z`."""
    output = os.fsdecode(git(folder, verb, "-z", *args, env=env))
    return [path for path in output.split("\0") if path]


def git_over_network(folder: Folder, *args: str) -> None:
    """Run a command that may ask for a password, if there is a person to give one."""
    if os.isatty(0) and sys.stderr.isatty():
        git(folder, *args)
        return
    env = environment() | _NO_PROMPTS
    if "SSH_ASKPASS_REQUIRE" not in env:  # desktops set SSH_ASKPASS to a dialogue by default
        env |= {"SSH_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never"}
    try:
        process = subprocess.run(
            [*_GIT, *args],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=NETWORK_SECONDS,
            **get_detached_process_options(),  # so that ssh has no terminal to open
        )
    except subprocess.TimeoutExpired:
        raise GitFailed(args[0], f"no answer in {NETWORK_SECONDS} seconds") from None
    if process.returncode:
        raise GitFailed(args[0], process.stderr.decode(errors="replace").strip())


def require_recent_git() -> None:
    """An older Git rejects our options, which would look like no result."""
    output = subprocess.run(["git", "--version"], env=environment(), capture_output=True).stdout
    version = re.search(r"(\d+)\.(\d+)", os.fsdecode(output))
    if version and (int(version[1]), int(version[2])) < MINIMUM_VERSION:
        needed = ".".join(map(str, MINIMUM_VERSION))
        raise Refusal(
            "git", f"This needs Git {needed} or newer, and found {version[0]}. Upgrade Git."
        )

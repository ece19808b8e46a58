"""A scratch knowledge base and project, in which `doctor` tries things."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from team_pitfalls.agents.clients.parts.config import INSTALL_SECONDS, TIMEOUT_SECONDS
from team_pitfalls.base.installation import get_own_argv
from team_pitfalls.base.names import PROJECT_LAUNCHER, REFERENCES, SETTINGS, TRIAL_ENV
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.system import HOOKS_RUN_IN_SH
from team_pitfalls.base.text import shorten
from team_pitfalls.git.run import git
from team_pitfalls.state.places import PROJECT, classify_kb


class Trial:
    """A copy of a knowledge base, and an empty project that uses it."""

    def __init__(self, real_kb: Path, scratch: Path) -> None:
        self.kb = scratch / "kb"
        ignore_links = _list_symlinks if classify_kb(real_kb) == PROJECT else None
        self.project = scratch / "pitfalls-doctor"
        self._env = {}
        for name, value in os.environ.items():
            if not name.startswith(("PITFALLS_", "GIT_")):
                self._env[name] = value
        # The user's personal lessons and conversations stay out of the trial.
        self._env |= dict.fromkeys(["XDG_DATA_HOME", "XDG_STATE_HOME"], str(scratch))
        self._env |= {"PITFALLS_KB": str(self.kb), TRIAL_ENV: "1"}

        # The copy can be written to, even where the real one cannot.
        shutil.copytree(
            real_kb / REFERENCES,
            self.kb / REFERENCES,
            ignore=ignore_links,
            copy_function=shutil.copyfile,
        )
        for folder, _, _ in os.walk(self.kb):
            os.chmod(folder, 0o755)
        for name in "SKILL.md", SETTINGS:
            if (real_kb / name).exists():
                shutil.copyfile(real_kb / name, self.kb / name)
        self.project.mkdir()
        git(self.project, "init", "--quiet")
        self._env.pop("CLAUDE_PROJECT_DIR", None)

    def run_pitfalls(self, *args: str) -> str:
        """Run `pitfalls` with these arguments, require that it succeeds, and return its output."""
        process = self.run([*get_own_argv(), *args])
        stderr = shorten(process.stderr, 300)
        require(process.returncode == 0, f"pitfalls {args[0]} failed: {stderr}")
        return process.stdout

    def run(
        self, command: str | list[str], stdin: str = "", cwd: Path | None = None
    ) -> subprocess.CompletedProcess[str]:
        """Run a shell line, or a program with its arguments. By default it runs in the project."""
        line = command if isinstance(command, str) else shlex.join(command)
        # The launcher may have to install the tool first.
        timeout = INSTALL_SECONDS if PROJECT_LAUNCHER in line else 3 * TIMEOUT_SECONDS
        if PROJECT_LAUNCHER in line and not HOOKS_RUN_IN_SH:
            command = shlex.split(line)  # Python's shell there is cmd, which lacks single quotes.
        try:
            return subprocess.run(
                command,
                shell=isinstance(command, str),
                cwd=cwd or self.project,
                env=self._env,
                input=stdin,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=timeout,
            )
        except subprocess.TimeoutExpired:
            raise Refusal("doctor", f"this gave no answer in time: {shorten(line, 100)}") from None


def require(condition: object, message: str) -> None:
    """Fail the current test of `doctor` with `message`, unless `condition` is true."""
    if not condition:
        raise Refusal("doctor", message)


def _list_symlinks(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if os.path.islink(os.path.join(folder, name))]

"""This installation of the tool: the files that it ships, and how a shell starts it."""

import os
import shutil
import sys
import sysconfig
from importlib import resources
from pathlib import Path

from team_pitfalls.base.disk import PACKAGE
from team_pitfalls.base.system import quote_program


def checkout() -> Path | None:
    """Return the clone that the tool runs from, or None for an installed wheel."""
    root = Path(PACKAGE).resolve().parents[1]
    return root if (root / "scripts/team_pitfalls").is_dir() else None


def read_shipped_file(name: str) -> str:
    """Read SKILL.md, the launcher or a template. A wheel has them inside the package."""
    folder = checkout() or resources.files("team_pitfalls")
    return folder.joinpath(name).read_text(encoding="utf-8")


def get_own_argv() -> list[str]:
    """Return the argv that starts this installation, whatever is on the PATH."""
    script = shutil.which("pitfalls", path=sysconfig.get_path("scripts"))
    if script and os.path.isabs(script):  # Windows looks in the current folder first.
        return [os.path.join(os.path.dirname(script), "pitfalls")]
    return [sys.executable, "-P", "-m", "team_pitfalls"]


def own_command() -> str:
    """Return the shell command that starts this installation."""
    program, *arguments = get_own_argv()
    return " ".join([quote_program(program), *arguments])

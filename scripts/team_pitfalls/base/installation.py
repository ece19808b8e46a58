"""This installation of the tool: the files that it ships, and how a shell starts it."""

import shlex
import sys
import sysconfig
from importlib import resources
from pathlib import Path

from team_pitfalls.base.disk import PACKAGE


def checkout() -> Path | None:
    """The clone that the tool runs from. None for an installed wheel."""
    root = Path(PACKAGE).resolve().parents[1]
    return root if (root / "scripts/team_pitfalls").is_dir() else None


def shipped(name: str) -> str:
    """The text of SKILL.md, the launcher or a template. A wheel has them inside the package."""
    folder = checkout() or resources.files("team_pitfalls")
    return folder.joinpath(name).read_text(encoding="utf-8")


def own_command() -> str:
    """How a shell starts this very installation, whatever is on its PATH."""
    script = Path(sysconfig.get_path("scripts"), "pitfalls")
    if script.is_file():
        return shlex.quote(str(script))
    return shlex.join([sys.executable, "-P", "-m", "team_pitfalls"])

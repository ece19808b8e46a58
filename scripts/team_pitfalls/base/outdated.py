"""Recovering when a `git pull` of the tool's clone brings a dependency that is not installed.

The launcher would install it, but hooks and the link in ~/.local/bin start the installed script
directly.
"""

import os
import sys
from typing import NoReturn

from team_pitfalls.base.disk import PACKAGE
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.system import resolve_real_path

_ALREADY_TRIED_ENV = "PITFALLS_CAUGHT_UP"


def rerun_through_launcher(error: ModuleNotFoundError) -> NoReturn:
    """Run this command again through the launcher, which installs what is missing."""
    clone = os.path.dirname(os.path.dirname(PACKAGE))
    launcher = f"{clone}/scripts/pitfalls"
    runs_in_clones_venv = resolve_real_path(sys.prefix) == resolve_real_path(f"{clone}/.venv")
    # A hook has no time to install anything.
    is_hook = sys.argv[1:2] == ["hook"]
    if runs_in_clones_venv and not is_hook and not os.environ.get(_ALREADY_TRIED_ENV):
        os.execvpe("sh", ["sh", launcher, *sys.argv[1:]], {**os.environ, _ALREADY_TRIED_ENV: "1"})
    way_out = f"Run {launcher} once" if runs_in_clones_venv else "Install team-pitfalls again"
    raise Refusal("outdated", f"The library {error.name} is missing. {way_out}.")

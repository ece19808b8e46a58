"""A clone of the tool that was pulled, and now needs a library that it was set up without.

Hooks and the link in ~/.local/bin start the installed script, and not the launcher that would
have noticed.
"""

import os
import sys
from typing import NoReturn

from team_pitfalls.base.disk import PACKAGE
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.system import real_path

_TRIED = "PITFALLS_CAUGHT_UP"


def catch_up(error: ModuleNotFoundError) -> NoReturn:
    """Run this command again through the launcher, which installs what is missing."""
    clone = os.path.dirname(os.path.dirname(PACKAGE))
    launcher = f"{clone}/scripts/pitfalls"
    is_its_environment = real_path(sys.prefix) == real_path(f"{clone}/.venv")
    # A hook has no time to install anything.
    if is_its_environment and sys.argv[1:2] != ["hook"] and not os.environ.get(_TRIED):
        os.execvpe("sh", ["sh", launcher, *sys.argv[1:]], {**os.environ, _TRIED: "1"})
    way_out = f"Run {launcher} once" if is_its_environment else "Install team-pitfalls again"
    raise Refusal("outdated", f"The library {error.name} is missing. {way_out}.")

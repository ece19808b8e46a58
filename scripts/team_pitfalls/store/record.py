"""What `install` has recorded for this user: where the team's lessons are, and their choices."""

import json
import os

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.state import State
from team_pitfalls.git.folders import common_folder, project_root

DEFAULT = "default"  # in the record, stands for every project that is not listed
CHOICES = "choices.json"

_RECORD = "knowledge-bases.json"


def config_folder() -> str:
    """Where the record lies."""
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.join(config, "team-pitfalls")


def record_file() -> str:
    """The file of knowledge bases: one for each project, and a default."""
    return os.path.join(config_folder(), _RECORD)


def recorded() -> dict[str, str]:
    """The recorded knowledge bases, by a project's common Git folder."""
    try:
        return dict(json.loads(read_or_empty(record_file()) or "{}"))
    except (ValueError, TypeError):
        way_out = "Delete it, then run: pitfalls install --kb DIR"
        raise Refusal("no-kb", f"{record_file()} is damaged. {way_out}") from None


def recorded_for(cwd: str) -> str | None:
    """The knowledge base that `install` recorded for a folder."""
    known = recorded()
    root = project_root(cwd)
    own = known.get(common_folder(root)) if root else None
    return own or known.get(DEFAULT)


def choices() -> dict[str, bool]:
    """Whether conversations set off a sync, and whether a check that fires counts as a sighting."""
    stored = State(config_folder()).load(CHOICES)
    # Release 0.2 stored `firings` as on, its default, when the user chose something else.
    firings = stored.get("firings") and stored.get("firings_chosen")
    return {"auto_sync": bool(stored.get("auto_sync")), "firings": bool(firings)}


def dump_choices(chosen: dict[str, bool]) -> str:
    """The file of choices, with some changed."""
    new = choices() | chosen
    return json.dumps(new | {"firings_chosen": new["firings"]}, indent=2) + "\n"

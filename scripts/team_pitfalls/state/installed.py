"""What `install` has recorded for this user: where the team's lessons are, and their choices."""

import json
import os

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.git.folders import common_folder
from team_pitfalls.state.folder import State
from team_pitfalls.state.places import get_config_folder

DEFAULT = "default"  # This entry of the record applies to every project that is not listed.
CHOICES = "choices.json"

_RECORD = "knowledge-bases.json"


def get_record_path() -> str:
    """Return the path of the file that names each project's knowledge base, and a default."""
    return os.path.join(get_config_folder(), _RECORD)


def load_recorded_kbs() -> dict[str, str]:
    """Load the recorded knowledge bases, by a project's common Git folder."""
    try:
        return dict(json.loads(read_or_empty(get_record_path()) or "{}"))
    except (ValueError, TypeError):
        way_out = "Delete it, then run: pitfalls install --kb DIR"
        raise Refusal("no-kb", f"{get_record_path()} is damaged. {way_out}") from None


def find_recorded_kb(project: str | os.PathLike[str] | None) -> str | None:
    """Return the knowledge base that `install` recorded for a project, or else the default one."""
    kbs = load_recorded_kbs()
    kb_for_project = kbs.get(common_folder(project)) if project else None
    return kb_for_project or kbs.get(DEFAULT)


def syncs_automatically() -> bool:
    """Whether the user has chosen that conversations start a sync."""
    return bool(State(get_config_folder()).load(CHOICES).get("auto_sync"))

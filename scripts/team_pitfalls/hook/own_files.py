"""The files of ours that an agent may not change, since that would get it round a constraint."""

import os
import re

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.names import IN_PROJECT, LAUNCHER, MARK, REFERENCES, REQUIREMENTS, SETTINGS
from team_pitfalls.base.system import is_same_path, is_within, plain_path, real_path
from team_pitfalls.clients.client import OUR_COMMAND
from team_pitfalls.clients.table import CLIENTS
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.git.folders import common_folder, git_folder
from team_pitfalls.store.finding import is_the_tools_checkout, state_of
from team_pitfalls.store.ledger import ledger_of
from team_pitfalls.store.record import config_folder
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.sessions import user_state

DIRECT_EDIT = (
    f"{MARK} Lessons are not edited by hand: the writer checks them and keeps the indexes. Use "
    "pitfalls add KEY 'rule', pitfalls update KEY --rule 'new words' or pitfalls retire KEY."
)
_USERS_OWN = (
    f"{MARK} Denied: {{}} holds settings or state of team-pitfalls, and only the user may change "
    "those. If you think that it is needed, say so."
)
_SWITCHES_OFF = r'"disableAllHooks"\s*:\s*true'


def why_denied(change: FileChange, scope: Scope, has_constraints: bool) -> str:
    """The denial for a change, if it is to one of our files."""
    typed = plain_path(os.path.join(scope.project or scope.cwd, plain_path(change.path)))
    if any(is_within(typed, f"{base.folder}/{REFERENCES}") for base in scope.bases):
        return DIRECT_EDIT
    if _starts_us(typed, scope):
        return _USERS_OWN.format(change.path)
    if not has_constraints:
        return ""
    ours = [config_folder(), user_state().folder]
    if scope.project:
        ours += [f"{find(scope.project)}/pitfalls" for find in (git_folder, common_folder)]
    for kb in (base.folder for base in scope.bases):
        ours += [f"{kb}/{SETTINGS}", state_of(kb).folder, ledger_of(kb).folder]
    file = real_path(typed)
    is_ours = any(is_within(file, real_path(each)) for each in ours)
    if is_ours or _unhooks(file, change, scope):
        return _USERS_OWN.format(change.path)
    return ""


def _starts_us(path: str, scope: Scope) -> bool:
    """Whether a file is a launcher or a pin. An agent may run any project's launcher unasked."""
    real = real_path(path)
    for name in LAUNCHER, REQUIREMENTS:
        if any(plain_path(spelling).endswith(f"/{IN_PROJECT}/{name}") for spelling in (path, real)):
            return True
        shared = (base.folder for base in scope.bases if not is_the_tools_checkout(base.folder))
        if any(is_same_path(real, f"{folder}/{name}") for folder in shared):
            return True
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return is_within(real, real_path(f"{cache}/team-pitfalls"))


def _unhooks(file: str, change: FileChange, scope: Scope) -> bool:
    """Whether a change to a client's settings takes our hooks out, or turns all hooks off."""

    folders = [
        client.folder(place) for client in CLIENTS.values() for place in (None, scope.project)
    ]
    if not any(is_within(file, real_path(folder)) for folder in folders):
        return False
    before, after = read_or_empty(file), change.text
    if re.search(_SWITCHES_OFF, after) and not re.search(_SWITCHES_OFF, before):
        return True
    return file.endswith((".json", ".js")) and _hooks_in(after) < _hooks_in(before)


def _hooks_in(settings: str) -> int:
    return len(re.findall(OUR_COMMAND, settings))

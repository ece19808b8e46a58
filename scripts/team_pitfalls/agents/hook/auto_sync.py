"""Starting a sync when a conversation begins, if the user has turned that on."""

import time

from team_pitfalls.base.system import start_detached
from team_pitfalls.git.folders import read_last_fetch_time
from team_pitfalls.knowledge.layers.naming import read_cached_remotes
from team_pitfalls.knowledge.layers.scope import Scope, find_project_at
from team_pitfalls.state.installed import syncs_automatically
from team_pitfalls.state.places import TEAM

PAUSE_SECONDS = 15 * 60


def sync_if_due(scope: Scope) -> None:
    """Start a sync in the background, unless the team's lessons were fetched recently."""
    team = scope.base(TEAM)
    if not team or not syncs_automatically():
        return
    # Inside a larger repository, a sync would put a commit on the user's branch.
    if find_project_at(team.folder) != team.folder:
        return
    if not read_cached_remotes(team.folder, scope.state):
        return
    if time.time() - (read_last_fetch_time(team.folder) or 0) <= PAUSE_SECONDS:
        return
    start_detached(["sync", "--unattended", "--kb", str(team.folder)], str(scope.cwd))

"""Lessons that hold on this machine only because a team's knowledge base is installed on it."""

import shlex

from team_pitfalls.base.text import format_count
from team_pitfalls.git.facts import read_remote_urls
from team_pitfalls.git.urls import without_credentials
from team_pitfalls.knowledge.layers.scope import find_project_at
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.state.installed import find_recorded_kb
from team_pitfalls.state.places import PROJECT, TEAM


def describe_what_clones_lack(view: View) -> str | None:
    """Say how many of the team's lessons a fresh clone would lack, and what brings them in."""
    scope = view.scope
    team = scope.base(TEAM)
    if not team or not scope.project or str(team.folder) != find_recorded_kb(scope.project):
        return None
    if team.folder.is_relative_to(scope.project):
        return None
    own_keys = {lesson.key for lesson in view.stored if lesson.stored_in == PROJECT}
    lacking = [lesson for lesson in view.in_force if lesson.stored_in == TEAM]
    lacking = [lesson for lesson in lacking if lesson.key not in own_keys]
    if not lacking:
        return None

    count = format_count(len(lacking), "lesson")
    fact = f"A fresh clone or CI would lack {count} that this machine has in {team.folder}."
    if scope.follows_installed_team and all(lesson.repo for lesson in lacking):
        return f"{fact} Record in this project: {', '.join(lesson.key for lesson in lacking[:10])}"
    if scope.follows_installed_team:
        return f"{fact} Once the team has merged them, run: pitfalls sync"
    if scope.follower or find_project_at(team.folder) != team.folder:
        return fact  # A project follows one team, which has a repository of its own.
    remotes = read_remote_urls(team.folder)
    url = remotes.get("origin") or next(iter(remotes.values()), str(team.folder))
    return f"{fact} Run: pitfalls init --team {shlex.quote(without_credentials(url))}"

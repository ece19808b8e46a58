"""The hooks are for every project, and many have no lessons. But a call may reach into one."""

import os

from team_pitfalls.clients.event import Event
from team_pitfalls.git.folders import project_root
from team_pitfalls.store.finding import PROJECT, project_kb

_MAX_WORDS = 100


def follow_into_a_project(event: Event) -> dict[str, str]:
    """The knowledge base of a project that a tool call names, if it names one.

    The event is changed to the same call, as if the agent stood in that project and left it first.
    """
    for path in _paths_named(event):
        full = os.path.join(event.cwd, os.path.expanduser(path))
        if "\0" not in full and (kb := project_kb(project_root(full))):
            quoted = event.cwd.replace("'", "'\\''")
            event.command = event.command and f"cd '{quoted}'\n{event.command}"
            event.cwd = os.path.dirname(kb)
            return {PROJECT: kb}
    return {}


def _paths_named(event: Event) -> list[str]:
    words = (event.command or "").split()[:_MAX_WORDS]
    return [
        *(path for path, _ in event.edits),
        *(given for _, given in event.tools),
        *(word.strip("'\";&|()") for word in words),
    ]

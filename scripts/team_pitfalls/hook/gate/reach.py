"""The hooks are for every project, and many have no lessons. But a call may reach into one."""

import os

from team_pitfalls.base.names import BASH
from team_pitfalls.base.system import plain_path
from team_pitfalls.clients.event import PROMPT, STOP, Event
from team_pitfalls.git.folders import project_root
from team_pitfalls.hook.gate.gate import paths_in_arguments
from team_pitfalls.store.finding import PROJECT, project_kb
from team_pitfalls.store.sessions import Session

_MAX_WORDS = 100


def follow_into_a_project(event: Event) -> dict[str, str]:
    """The knowledge base of a project that a tool call names, or that a stopping agent worked in.

    The event is changed to the same call, as if the agent stood in that project and left it first.
    """
    if event.kind == PROMPT:
        _begin_turn(event)
    for path in _paths_named(event):
        full = os.path.join(event.cwd, plain_path(os.path.expanduser(path)))
        if "\0" not in full and (kb := project_kb(project_root(full))):
            quoted = event.cwd.replace("'", "'\\''" if event.language == BASH else "''")
            event.command = event.command and f"cd '{quoted}'\n{event.command}"
            event.cwd = os.path.dirname(kb)
            return {PROJECT: kb}
    return {}


def _begin_turn(event: Event) -> None:
    """The turn may go on into a project, where the user's `allow KEY` must hold."""
    session = Session.of(event.session)
    if event.text and not event.agent and (session.has_a_past or "allow" in event.text.lower()):
        from team_pitfalls.hook.allowing import read_prompt

        words = read_prompt(event.text)
        session.start_turn(words.allowed, words.editable)


def _paths_named(event: Event) -> list[str]:
    if event.kind == STOP:
        return Session.of(event.session).projects
    paths = [path for path, _ in event.edits]
    for _, given in event.tools:
        paths += [given, *paths_in_arguments(given)]
    words = (event.command or "").split()[:_MAX_WORDS]
    return paths + [word.strip("'\";&|()") for word in words]

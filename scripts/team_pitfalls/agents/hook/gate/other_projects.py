"""Handling an event from a folder that has no knowledge base.

The hooks run in every project, and many have no lessons. But a tool call may still touch a project
that has some.
"""

import os

from team_pitfalls.agents.clients.event import PROMPT, STOP, Event
from team_pitfalls.agents.hook.gate.gate import find_paths_in_arguments
from team_pitfalls.base.names import BASH
from team_pitfalls.base.system import normalize_path
from team_pitfalls.git.folders import project_root
from team_pitfalls.knowledge.layers.finding import find_project_kb
from team_pitfalls.state.places import PROJECT
from team_pitfalls.state.sessions import Session

_MAX_WORDS = 100


def follow_into_a_project(event: Event) -> dict[str, str]:
    """Find the knowledge base of a project that a call names, or that a stopping agent worked in.

    If there is one, the event is rewritten as if it came from that project. Its command then starts
    with a `cd` to the original folder, so that it means the same.
    """
    if event.kind == PROMPT:
        _begin_turn(event)
    for path in _list_named_paths(event):
        full_path = os.path.join(event.cwd, normalize_path(os.path.expanduser(path)))
        if "\0" in full_path:
            continue
        kb = find_project_kb(project_root(full_path))
        if not kb:
            continue
        if event.command:
            escaped_quote = "'\\''" if event.language == BASH else "''"
            escaped_cwd = event.cwd.replace("'", escaped_quote)
            event.command = f"cd '{escaped_cwd}'\n{event.command}"
        event.cwd = os.path.dirname(kb)
        return {PROJECT: kb}
    return {}


def _begin_turn(event: Event) -> None:
    """Record the user's `allow KEY` lines, which must apply if the turn later enters a project."""
    session = Session.open(event.session)
    if not event.text or event.agent:
        return
    if session.has_earlier_activity or "allow" in event.text.lower():
        from team_pitfalls.agents.hook.allowing import read_prompt

        exceptions = read_prompt(event.text)
        session.start_turn(exceptions.allowed, exceptions.editable)


def _list_named_paths(event: Event) -> list[str]:
    if event.kind == STOP:
        return Session.open(event.session).projects
    paths = [path for path, _ in event.edits]
    for _, tool_input in event.tools:
        paths += [tool_input, *find_paths_in_arguments(tool_input)]
    words = (event.command or "").split()[:_MAX_WORDS]
    return paths + [word.strip("'\";&|()") for word in words]

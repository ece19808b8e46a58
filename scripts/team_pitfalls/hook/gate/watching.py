"""Seeing what a call really changes: a snapshot before it, and another look after it.

Only an MCP call or a line that may do work is watched, and only in a project with checks on files.
The hooks also note when each such call ran, from which the stop tells whether the turn did work.
"""

import os
import time
from collections.abc import Callable
from functools import partial

from team_pitfalls.base.names import BASH
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.state import name_for
from team_pitfalls.base.system import real_path, relative_path
from team_pitfalls.clients.event import Event
from team_pitfalls.git.folders import project_root
from team_pitfalls.hook.gate.call import Call
from team_pitfalls.hook.gate.gate import CueWords, matches_a_cue
from team_pitfalls.hook.gate.line import Line
from team_pitfalls.store.sessions import CALLS_FOLDER, user_state
from team_pitfalls.store.work import WorkLog, is_work

MAX_PROJECTS = 10


def begin_call(call: Call) -> str:
    """Get ready for a tool that will run. Gives a notice if a project cannot be watched."""
    notice = ""
    gates = dict(call.other_gates)
    if call.project and call.gate:
        gates[call.project] = call.gate
    # Under an exception, an edit is watched too, since just what it wrote stays allowed.
    if may_do_work(call.event) or call.session.allowed or "asked" in call.handed_over:
        for root, gate in gates.items():
            call.session.mark_place(root, call.kb)
            if cues := gate.cues.get("watched"):
                notice = _take_snapshot(call, root, cues) or notice
        call.session.start_call(_names(call.event)[-1])
    if call.handed_over:
        user_state().save(f"{CALLS_FOLDER}/{_names(call.event)[0]}", call.handed_over)
    return notice


def end_call(call: Call) -> None:
    """Take in a tool that has run: what its first hook left, and what has changed since."""
    call.session.end_call(_names(call.event)[-1])
    if call.event.calls_mcp and call.event.passed:
        call.session.mark_called([name for name, _ in call.event.tools])
    for path, _ in call.event.edits:
        note_changed_file(call, path)
    for name in _names(call.event):
        call.handed_over = user_state().load(f"{CALLS_FOLDER}/{name}")
        if call.handed_over and user_state().delete(f"{CALLS_FOLDER}/{name}"):
            break
    for root, snapshot in call.handed_over.get("snapshots", {}).items():
        from team_pitfalls.store.snapshots import look_again  # starts Git

        if project_root(root) != root:
            continue  # the call has removed this worktree
        if look := look_again(root, snapshot, _matcher(snapshot["cues"])):
            call.looks[root] = look


def find_changed_projects(call: Call) -> list[str]:
    """The projects that this turn has changed, by any program. The session takes note."""
    session = call.session
    calls, unreviewed_calls = session.call_times(), session.call_times(since_review=True)
    changed = dict.fromkeys(session.edited_projects)
    for root in session.projects[:MAX_PROJECTS] if calls else ():
        if (root in changed and session.edited) or project_root(root) != root:
            continue
        from team_pitfalls.store.snapshots import times_of_changes  # starts Git

        times = times_of_changes(root, since=min(start for start, _ in calls))
        if _is_any_during(times, calls):
            changed[root] = None
        if _is_any_during(times, unreviewed_calls):
            session.mark_edited(root)
    return [root for root in changed if project_root(root) == root]


def note_changed_file(call: Call, file: str) -> None:
    """Note that a call has changed a file, in whichever project holds it."""
    real = real_path(file)
    root = project_root(os.path.dirname(real))
    if root and is_work(path := relative_path(real, root)):
        call.session.mark_place(root, call.kb)
        call.session.mark_edited(root)
        WorkLog(call.session, root).note_changed([path])


def may_do_work(event: Event) -> bool:
    """Whether a call may change files in ways that its words do not show."""
    if not event.command:
        return event.calls_mcp
    return event.language != BASH or Line(event.command).may_do_work()


def _take_snapshot(call: Call, root: str, cues: list[CueWords]) -> str:
    from team_pitfalls.store.snapshots import take_snapshot  # starts Git

    try:
        snapshot = take_snapshot(root, _matcher(cues))
    except (Refusal, OSError) as error:
        notice = f"team-pitfalls cannot see what calls change in {root}: {error}"
        return notice if call.session.is_news(notice) else ""
    call.handed_over.setdefault("snapshots", {})[root] = snapshot | {"cues": cues}
    return ""


def _matcher(cues: list[CueWords]) -> Callable[[str], bool]:
    return partial(matches_a_cue, cues)


def _names(event: Event) -> list[str]:
    """What ties a call's two hooks together: its id, if it has one; then what it does."""
    files_and_tools = [name for name, _ in [*event.edits, *event.tools]]
    does = event.command or " ".join(files_and_tools)
    names = [event.call_id, does] if event.call_id else [does]
    return [name_for(f"{event.session} {name}") for name in names]


def _is_any_during(times: list[int], calls: list[tuple[int, int | None]]) -> bool:
    """Not every client says when a call has ended, so such a call lasts until now."""
    now = time.time_ns()
    return any(start <= moment <= (end or now) for start, end in calls for moment in times)

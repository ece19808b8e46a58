"""Finding what a tool call really changes, by comparing the project before and after it.

Only an MCP call or a line that may change files is watched, and only where files have checks.
The hooks also note when each such call ran, from which the stop tells whether the turn did work.
"""

import os
import time
from collections.abc import Callable
from functools import partial

from team_pitfalls.base.names import BASH
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.state import hash_to_name
from team_pitfalls.base.system import make_relative_path, resolve_real_path
from team_pitfalls.clients.event import Event
from team_pitfalls.git.folders import project_root
from team_pitfalls.hook.gate.call import Call
from team_pitfalls.hook.gate.gate import CueWords, matches_any_cue
from team_pitfalls.hook.gate.line import Line
from team_pitfalls.store.sessions import CALLS_FOLDER, get_user_state

MAX_PROJECTS = 10


def begin_call(call: Call) -> str:
    """Take snapshots before a tool runs. Return a notice if a project cannot be watched."""
    notice = ""
    gates = dict(call.other_gates)
    if call.project and call.gate:
        gates[call.project] = call.gate
    # While the user has made an exception, plain edits are watched too, because exactly what
    # they wrote stays allowed afterwards.
    if may_do_work(call.event) or call.session.allowed or "asked" in call.handover:
        for root, gate in gates.items():
            call.session.mark_place(root, call.kb)
            cues = gate.cues.get("watched")
            if cues:
                notice = _take_snapshot(call, root, cues) or notice
        call.session.start_call(_make_call_keys(call.event)[-1])
    if call.handover:
        get_user_state().save(f"{CALLS_FOLDER}/{_make_call_keys(call.event)[0]}", call.handover)
    return notice


def end_call(call: Call) -> None:
    """After a tool has run, load what the hook before it saved, and find what has changed."""
    call.session.end_call(_make_call_keys(call.event)[-1])
    if call.event.calls_mcp and call.event.passed:
        call.session.mark_called([name for name, _ in call.event.tools])
    for path, _ in call.event.edits:
        note_changed_file(call, path)
    for name in _make_call_keys(call.event):
        call.handover = get_user_state().load(f"{CALLS_FOLDER}/{name}")
        if call.handover and get_user_state().delete(f"{CALLS_FOLDER}/{name}"):
            break
    for root, snapshot in call.handover.get("snapshots", {}).items():
        from team_pitfalls.store.snapshots import retake_snapshot_if_changed  # This starts Git.

        if project_root(root) != root:
            continue  # The call has removed this worktree.
        look = retake_snapshot_if_changed(root, snapshot, _make_path_matcher(snapshot["cues"]))
        if look:
            call.looks[root] = look


def find_changed_projects(call: Call) -> list[str]:
    """List the projects that any program has changed in this turn, and note them in the session."""
    session = call.session
    call_times = session.list_call_times()
    unreviewed_call_times = session.list_call_times(since_review=True)
    changed_roots = dict.fromkeys(session.edited_projects)  # This dict is an ordered set.
    roots = session.projects[:MAX_PROJECTS] if call_times else []
    for root in roots:
        if root in changed_roots and session.edited:
            continue
        if project_root(root) != root:
            continue  # The project has been removed.
        from team_pitfalls.store.snapshots import list_change_times  # This starts Git.

        first_start = min(start for start, _ in call_times)
        change_times = list_change_times(root, since=first_start)
        if _is_any_during(change_times, call_times):
            changed_roots[root] = None
        if _is_any_during(change_times, unreviewed_call_times):
            session.mark_edited(root)
    return [root for root in changed_roots if project_root(root) == root]


def note_changed_file(call: Call, file: str) -> None:
    """Note that a call has changed a file, in whichever project holds it."""
    from team_pitfalls.store.work import WorkLog, is_work  # No hook before a tool needs it.

    real_file = resolve_real_path(file)
    root = project_root(os.path.dirname(real_file))
    if not root:
        return
    path = make_relative_path(real_file, root)
    if is_work(path):
        call.session.mark_place(root, call.kb)
        call.session.mark_edited(root)
        WorkLog(call.session, root).note_changed([path])


def may_do_work(event: Event) -> bool:
    """Whether a call may change files in ways that its input does not show."""
    if not event.command:
        return event.calls_mcp
    return event.language != BASH or Line(event.command).may_do_work()


def _take_snapshot(call: Call, root: str, cues: list[CueWords]) -> str:
    from team_pitfalls.store.snapshots import take_snapshot  # This starts Git.

    try:
        snapshot = take_snapshot(root, _make_path_matcher(cues))
    except (Refusal, OSError) as error:
        notice = f"team-pitfalls cannot see what calls change in {root}: {error}"
        return notice if call.session.mark_told_if_new(notice) else ""
    call.handover.setdefault("snapshots", {})[root] = snapshot | {"cues": cues}
    return ""


def _make_path_matcher(cues: list[CueWords]) -> Callable[[str], bool]:
    return partial(matches_any_cue, cues)


def _make_call_keys(event: Event) -> list[str]:
    """Make the keys that link the hooks before and after one tool call.

    The first is made from the call's id, if it has one. The last is made from what the call does.
    """
    files_and_tools = [name for name, _ in [*event.edits, *event.tools]]
    description = event.command or " ".join(files_and_tools)
    names = [event.call_id, description] if event.call_id else [description]
    return [hash_to_name(f"{event.session} {name}") for name in names]


def _is_any_during(moments: list[int], call_times: list[tuple[int, int | None]]) -> bool:
    """Whether any of the moments lies between the start and the end of a call."""
    now = time.time_ns()
    for start, end in call_times:
        # Not every client reports the end of a call, so a call without one lasts until now.
        if any(start <= moment <= (end or now) for moment in moments):
            return True
    return False

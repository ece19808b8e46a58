"""A project as a hook saw it, so that a later hook can tell what a call has changed.

This runs around most shell calls, so it imports as little as the gate does.
"""

import os
from collections.abc import Callable
from functools import cache

from team_pitfalls.base.disk import stamp_of_file, upwards
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.system import time_of_change
from team_pitfalls.git.reflog import files_committed_since
from team_pitfalls.git.status import list_stashes, read_status
from team_pitfalls.store.copies import Copies
from team_pitfalls.store.work import is_work

IsWatched = Callable[[str], bool]

_read_status_once = cache(read_status)  # no tool runs while one hook does


def take_snapshot(root: str, is_watched: IsWatched) -> Json:
    """HEAD, the stashes, and the stamp of each watched file that is dirty. Those are copied."""
    head, dirty = _read_status_once(root)
    stamps = _stamp_files(root, dirty, is_watched)
    Copies(root).keep(stamps)
    return {"head": head, "stamps": stamps, "stashes": list_stashes(root)}


def look_again(root: str, snapshot: Json, is_watched: IsWatched) -> Json | None:
    """The same as it is now, with no copies; or None if nothing has changed since a snapshot."""
    head, dirty = _read_status_once(root)
    stamps = _stamp_files(root, [*snapshot["stamps"], *dirty], is_watched)
    if head == snapshot["head"] and stamps == snapshot["stamps"]:
        return None
    return {"head": head, "stamps": stamps, "stashes": list_stashes(root)}


def times_of_changes(root: str, since: int) -> list[int]:
    """When each file last changed, in ns, of those that are dirty or were committed since a time.

    This needs no snapshot, and so costs a call nothing. It cannot tell what a file held before.
    """
    _, dirty = _read_status_once(root)
    paths = filter(is_work, [*dirty, *files_committed_since(root, since // 10**9)])
    return [_time_of_change(f"{root}/{path}") for path in paths]


def _stamp_files(root: str, paths: list[str], is_watched: IsWatched) -> dict[str, str]:
    return {path: stamp_of_file(f"{root}/{path}") for path in paths if is_watched(path)}


def _time_of_change(file: str) -> int:
    """A deletion shows in the time of the folder that held the file."""
    if not os.path.lexists(file):
        file = next(filter(os.path.exists, upwards(file)))
    return time_of_change(os.lstat(file))

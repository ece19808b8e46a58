"""What has changed in a repo's lessons since an agent was told of them.

An *edition* is the key and the mark of each lesson in force. It is kept under its checksum, so a
conversation need remember only that, and the gate can tell at once that nothing has changed.
"""

import json
from collections.abc import Collection
from typing import NamedTuple

from team_pitfalls.base.text import checksum
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.knowledge.precheck.lines import make_mark
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.state.sessions import MAX_AGE_SECONDS

_FOLDER = "editions"


class Changes(NamedTuple):
    """What an agent must be told to be up to date."""

    to_show: list[Lesson]  # Always loaded, or replacing words that the agent has read.
    to_name: list[Lesson]  # The other new lessons.
    ended_keys: list[str]  # The agent has read these, and they no longer hold.


def save_edition(view: View) -> str:
    """Keep the edition of the lessons as they are now, and return its name."""
    rows = sorted((lesson.key, make_mark(lesson), lesson.always_loaded) for lesson in view.in_force)
    name = checksum(json.dumps(rows))
    state = view.scope.state
    state.prune(_FOLDER, max_files=100, max_bytes=20_000_000, max_seconds=4 * MAX_AGE_SECONDS)
    state.save(f"{_FOLDER}/{name}.json", {"lessons": rows})
    return name


def find_changes(view: View, edition: str, shown_marks: Collection[str]) -> Changes | None:
    """Compare the lessons with an earlier edition. Return None if that is no longer kept."""
    rows = view.scope.state.load(f"{_FOLDER}/{edition}.json").get("lessons")
    if rows is None:
        return None
    old_keys = {key for key, _, _ in rows}
    old_marks = {mark for _, mark, _ in rows}
    read_keys = {key for key, mark, is_always in rows if is_always or mark in shown_marks}

    changes = Changes([], [], sorted(read_keys - {lesson.key for lesson in view.in_force}))
    for lesson in view.in_force:
        if make_mark(lesson) in old_marks:
            continue
        if lesson.always_loaded or lesson.key in read_keys:
            changes.to_show.append(lesson)
        elif lesson.key not in old_keys:
            changes.to_name.append(lesson)
    return changes

"""Working out a lesson's warning, and the files that would show it to be out of date."""

import os
from collections import defaultdict
from pathlib import Path

from team_pitfalls.base import globs
from team_pitfalls.base.disk import stamp
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.knowledge.stale.inventory import DEFINING_FILES, Inventory
from team_pitfalls.knowledge.stale.mentions import find_mentions
from team_pitfalls.knowledge.stale.stale import find_stale
from team_pitfalls.lessons.lesson import Lesson


def examine(lessons: dict[str, Lesson], project: Path) -> Json:
    """Return each lesson's answer, under its key in `lessons`. If Git fails, there is none."""
    inventory = Inventory(project)
    losses = defaultdict(list)
    try:
        for stale in find_stale(list(lessons.values()), inventory, only_lost=True):
            losses[stale.lesson].append(f"{stale.name} {stale.fate}")
        return {
            key: {"warning": _format_warning(losses[lesson]), **_find_witnesses(lesson, inventory)}
            for key, lesson in lessons.items()
        }
    except (Refusal, OSError):
        return {}


def _format_warning(losses: list[str]) -> str:
    if not losses:
        return ""
    return f"[Stale: {'; '.join(losses[:3])}. Update or retire this lesson in your review.]"


def _find_witnesses(lesson: Lesson, inventory: Inventory) -> Json:
    """A path needs one file that matches it. A target or script needs the files that define it."""
    files = []
    defining_files = []
    for name in find_mentions(lesson):
        if name.kind == "path":
            matching = (file for file in inventory.files if globs.matches([name.text], file))
            files.append(next(matching, globs.find_literal_prefix(name.text)))
        else:
            patterns = DEFINING_FILES[name.kind]
            defining_files += [file for file in inventory.files if globs.matches(patterns, file)]
            defining_files += patterns  # One may yet appear at the root.
    return {
        "files": {file: os.path.lexists(inventory.project / file) for file in files},
        "stamps": {file: stamp(inventory.project / file) for file in defining_files},
    }

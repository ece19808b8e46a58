"""`export`: choosing the lessons, and bringing the files up to date."""

from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.files import holds, replace_files
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import did_you_mean
from team_pitfalls.export.gotchas import GOTCHAS, gotchas, peoples_lines
from team_pitfalls.export.skill import skill
from team_pitfalls.export.text import plain, with_block
from team_pitfalls.lessons.key import area_of
from team_pitfalls.store.stack import precedence
from team_pitfalls.store.view import View


class Target(NamedTuple):
    """Where lessons go: `into` a file as a block, or into a `skill`, or else into gotchas.md."""

    into: Path | None
    skill: Path | None
    area: str | None


class Exported(NamedTuple):
    """The files that were out of date, and how many lines of gotchas.md are a person's."""

    stale: list[Path]
    peoples_lines: int


def export(view: View, target: Target, only_check: bool) -> Exported:
    """Write the rules out."""
    files = _files(view, target)
    stale = {file: text for file, text in files.items() if not holds(file, text)}
    if not only_check:
        replace_files(stale)
    if target.into or target.skill:
        return Exported(list(stale), 0)
    return Exported(list(stale), peoples_lines(files[view.scope.require_project() / GOTCHAS]))


def _files(view: View, target: Target) -> dict[Path, str]:
    area = target.area
    if target.skill and (target.into or not area):
        raise Refusal("usage", "--skill takes --area, and no --into.")
    areas = {area_of(lesson.key) for lesson in view.stored}
    if area and area not in areas:
        raise Refusal("usage", f"No entry here has the area {area}{did_you_mean(area, areas)}")

    lessons = [lesson for lesson in view.in_force if area in (None, area_of(lesson.key))]
    if target.skill and area:
        return skill(target.skill, lessons, area)
    rules = [lesson for lesson in lessons if lesson.always_loaded]
    rules.sort(key=lambda lesson: (precedence(lesson), lesson.key))
    if target.into:
        name = f" rules {area}" if area else " rules"  # each area has a block of its own
        block = "\n".join(f"- {plain(lesson.rule)}" for lesson in rules)
        return {target.into: with_block(target.into, name, block)}
    return gotchas(view.scope.require_project(), rules)

"""`export`: choosing the lessons, and bringing the files up to date."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.files import replace_files
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import did_you_mean
from team_pitfalls.export.gotchas import GOTCHAS, gotchas, peoples_lines
from team_pitfalls.export.rule_files import EDITORS, rule_files
from team_pitfalls.export.skill import skill
from team_pitfalls.export.text import guard_from_prettier, says_the_same, with_block, with_scope
from team_pitfalls.lessons.key import area_of
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.store.finding import PERSONAL
from team_pitfalls.store.stack import precedence
from team_pitfalls.store.view import View


class Target(NamedTuple):
    """Where lessons go: `into` a file, a `skill`, the `editors`' rule files, or else gotchas.md."""

    into: Path | None
    skill: Path | None
    editors: tuple[str, ...]
    area: str | None


class Exported(NamedTuple):
    """The files that were out of date, and how many lines of gotchas.md are a person's."""

    stale: list[Path]
    peoples_lines: int
    left_out: list[str]  # the keys of the lessons that are loaded only when they are relevant


def export(view: View, target: Target, only_check: bool) -> Exported:
    """Write the rules out."""
    files = _files(view, target)
    stale = {
        file: text
        for file, text in files.items()
        if not says_the_same(file, text, strictly=not only_check)
    }
    if not only_check:
        replace_files(stale)
    own = next((text for file, text in files.items() if file.name == GOTCHAS), None)
    kept = peoples_lines(own) if own and not target.into else 0
    lessons = [] if target.skill else _choose_lessons(view, target.area)
    left_out = [lesson.key for lesson in lessons if not _is_a_standing_rule(lesson)]
    return Exported(list(stale), kept, left_out)


def _choose_lessons(view: View, area: str | None) -> list[Lesson]:
    # These files are committed, and a personal lesson is nobody else's.
    shared = [
        lesson for lesson in view.in_force if lesson.stored_in != PERSONAL or view.scope.is_personal
    ]
    return [lesson for lesson in shared if area in (None, area_of(lesson.key))]


def _files(view: View, target: Target) -> Mapping[Path, str | None]:
    area = target.area
    if target.skill and (target.into or not area):
        raise Refusal("usage", "--skill takes --area, and no --into.")
    if target.editors and (target.into or target.skill or area):
        raise Refusal("usage", "--for takes no --into, --skill or --area.")
    areas = {area_of(lesson.key) for lesson in view.stored}
    if area and area not in areas:
        raise Refusal("usage", f"No lesson here has the area {area}{did_you_mean(area, areas)}")

    lessons = _choose_lessons(view, area)
    if target.skill and area:
        return skill(target.skill, lessons, area)
    rules = sorted(
        filter(_is_a_standing_rule, lessons), key=lambda each: (precedence(each), each.key)
    )
    if target.into:
        name = f" rules {area}" if area else " rules"  # each area has a block of its own
        block = "\n".join(guard_from_prettier([f"- {with_scope(lesson)}" for lesson in rules]))
        return {target.into: with_block(target.into, name, block)}

    project = view.scope.require_project()
    files: dict[Path, str | None] = {}
    for name, editor in EDITORS.items():
        # Once an editor has its files, a plain export keeps them fresh too.
        is_in_use = not target.editors and not area and rule_files(project, editor, [])
        if name in target.editors or is_in_use:
            files |= rule_files(project, editor, rules)
    has_only_editors = target.editors or (files and not (project / GOTCHAS).exists())
    if has_only_editors or not (rules or (project / GOTCHAS).exists()):
        return files  # no agent is sent to an empty file
    return files | gotchas(project, rules, area)


def _is_a_standing_rule(lesson: Lesson) -> bool:
    return lesson.always_loaded or lesson.loaded_with_its_files

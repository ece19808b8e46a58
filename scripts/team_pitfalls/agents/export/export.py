"""`export`: choosing the lessons, and bringing the files up to date."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.agents.export.gotchas import GOTCHAS, count_handwritten_lines, render_gotchas
from team_pitfalls.agents.export.rule_files import RULE_FORMATS, render_rule_files
from team_pitfalls.agents.export.skill import render_skill
from team_pitfalls.agents.export.text import (
    format_rule,
    guard_from_prettier,
    is_up_to_date,
    put_block,
)
from team_pitfalls.base.files import replace_files
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import did_you_mean
from team_pitfalls.knowledge.layers.stack import get_precedence
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.lessons.key import get_key_area
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.state.places import PERSONAL


class Target(NamedTuple):
    """Where lessons go: `into` a file, a `skill`, the `editors`' rule files, or else gotchas.md."""

    into: Path | None
    skill: Path | None
    editors: tuple[str, ...]
    area: str | None


class Exported(NamedTuple):
    """The files that were out of date, and the number of handwritten lines in gotchas.md."""

    stale: list[Path]
    handwritten_line_count: int
    left_out: list[str]  # the keys of the lessons that are loaded only when they are relevant


def export(view: View, target: Target, only_check: bool) -> Exported:
    """Write the files that are out of date or, with `only_check`, just report them."""
    files = _render_files(view, target)
    stale = {}
    for file, text in files.items():
        if not is_up_to_date(file, text):
            stale[file] = text
    if not only_check:
        replace_files(stale)

    gotchas_text = next((text for file, text in files.items() if file.name == GOTCHAS), None)
    handwritten_lines = 0
    if gotchas_text and not target.into:
        handwritten_lines = count_handwritten_lines(gotchas_text)
    lessons = [] if target.skill else _choose_lessons(view, target.area)
    left_out = [lesson.key for lesson in lessons if not _is_a_standing_rule(lesson)]
    return Exported(list(stale), handwritten_lines, left_out)


def _choose_lessons(view: View, area: str | None) -> list[Lesson]:
    # Exported files are committed, so personal lessons are kept out of them.
    shared = [
        lesson for lesson in view.in_force if lesson.stored_in != PERSONAL or view.scope.is_personal
    ]
    return [lesson for lesson in shared if area in (None, get_key_area(lesson.key))]


def _render_files(view: View, target: Target) -> Mapping[Path, str | None]:
    """Return the new text of each file. None means that the file is to be deleted."""
    area = target.area
    if target.skill and (target.into or not area):
        raise Refusal("usage", "--skill takes --area, and no --into.")
    if target.editors and (target.into or target.skill or area):
        raise Refusal("usage", "--for takes no --into, --skill or --area.")
    areas = {get_key_area(lesson.key) for lesson in view.stored}
    if area and area not in areas:
        raise Refusal("usage", f"No lesson here has the area {area}{did_you_mean(area, areas)}")

    lessons = _choose_lessons(view, area)
    if target.skill and area:
        return render_skill(target.skill, lessons, area)
    rules = sorted(
        filter(_is_a_standing_rule, lessons),
        key=lambda lesson: (get_precedence(lesson), lesson.key),
    )
    if target.into:
        name = f" rules {area}" if area else " rules"  # each area has a block of its own
        block = "\n".join(guard_from_prettier([f"- {format_rule(lesson)}" for lesson in rules]))
        return {target.into: put_block(target.into, name, block)}

    project = view.scope.require_project()
    files: dict[Path, str | None] = {}
    for name, rule_format in RULE_FORMATS.items():
        # Once an editor has its files, a plain export keeps them fresh too.
        # With no lessons, `render_rule_files` returns just the files that we wrote earlier.
        is_in_use = not target.editors and not area and render_rule_files(project, rule_format, [])
        if name in target.editors or is_in_use:
            files |= render_rule_files(project, rule_format, rules)
    if target.editors:
        return files
    # gotchas.md is not created if editors' files are in use, or if it would have no rules.
    if (files or not rules) and not (project / GOTCHAS).exists():
        return files
    return files | render_gotchas(project, rules, area)


def _is_a_standing_rule(lesson: Lesson) -> bool:
    return lesson.always_loaded or lesson.loaded_with_its_files

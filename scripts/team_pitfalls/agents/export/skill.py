"""A skill that stands alone, made of one area's lessons."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from team_pitfalls.agents.export.text import escape_line, guard_from_prettier
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import join_non_empty, read, shorten
from team_pitfalls.lessons.lesson import Lesson

_MARK = "  generated-by: pitfalls export"


def render_skill(folder: Path, lessons: Sequence[Lesson], area: str) -> dict[Path, str]:
    """Render the SKILL.md for a folder."""
    file = folder / "SKILL.md"
    name = folder.resolve().name
    if not re.fullmatch(r"(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*", name):
        cause = f"A skill is named after its folder, and {name!r} will not do."
        way_out = f"Use lower-case letters, digits and hyphens, as in {area}-lessons."
        raise Refusal("usage", f"{cause} {way_out}")
    if file.exists() and _MARK not in read(file):
        raise Refusal("exists", f"{file} was not written by export. Name another folder.")

    description = json.dumps(_describe_skill(lessons, area), ensure_ascii=False)
    front_matter = f'---\nname: "{name}"\ndescription: {description}\nmetadata:\n{_MARK}\n---'
    parts = [front_matter, f"# Lessons about {area}"]
    for lesson in lessons:
        heading = f"## {lesson.key} ({lesson.level})"
        parts.append(heading)
        for lines in [escape_line(lesson.rule)], list(_format_notes(lesson)):
            parts.append("\n".join(guard_from_prettier(lines)))
    return {file: join_non_empty("\n\n", parts) + "\n"}


def _describe_skill(lessons: Sequence[Lesson], area: str) -> str:
    topics = [area]
    for lesson in lessons:
        topics += lesson.tags + lesson.terms
    involved = ", ".join(dict.fromkeys(topics))
    description = f"The team's lessons about {area}. Use before work that involves {involved}."
    # Some parsers end the front matter at any "---", even inside a value.
    return re.sub(r"-{3,}|[<>]", " ", shorten(description, 1000))


def _format_notes(lesson: Lesson) -> Iterator[str]:
    notes = {
        "Terms": ", ".join(lesson.terms),
        "Symptom": lesson.symptom,
        "Why": lesson.why,
        "Applies to": ", ".join(lesson.paths),
    }
    for label, text in notes.items():
        if text:
            yield f"- {label}: {escape_line(shorten(text, 1000))}"

"""Lessons as Markdown, in the one form that the writer produces."""

from collections.abc import Iterable, Iterator

from team_pitfalls.base import markup
from team_pitfalls.lessons.document import FORMAT
from team_pitfalls.lessons.lesson import CHECK_LABELS, FIELDS, Lesson, Sighting

FRONT_MATTER = f"---\nformat: {FORMAT}\n---"
_UNSAID = {("type", "rule"), ("status", "active")}


def render_file(path: str, header: str | None, sections: Iterable[str]) -> str:
    """A file from its rendered lessons."""
    return "\n\n".join([header or default_header(path), *sections]) + "\n"


def default_header(path: str) -> str:
    """The front matter and title of a new file."""
    return f"{FRONT_MATTER}\n\n# {path.rpartition('/')[2].removesuffix('.md')}"


def render_lesson(lesson: Lesson) -> str:
    """A lesson's heading and body."""
    return f"## {lesson.key}\n\n{render_body(lesson)}"


def render_body(lesson: Lesson) -> str:
    """A lesson's rule and fields."""
    return markup.paragraph(lesson.rule) + "\n\n" + "\n".join(_items(lesson))


def _items(lesson: Lesson) -> Iterator[str]:
    for field in FIELDS:
        value = getattr(lesson, field.name)
        if not value or (field.name, value) in _UNSAID:
            continue
        if not field.many:
            yield _item(field.label, value, field.code)
        elif all(map(_fits_a_line, value)):
            yield f"- **{field.label}:** {', '.join(map(markup.span, value))}"
        else:
            yield from (_item(field.label, each) for each in value)
    if check := lesson.check:
        yield from (_item(CHECK_LABELS[check.kind], each) for each in check.patterns)
        if check.require:
            yield _item("Require", check.require)
        yield from (_item("Catches", each) for each in check.catches)
        yield from (_item("Allows", each) for each in check.allows)
    yield from lesson.unknown
    yield from map(_sighting, lesson.seen)


def _item(label: str, value: str, code: bool = True) -> str:
    if not _fits_a_line(value):
        return f"- **{label}:**\n{markup.fence(value, '  ')}"
    return f"- **{label}:** {markup.span(value) if code else value}"


def _sighting(seen: Sighting) -> str:
    line = f"- **Seen:** {seen.at}" + (f" in {markup.span(seen.task)}" if seen.task else "")
    if not seen.note:
        return line
    if _fits_a_line(seen.note):
        return f"{line}: {seen.note}"
    return f"{line}\n{markup.fence(seen.note, '  ')}"


def _fits_a_line(value: str) -> bool:
    return "\n" not in value and value == value.strip()

"""Lessons as Markdown, in the one form that the writer produces."""

from collections.abc import Iterable, Iterator

from team_pitfalls.base import markup
from team_pitfalls.checks.conditions import CONDITIONS
from team_pitfalls.checks.kinds import is_plain, kind_of
from team_pitfalls.lessons.check import CHECK_PARTS, Check
from team_pitfalls.lessons.document import Document
from team_pitfalls.lessons.field import Field
from team_pitfalls.lessons.lesson import FIELDS, Lesson
from team_pitfalls.lessons.sighting import Sighting

FORMAT = 1
NEEDS_RELEASE = "Needs release"
NESTED = "Check"  # the label under which a check's items stand
YES = "yes"  # the value of a switch
FRONT_MATTER = f"---\nformat: {FORMAT}\n---"


def render_document(document: Document) -> str | None:
    """A file's text; None when nothing is left in it that a person wrote."""
    if not document.lessons and document.header in (None, default_header(document.path)):
        return None
    return render_file(document.path, document.header, map(render_lesson, document.lessons))


def render_file(path: str, header: str | None, sections: Iterable[str]) -> str:
    """A file from its rendered lessons."""
    return "\n\n".join([header or default_header(path), *sections]) + "\n"


def default_header(path: str) -> str:
    """The front matter and title of a new file."""
    title = path.rpartition("/")[2].removesuffix(".md")
    return f"{FRONT_MATTER}\n\n# {title}"


def render_lesson(lesson: Lesson) -> str:
    """A lesson's heading and body."""
    return f"## {lesson.key}\n\n{render_body(lesson)}"


def render_body(lesson: Lesson) -> str:
    """A lesson's rule and fields."""
    items: list[str] = []
    for field in FIELDS:
        value = getattr(lesson, field.name)
        if field.label and value and value != field.unsaid:
            items += _field(field.label, field, value)
    # Release 3ee14c9 runs one check that is written plainly. It keeps nested ones, and runs none.
    plain = next(filter(is_plain, lesson.checks), None)
    for check in lesson.checks:
        items += _check(check) if check is plain else [_nested(check)]
    items += lesson.unknown
    items += map(_sighting, lesson.seen)
    return markup.paragraph(lesson.rule) + "\n\n" + "\n".join(items)


def _field(label: str, field: Field, value: str | tuple[str, ...]) -> list[str]:
    if isinstance(value, str):
        return [_item(label, value, field.code)]
    if all(map(_fits_a_line, value)):
        return [f"- **{label}:** {', '.join(map(markup.span, value))}"]
    return [_item(label, each) for each in value]


def _check(check: Check) -> Iterator[str]:
    """Each pattern, condition and example has an item of its own."""
    kind = kind_of(check)
    if kind.is_misread_by_release_2(check):
        # That release does not know this label, so it keeps the check and leaves it off.
        yield _item(NEEDS_RELEASE, "0.3", code=False)
    for pattern in check.patterns:
        yield _item(kind.label, pattern)
    if check.require:
        yield _item((kind.pair and kind.pair.label) or "Require", check.require)
    for part in CHECK_PARTS:
        if part.is_new:
            yield from _part(part, getattr(check, part.name))
    for name, values in check.conditions:
        yield from _part(CONDITIONS[name].field, values or True)
    for part in CHECK_PARTS:
        if not part.is_new:
            yield from _part(part, getattr(check, part.name))


def _part(part: Field, value: bool | str | tuple[str, ...] | None) -> Iterator[str]:
    for each in value if isinstance(value, tuple) else [value]:
        if part.label and each:
            yield (
                _item(part.label, YES, code=False)
                if each is True
                else _item(part.label, each, part.code)
            )


def _nested(check: Check) -> str:
    lines = "\n".join(_check(check)).split("\n")
    return "\n".join([f"- **{NESTED}:** {check.kind}", *(line and f"  {line}" for line in lines)])


def _item(label: str, value: str, code: bool = True) -> str:
    if not _fits_a_line(value):
        return f"- **{label}:**\n{markup.fence(value, '  ')}"
    if code:
        value = markup.span(value)
    return f"- **{label}:** {value}"


def _sighting(seen: Sighting) -> str:
    line = f"- **Seen:** {seen.at}"
    if seen.task:
        line += f" in {markup.span(seen.task)}"
    if not seen.note:
        return line
    if _fits_a_line(seen.note):
        return f"{line}: {seen.note}"
    return f"{line}\n{markup.fence(seen.note, '  ')}"


def _fits_a_line(value: str) -> bool:
    return "\n" not in value and value == value.strip()

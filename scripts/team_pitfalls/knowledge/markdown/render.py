"""Lessons as Markdown, in the one form that the writer produces."""

from collections.abc import Iterable, Iterator

from team_pitfalls.base import literals, markup
from team_pitfalls.checks.conditions import CONDITIONS
from team_pitfalls.checks.kinds import get_kind
from team_pitfalls.lessons.check import CHECK_PARTS, Check
from team_pitfalls.lessons.document import Document
from team_pitfalls.lessons.field import Field
from team_pitfalls.lessons.lesson import FIELDS, Lesson
from team_pitfalls.lessons.sighting import Sighting

FORMAT = 1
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


def show_lesson(lesson: Lesson) -> str:
    """A lesson for a terminal, where no formatter runs and each word can stand as it was given."""
    return "\n".join(map(literals.restore_words, render_lesson(lesson).split("\n")))


def render_body(lesson: Lesson) -> str:
    """A lesson's rule and fields."""
    items: list[str] = []
    for field in FIELDS:
        value = getattr(lesson, field.name)
        if field.label and value and value != field.unsaid:
            items += _render_field(field.label, field, value)
    # Only one check can be plain, since nothing would show where the next begins.
    plain = next((check for check in lesson.checks if get_kind(check).is_plain(check)), None)
    for check in lesson.checks:
        if check is plain:
            items += _render_check(check)
        else:
            items.append(_render_nested_check(check))
    items += lesson.unknown
    items += map(_render_sighting, lesson.seen)
    return literals.write_prose(lesson.rule) + "\n\n" + "\n".join(items)


def _render_field(label: str, field: Field, value: str | tuple[str, ...]) -> list[str]:
    if isinstance(value, str):
        return [_render_item(label, value, field.code)]
    spans = ", ".join(map(literals.write_code, value))
    if not literals.count_marks(spans):
        return [f"- **{label}:** {spans}"]
    return [_render_item(label, element) for element in value]


def _render_check(check: Check) -> Iterator[str]:
    """Each pattern, condition and example has an item of its own."""
    kind = get_kind(check)
    for pattern in check.patterns:
        yield _render_item(kind.label, pattern)
    if check.require:
        pair_label = kind.pair.label if kind.pair else None
        yield _render_item(pair_label or "Require", check.require)
    for part in CHECK_PARTS:
        if not part.is_example:
            yield from _render_check_part(part, getattr(check, part.name))
    for name, values in check.conditions:
        yield from _render_check_part(CONDITIONS[name].field, values or True)
    for part in CHECK_PARTS:
        if part.is_example:
            yield from _render_check_part(part, getattr(check, part.name))


def _render_check_part(part: Field, value: bool | str | tuple[str, ...] | None) -> Iterator[str]:
    elements = value if isinstance(value, tuple) else [value]
    for element in elements:
        if not part.label or not element:
            continue
        if element is True:
            yield _render_item(part.label, YES, code=False)
        else:
            yield _render_item(part.label, element, part.code)


def _render_nested_check(check: Check) -> str:
    """Render a check's items indented under a "Check" item. Blank lines are not indented."""
    lines = [f"- **{NESTED}:** {check.kind}"]
    for line in "\n".join(_render_check(check)).split("\n"):
        lines.append(f"  {line}" if line else "")
    return "\n".join(lines)


def _render_item(label: str, value: str, code: bool = True) -> str:
    if literals.fits_in_a_fence(value):
        return f"- **{label}:**\n{markup.fence(value, '  ')}"
    write = literals.write_code if code else literals.write_prose
    return f"- **{label}:** {write(value)}"


def _render_sighting(sighting: Sighting) -> str:
    line = f"- **Seen:** {sighting.at}"
    if sighting.task:
        line += f" in {literals.write_code(sighting.task)}"
    if not sighting.note:
        return line
    if literals.fits_in_a_fence(sighting.note):
        return f"{line}\n{markup.fence(sighting.note, '  ')}"
    return f"{line}: {literals.write_prose(sighting.note)}"

"""gotchas.md, in which exported lines are mixed with handwritten ones."""

import re
from collections.abc import Sequence
from pathlib import Path
from zlib import crc32

from team_pitfalls.agents.export.text import (
    KEEP_AS_TYPED,
    escape_line,
    format_rule,
    guard_from_prettier,
    match_file_format,
    put_block_near_top,
    remove_blocks,
)
from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.text import read
from team_pitfalls.checks.kinds import get_kind
from team_pitfalls.lessons.key import get_key_area
from team_pitfalls.lessons.lesson import Lesson

GOTCHAS = "gotchas.md"

_PROJECT = "Project Rules"
_WORKFLOW = "Workflow Rules"
_AGENT = "Agent Rules"
_AGENT_AREAS = "agent", "communication", "behavior", "behaviour", "reply", "scope"
_WORKFLOW_AREAS = "git", "ci", "pr", "review", "release", "deploy", "workflow"
_INTRO = "Lines that end in a comment come from `pitfalls export`. Lines of your own are kept."
_POINTER = f"Read [{GOTCHAS}]({GOTCHAS}) before each task, and follow its rules."
# A line of ours carries a checksum of its text, which tells when a person has edited it.
_EXPORTED_LINE = re.compile(
    r"[-*+] (?P<text>.*) <!-- (?P<key>\S+) (?P<checksum>[0-9a-f]{4}) -->\s*"
)


def render_gotchas(project: Path, lessons: Sequence[Lesson], area: str | None) -> dict[Path, str]:
    """Render gotchas.md and the files that point to it. With an `area`, other areas' lines stay."""
    file = project / GOTCHAS
    old_text = read(file) if file.exists() else f"# Gotchas\n\n{_INTRO}"
    # A handwritten line that has become a lesson is dropped, so that it does not appear twice.
    rule_texts = set()
    for lesson in lessons:
        rule_texts.add(lesson.rule)
        rule_texts.add(escape_line(lesson.rule))
    lines = _remove_exported_lines(old_text, area)
    lines = [line for line in lines if line[2:].strip() not in rule_texts]
    for section in _PROJECT, _WORKFLOW, _AGENT:
        in_section = [lesson for lesson in lessons if _choose_section(lesson) == section]
        exported = [_format_marked_line(lesson) for lesson in in_section]
        lines = _insert_under_heading(section, guard_from_prettier(exported), lines)

    files = {file: match_file_format(file, "\n".join(_strip_blank_lines(lines)) + "\n")}
    for name in "AGENTS.md", "CLAUDE.md", "GEMINI.md":
        if _is_a_link_as_text(project / name):
            continue
        if name == "AGENTS.md" or (project / name).exists():
            files[(project / name).resolve()] = put_block_near_top(project / name, _POINTER)
    return files


def _is_a_link_as_text(file: Path) -> bool:
    """Without symlink support, Git checks a link out as a file that holds its target's path."""
    text = read_or_empty(file)
    return re.fullmatch(r"[\w./-]+\.md", text) is not None and (file.parent / text).is_file()


def remove_exported_text(text: str) -> str:
    """Return only what people wrote in a file that `export` also writes to."""
    return "\n".join(_remove_exported_lines(remove_blocks(text).replace(_INTRO, "")))


def count_handwritten_lines(text: str) -> int:
    """Count the lines of gotchas.md that people wrote, apart from headings and comments."""
    lines = remove_exported_text(text).split("\n")
    return len([line for line in lines if line.strip() and not line.startswith(("#", "<!--"))])


def _choose_section(lesson: Lesson) -> str:
    area = get_key_area(lesson.key)
    if area in _AGENT_AREAS:
        return _AGENT
    if area in _WORKFLOW_AREAS or any(get_kind(check).about_workflow for check in lesson.checks):
        return _WORKFLOW
    return _PROJECT


def _insert_under_heading(section: str, exported: list[str], lines: list[str]) -> list[str]:
    """Insert lines at the top of a section. A missing section is added at the end."""
    for index, line in enumerate(lines):
        if line.startswith("#") and line.strip("# \t").lower() == section.lower():
            above, below = lines[: index + 1], _strip_blank_lines(lines[index + 1 :])
            break
    else:
        above, below = [*_strip_blank_lines(lines), "", f"## {section}"], []
    if exported and below[:1] == [KEEP_AS_TYPED]:
        # Prettier's marker must stay above the whole list.
        exported = list(dict.fromkeys([KEEP_AS_TYPED, *exported]))
        below = below[1:]
    if exported and below and not below[0].startswith(("- ", "* ")):
        below = ["", *below]
    return [*above, "", *exported, *below]


def _format_marked_line(lesson: Lesson) -> str:
    text = format_rule(lesson)
    return f"- {text} <!-- {lesson.key} {_compute_checksum(text)} -->"


def _compute_checksum(text: str) -> str:
    return f"{crc32(text.encode()) & 0xFFFF:04x}"


def _remove_exported_lines(text: str, area: str | None = None) -> list[str]:
    """Drop the exported lines, or those of one area. An edited one is kept as handwritten."""
    lines = []
    for line in text.split("\n"):
        exported = _EXPORTED_LINE.fullmatch(line)
        if not exported or area not in (None, get_key_area(exported["key"])):
            lines.append(line)
        elif _compute_checksum(exported["text"]) != exported["checksum"]:
            lines.append(f"- {exported['text']}")
        elif not area and lines[-1:] == [KEEP_AS_TYPED]:
            lines.pop()  # The marker is added again if the list still needs it.
    return lines


def _strip_blank_lines(lines: list[str]) -> list[str]:
    text = "\n".join(lines).strip("\n")
    return text.split("\n") if text else []

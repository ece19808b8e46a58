"""gotchas.md, in which our lines stand among a person's own."""

import re
from collections.abc import Sequence
from pathlib import Path
from zlib import crc32

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.text import read
from team_pitfalls.checks.kinds import kind_of
from team_pitfalls.export.text import (
    KEEP_AS_TYPED,
    as_saved,
    guard_from_prettier,
    plain,
    with_block,
    with_scope,
    without_blocks,
)
from team_pitfalls.lessons.key import area_of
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
_OURS = re.compile(r"[-*+] (?P<text>.*) <!-- (?P<key>\S+) (?P<checksum>[0-9a-f]{4}) -->\s*")


def gotchas(project: Path, lessons: Sequence[Lesson], area: str | None) -> dict[Path, str]:
    """gotchas.md, and the files that point to it. With an `area`, the others' lines stay."""
    file = project / GOTCHAS
    old = read(file) if file.exists() else f"# Gotchas\n\n{_INTRO}"
    taken_in = {text for lesson in lessons for text in (lesson.rule, plain(lesson.rule))}
    lines = [line for line in _own_lines(old, area) if line[2:].strip() not in taken_in]
    for section in _PROJECT, _WORKFLOW, _AGENT:
        ours = [_marked(lesson) for lesson in lessons if _section_of(lesson) == section]
        lines = _with_lines_under(section, guard_from_prettier(ours), lines)

    files = {file: as_saved(file, "\n".join(_trimmed(lines)) + "\n")}
    for name in "AGENTS.md", "CLAUDE.md", "GEMINI.md":
        if _is_a_link_as_text(project / name):
            continue
        if name == "AGENTS.md" or (project / name).exists():
            files[(project / name).resolve()] = with_block(project / name, "", _POINTER)
    return files


def _is_a_link_as_text(file: Path) -> bool:
    """Where there are no links, Git checks one out as a file that holds its target's path."""
    text = read_or_empty(file)
    return re.fullmatch(r"[\w./-]+\.md", text) is not None and (file.parent / text).is_file()


def without_ours(text: str) -> str:
    """What people wrote in a file that `export` also writes to."""
    return "\n".join(_own_lines(without_blocks(text).replace(_INTRO, "")))


def peoples_lines(text: str) -> int:
    """How many lines of gotchas.md are not ours."""
    lines = without_ours(text).split("\n")
    return len([line for line in lines if line.strip() and not line.startswith(("#", "<!--"))])


def _section_of(lesson: Lesson) -> str:
    area = area_of(lesson.key)
    if area in _AGENT_AREAS:
        return _AGENT
    if area in _WORKFLOW_AREAS or any(kind_of(check).about_workflow for check in lesson.checks):
        return _WORKFLOW
    return _PROJECT


def _with_lines_under(section: str, ours: list[str], lines: list[str]) -> list[str]:
    for at, line in enumerate(lines):
        if line.startswith("#") and line.strip("# \t").lower() == section.lower():
            above, below = lines[: at + 1], _trimmed(lines[at + 1 :])
            break
    else:
        above, below = [*_trimmed(lines), "", f"## {section}"], []
    if ours and below[:1] == [KEEP_AS_TYPED]:  # it must stay above the whole list
        ours, below = list(dict.fromkeys([KEEP_AS_TYPED, *ours])), below[1:]
    if ours and below and not below[0].startswith(("- ", "* ")):
        below = ["", *below]
    return [*above, "", *ours, *below]


def _marked(lesson: Lesson) -> str:
    text = with_scope(lesson)
    return f"- {text} <!-- {lesson.key} {_checksum(text)} -->"


def _checksum(text: str) -> str:
    return f"{crc32(text.encode()) & 0xFFFF:04x}"


def _own_lines(text: str, area: str | None = None) -> list[str]:
    """The lines that people wrote. One of ours that they edited is theirs from then on."""
    lines = []
    for line in text.split("\n"):
        ours = _OURS.fullmatch(line)
        if not ours or area not in (None, area_of(ours["key"])):
            lines.append(line)
        elif _checksum(ours["text"]) != ours["checksum"]:
            lines.append(f"- {ours['text']}")
        elif not area and lines[-1:] == [KEEP_AS_TYPED]:
            lines.pop()  # it is put back if the list still needs it
    return lines


def _trimmed(lines: list[str]) -> list[str]:
    text = "\n".join(lines).strip("\n")
    return text.split("\n") if text else []

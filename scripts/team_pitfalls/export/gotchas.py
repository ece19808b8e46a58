"""Lessons for agents that have no hooks: gotchas.md, a block in an instruction file, or a skill."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from zlib import crc32

from team_pitfalls.base import markup
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import decode, read, read_bytes, shorten
from team_pitfalls.lessons.key import area_of
from team_pitfalls.lessons.lesson import Lesson

GOTCHAS = "gotchas.md"
PROJECT, WORKFLOW, AGENT = SECTIONS = "Project Rules", "Workflow Rules", "Agent Rules"
_AREAS = {
    **dict.fromkeys(["agent", "communication", "behavior", "behaviour", "reply", "scope"], AGENT),
    **dict.fromkeys(["git", "ci", "pr", "review", "release", "deploy", "workflow"], WORKFLOW),
}
_INTRO = "Lines that end in a comment come from `pitfalls export`. Lines of your own are kept."
_POINTER = f"Read [{GOTCHAS}]({GOTCHAS}) before each task, and follow its rules."
_SKILL_MARK = "  generated-by: pitfalls export"
# A line of ours carries a checksum of its text, which tells when a person has edited it.
_OURS = re.compile(r"[-*+] (.*) <!-- \S+ ([0-9a-f]{4}) -->\s*")
_BLOCK = r"(?ms)^<!-- team-pitfalls{0}: begin -->[ \t]*$.*?^<!-- team-pitfalls{0}: end -->[ \t]*$"


def gotchas(project: Path, lessons: Sequence[Lesson]) -> dict[Path, str]:
    """gotchas.md, and the instruction files that point to it."""
    file = project / GOTCHAS
    rules = {name: [e for e in lessons if _section_of(e) == name] for name in SECTIONS}
    taken_in = {text for lesson in lessons for text in (lesson.rule, _plain(lesson.rule))}
    lines = _own_lines(read(file) if file.exists() else f"# Gotchas\n\n{_INTRO}")
    lines = [line for line in lines if line[2:].strip() not in taken_in]
    for name in SECTIONS:
        titles = [line.strip("# \t").lower() if line.startswith("#") else "" for line in lines]
        at = titles.index(name.lower()) if name.lower() in titles else len(lines)
        above = lines[: at + 1] if lines[at:] else [*_trimmed(lines), "", f"## {name}"]
        ours, below = list(map(_marked, rules[name])), _trimmed(lines[at + 1 :])
        gap = [""] if ours and below and not below[0].startswith(("- ", "* ")) else []
        lines = [*above, "", *ours, *gap, *below]
    files = {file: _as_saved(file, "\n".join(_trimmed(lines)) + "\n")}
    for name in "AGENTS.md", "CLAUDE.md", "GEMINI.md":
        if name == "AGENTS.md" or (project / name).exists():
            files[(project / name).resolve()] = _with_block(project / name, "", _POINTER)
    return files


def rules_block(file: Path, lessons: Sequence[Lesson], area: str | None) -> dict[Path, str]:
    """An instruction file with a block of rules in it. Each area has a block of its own."""
    lines = "\n".join(f"- {_plain(lesson.rule)}" for lesson in lessons)
    return {file: _with_block(file, f" rules {area or ''}".rstrip(), lines)}


def skill(folder: Path, lessons: Sequence[Lesson], area: str) -> dict[Path, str]:
    """A skill that stands alone, made of one area's lessons."""
    file, name = folder / "SKILL.md", folder.resolve().name
    if not re.fullmatch(r"(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*", name):
        way_out = f"Use lower-case letters, digits and hyphens, as in {area}-lessons."
        raise Refusal(
            "usage", f"A skill is named after its folder, and {name!r} will not do. {way_out}"
        )
    if file.exists() and _SKILL_MARK not in read(file):
        raise Refusal("exists", f"{file} was not written by export. Name another folder.")
    topics = dict.fromkeys([area, *(word for e in lessons for word in (*e.tags, *e.terms))])
    about = f"The team's lessons about {area}. Use before work that involves {', '.join(topics)}."
    about = re.sub(r"-{3,}|[<>]", " ", shorten(about, 1000))  # some readers split at any ---
    front = f'name: "{name}"\ndescription: {json.dumps(about, ensure_ascii=False)}'
    parts = [f"---\n{front}\nmetadata:\n{_SKILL_MARK}\n---", f"# Lessons about {area}"]
    for lesson in lessons:
        notes = {"Terms": ", ".join(lesson.terms), "Symptom": lesson.symptom, "Why": lesson.why}
        notes["Applies to"] = ", ".join(lesson.paths)
        items = (f"- {label}: {_plain(shorten(v, 1000))}" for label, v in notes.items() if v)
        parts += [f"## {lesson.key} ({lesson.level})", _plain(lesson.rule), "\n".join(items)]
    return {file: "\n\n".join(filter(None, parts)) + "\n"}


def without_ours(text: str) -> str:
    """What people wrote in a file that `export` also writes to."""
    text = re.sub(_BLOCK.format("[^:\n]*"), "", text).replace(_INTRO, "")
    return "\n".join(_own_lines(text))


def peoples_lines(text: str) -> int:
    """How many lines of gotchas.md are not ours."""
    return sum(bool(line.strip()) and line[0] != "#" for line in without_ours(text).split("\n"))


def _section_of(lesson: Lesson) -> str:
    is_process = lesson.check and lesson.check.kind in ("message", "evidence")
    return _AREAS.get(area_of(lesson.key), WORKFLOW if is_process else PROJECT)


def _plain(line: str) -> str:
    """A line that opens no block, tag or image, and that no client takes for an @import."""
    return markup.paragraph(markup.inline(line, r"<|(?<=!)\[|(?<![\w\\])@(?=[\w~./])"))


def _checksum(text: str) -> str:
    return f"{crc32(text.encode()) & 0xFFFF:04x}"


def _marked(lesson: Lesson) -> str:
    text = _plain(lesson.rule)
    return f"- {text} <!-- {lesson.key} {_checksum(text)} -->"


def _own_lines(text: str) -> list[str]:
    """The lines that people wrote. One of ours that they edited is theirs from then on."""
    found = ((line, _OURS.fullmatch(line)) for line in text.split("\n"))
    return [f"- {m[1]}" if m else line for line, m in found if not m or _checksum(m[1]) != m[2]]


def _trimmed(lines: list[str]) -> list[str]:
    text = "\n".join(lines).strip("\n")
    return text.split("\n") if text else []


def _with_block(file: Path, name: str, body: str) -> str:
    begin, end = (f"<!-- team-pitfalls{name}: {edge} -->" for edge in ("begin", "end"))
    block = "\n".join(filter(None, [begin, body, end]))
    text = read(file) if file.exists() else ""
    marks = [line.rstrip() for line in text.split("\n") if line.rstrip() in (begin, end)]
    if marks not in ([], [begin, end]):
        said = f"{file} must have {begin} and then {end}, once each. Mend that, or remove both."
        raise Refusal("damaged", said)
    if marks:
        return _as_saved(file, re.sub(_BLOCK.format(re.escape(name)), lambda _: block, text))
    return _as_saved(file, (f"{text.rstrip()}\n\n" if text.strip() else "") + f"{block}\n")


def _as_saved(file: Path, text: str) -> str:
    """New text with the file's own line ends and BOM, so that people's lines do not change."""
    old = read_bytes(file) if file.exists() else b""
    if decode(old, str(file)) == text:
        return old.decode()
    mark = "\ufeff" if old.startswith("\ufeff".encode()) else ""
    return mark + (text.replace("\n", "\r\n") if b"\r\n" in old else text)

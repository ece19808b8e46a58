"""Reading SESSION-HANDOFF.md, which carries one task from a conversation to the next."""

import re
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base import markup, text
from team_pitfalls.base.text import MARK, clip, one_line, tokens, visible
from team_pitfalls.lessons.lesson import Check, Lesson
from team_pitfalls.store.finding import HANDOFF, HANDOFF_KEY

BUDGET = 400
GOAL, CONSTRAINTS, DECISIONS = "Goal", "Constraints", "Decisions and evidence"
PROGRESS, NEXT, REVISIT = "Verified progress", "Next action", "Revisit when"
SECTIONS = GOAL, CONSTRAINTS, DECISIONS, PROGRESS, NEXT, REVISIT
UNVERIFIED = "Not verified"
PASSED = re.compile(r" \(passed on ([0-9a-f]{12})\)$")
_STAMP = re.compile(r"(?m)^<!-- files: (\w+) -->[ \t]*$")
_HEADING = re.compile(r" {0,3}(?:(#{1,6})[ \t]*(.+)|\*\*([^*]+)\*\*[:：]?)")
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_HANDS_OFF = re.compile(
    r"(?:do not|don['’]t|never|must not) (?:change|touch|edit|modify)"
    r"(?: (?:anything|any files?|files) (?:in|under))?"
    r"|(?:不要|不得|不能|禁止|别|不)(?:修改|改动|改|动|碰)",
    re.IGNORECASE,
)


class Handoff(NamedTuple):
    """`others` is the text under headings that are not ours; `stamp`, the files when written."""

    source: str = ""
    sections: dict[str, list[str]] = {}  # noqa: RUF012
    others: str = ""
    stamp: str | None = None

    def items(self, section: str) -> list[str]:
        """The paragraphs or list items of a section."""
        return self.sections.get(section, [])

    def guards(self, repo: str | None) -> list[Lesson]:
        """The constraints that name paths, as lessons with a path check."""
        why = f"It is a constraint of this task, in {HANDOFF}."
        return [
            Lesson(HANDOFF_KEY, repo, item, level="constraint", why=why, check=Check("path", paths))
            for item in self.items(CONSTRAINTS)
            if (paths := protected_paths(item))
        ]

    def describe(self, project: Path) -> str:
        """The handoff for a reader, what matters most first, with its claims checked."""
        files = None
        if self.stamp or any(map(PASSED.search, self.items(PROGRESS))):
            from team_pitfalls.checks.passes import fingerprint  # starts Git

            files = fingerprint(project)
        lines = ["Files have changed since this was written."] * (self.stamp not in (None, files))
        if self.others or not self.sections:
            return "\n".join([*lines, self.source])
        parts: dict[str, list[str]] = {name: self.items(name) for name in (GOAL, CONSTRAINTS, NEXT)}
        parts |= {UNVERIFIED: [], PROGRESS: [], "Passed before the files changed": []}
        for item in self.items(PROGRESS):
            proof = PASSED.search(item)
            current = PROGRESS if proof and proof[1] == files else "Passed before the files changed"
            parts[current if proof else UNVERIFIED].append(PASSED.sub("", item))
        parts |= {name: self.items(name) for name in (DECISIONS, REVISIT)}
        for name, items in parts.items():
            lines += [f"{name}:", *(f"- {item}" for item in items)] if items else []
        return "\n".join(lines)

    def lead_in(self, project: Path) -> str:
        """What the pre-check starts with, within the handoff's own budget."""
        ask = "Before you act, restate its constraints and the next unverified action."
        whole = f"{MARK} A task is under way ({HANDOFF}). {ask}\n{self.describe(project)}\n"
        more = "\nRead the rest: pitfalls handoff show\n"
        return whole if tokens(whole) <= BUDGET else clip(whole, BUDGET - tokens(more)) + more


def load_handoff(project: Path | None) -> Handoff | None:
    """A project's handoff, if it has one with anything in it."""
    if project is None or not (project / HANDOFF).is_file():
        return None
    source = text.read(project / HANDOFF)
    return parse_handoff(source) if source.strip() else None


def parse_handoff(source: str) -> Handoff:
    """The sections of a handoff, as written by `handoff write` or typed by a person."""
    known = {name.lower(): name for name in SECTIONS} | {UNVERIFIED.lower(): PROGRESS}
    known |= {f"{name}s": section for name, section in known.items()}
    stamp = _STAMP.search(source)
    source = visible(_STAMP.sub("", source)).strip()
    sections: dict[str, list[str]] = {}
    others: list[str] = []
    current, fenced, is_open = None, False, False
    for number, line in enumerate(source.split("\n")):
        fenced ^= line.lstrip().startswith(("```", "~~~")) and line.count("```") < 2
        heading = None if fenced else _HEADING.fullmatch(line.rstrip())
        title = one_line(heading[2] or heading[3]).strip("#*:： ").lower() if heading else ""
        if section := known.get(title.replace("&", "and")):
            current, is_open = sections.setdefault(section, []), False
        elif heading and heading[1] == "#" and number == 0:
            continue
        elif current is None or (heading and heading[1]):
            current = None
            others.append(line)
        elif not line.strip():
            is_open = False
        elif (item := _ITEM.match(line)) or not is_open:
            current.append(markup.from_paragraph(one_line(line[item.end() if item else 0 :])))
            is_open = True
        else:
            current[-1] += f" {one_line(line)}"
    return Handoff(source, sections, "\n".join(others).strip(), stamp[1] if stamp else None)


def protected_paths(constraint: str) -> tuple[str, ...]:
    """The globs in "Do not change `a/**` or `b.py`". Any other mention of a path is only words."""
    found: list[str] = []
    for order in _HANDS_OFF.finditer(constraint):
        bare = r"(?P<bare>[A-Za-z0-9_.*-]*[/*][A-Za-z0-9_./*-]*)"
        path = re.compile(rf"(?:[\s,、:：]|or\b|and\b|或|和)*(?:{markup.SPAN}|{bare})")
        at = order.end()
        while named := path.match(constraint, at):
            found.append(markup.from_span(named) if named["code"] else named["bare"].rstrip("."))
            at = named.end()
    return tuple(path.removeprefix("./") for path in found)

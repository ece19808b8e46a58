"""A handoff as a value: its sections, the paths that it protects, and how it is told."""

import re
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base import markup
from team_pitfalls.base.names import HANDOFF, HANDOFF_KEY, MARK
from team_pitfalls.base.text import clip, tokens
from team_pitfalls.lessons.lesson import Lesson, Repo

BUDGET = 400

GOAL = "Goal"
CONSTRAINTS = "Constraints"
DECISIONS = "Decisions and evidence"
PROGRESS = "Verified progress"
NEXT = "Next action"
REVISIT = "Revisit when"
SECTIONS = GOAL, CONSTRAINTS, DECISIONS, PROGRESS, NEXT, REVISIT
UNVERIFIED = "Not verified"
_OUTDATED = "Passed before the files changed"

# Ends an item of progress that was proved, with the fingerprint of the files at that time.
PASSED = r" \(passed on ([0-9a-f]{12})\)$"

_HANDS_OFF = (
    r"(?i)(?:do not|don['’]t|never|must not) (?:change|touch|edit|modify)"
    r"(?: (?:anything|any files?|files) (?:in|under))?"
    r"|(?:不要|不得|不能|禁止|别|不)(?:修改|改动|改|动|碰)"
)
_NEXT_PATH = (
    r"(?:[\s,、:：]|or\b|and\b|或|和)*"
    rf"(?:{markup.SPAN}|(?P<bare>[A-Za-z0-9_.*-]*[/*][A-Za-z0-9_./*-]*))"
)


class Handoff(NamedTuple):
    """`others` is the text under headings that are not ours; `stamp`, the files when written."""

    source: str
    sections: dict[str, list[str]]
    others: str = ""
    stamp: str | None = None

    def items(self, section: str) -> list[str]:
        """The paragraphs or list items of a section."""
        return self.sections.get(section, [])

    def guards(self, repo: Repo) -> list[Lesson]:
        """The constraints that name paths, as lessons with a check."""
        from team_pitfalls.checks.kinds.path import protecting  # a prompt runs no check

        why = f"It is a constraint of this task, in {HANDOFF}."
        guards = []
        for item in self.items(CONSTRAINTS):
            if paths := protected_paths(item):
                check = protecting(paths)
                guards.append(
                    Lesson(HANDOFF_KEY, repo, item, level="constraint", why=why, checks=(check,))
                )
        return guards

    def describe(self, project: Path) -> str:
        """The handoff for a reader, what matters most first, with its claims checked."""
        files = self._files_now(project)
        lines = []
        if self.stamp not in (None, files):
            lines.append("Files have changed since this was written.")
        if self.others or not self.sections:
            return "\n".join([*lines, self.source])

        parts = {name: self.items(name) for name in (GOAL, CONSTRAINTS, NEXT)}
        parts |= self._progress(files)
        parts |= {name: self.items(name) for name in (DECISIONS, REVISIT)}
        for name, items in parts.items():
            if items:
                lines.append(f"{name}:")
                lines += (f"- {item}" for item in items)
        return "\n".join(lines)

    def lead_in(self, project: Path) -> str:
        """What the pre-check starts with, within the handoff's own budget."""
        ask = "Before you act, restate its constraints and the next unverified action."
        whole = f"{MARK} A task is under way ({HANDOFF}). {ask}\n{self.describe(project)}\n"
        if tokens(whole) <= BUDGET:
            return whole
        more = "\nRead the rest: pitfalls handoff show\n"
        return clip(whole, BUDGET - tokens(more)) + more

    def _files_now(self, project: Path) -> str | None:
        """The project's fingerprint, if there is a claim to hold against it."""
        if not self.stamp and not any(re.search(PASSED, item) for item in self.items(PROGRESS)):
            return None
        from team_pitfalls.git.fingerprint import fingerprint  # starts Git

        return fingerprint(project)

    def _progress(self, files: str | None) -> dict[str, list[str]]:
        progress: dict[str, list[str]] = {UNVERIFIED: [], PROGRESS: [], _OUTDATED: []}
        for item in self.items(PROGRESS):
            proof = re.search(PASSED, item)
            if not proof:
                progress[UNVERIFIED].append(item)
            else:
                progress[PROGRESS if proof[1] == files else _OUTDATED].append(item[: proof.start()])
        return progress


def protected_paths(constraint: str) -> tuple[str, ...]:
    """The globs in "Do not change `a/**` or `b.py`". Any other mention of a path is only words."""
    next_path = re.compile(_NEXT_PATH)
    paths = []
    for order in re.finditer(_HANDS_OFF, constraint):
        at = order.end()
        while named := next_path.match(constraint, at):
            path = markup.from_span(named) if named["code"] else named["bare"].rstrip(".")
            paths.append(path.removeprefix("./"))
            at = named.end()
    return tuple(paths)

"""A handoff as a value: its sections, the paths that it protects, and its text for a reader."""

import os
import re
import time
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base import markup
from team_pitfalls.base.names import HANDOFF, HANDOFF_KEY, MARK
from team_pitfalls.base.text import clip_to_tokens, estimate_tokens
from team_pitfalls.lessons.lesson import Lesson, Repo

_OLD_DAYS = 3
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

_DO_NOT_CHANGE = (
    r"(?i)(?:do not|don['’]t|never|must not) (?:change|touch|edit|modify)"
    r"(?: (?:anything|any files?|files) (?:in|under))?"
    r"|(?:不要|不得|不能|禁止|别|不)(?:修改|改动|改|动|碰)"
)
_NEXT_PATH = (
    r"(?:[\s,、:：]|or\b|and\b|或|和)*"
    rf"(?:{markup.SPAN}|(?P<bare>[A-Za-z0-9_.*-]*[/*][A-Za-z0-9_./*-]*))"
)


class Handoff(NamedTuple):
    """A parsed handoff.

    `source` is its whole text, and `others` is the text under headings that we do not know.
    `stamp` is the fingerprint of the project's files at the time when it was written.
    """

    source: str
    sections: dict[str, list[str]]
    others: str = ""
    stamp: str | None = None

    def items(self, section: str) -> list[str]:
        """The paragraphs or list items of a section."""
        return self.sections.get(section, [])

    def guards(self, repo: Repo) -> list[Lesson]:
        """The constraints that name paths, as lessons with a check."""
        # Imported here, since the hook for a prompt runs no check and need not load this.
        from team_pitfalls.checks.kinds.path import make_path_check

        why = f"It is a constraint of this task, in {HANDOFF}."
        guards = []
        for item in self.items(CONSTRAINTS):
            if paths := parse_protected_paths(item):
                check = make_path_check(paths)
                guards.append(
                    Lesson(HANDOFF_KEY, repo, item, level="constraint", why=why, checks=(check,))
                )
        return guards

    def describe(self, project: Path) -> str:
        """Format the handoff, the most important parts first, and mark outdated progress."""
        current_fingerprint = self._compute_fingerprint(project)
        lines = []
        days = _count_days_since_written(project)
        if days >= _OLD_DAYS:
            lines.append(f"This is {days:,} days old. Ask the user whether the task is still open.")
        if self.stamp not in (None, current_fingerprint):
            lines.append("Files have changed since this was written.")
        if self.others or not self.sections:
            return "\n".join([*lines, self.source])

        parts = {name: self.items(name) for name in (GOAL, CONSTRAINTS, NEXT)}
        parts |= self._group_progress(current_fingerprint)
        parts |= {name: self.items(name) for name in (DECISIONS, REVISIT)}
        for name, items in parts.items():
            if items:
                lines.append(f"{name}:")
                lines += (f"- {item}" for item in items)
        return "\n".join(lines)

    def format_precheck_intro(self, project: Path) -> str:
        """Return the text that opens the pre-check, clipped to the handoff's own budget."""
        instruction = "Before you act, restate its constraints and the next unverified action."
        text = f"{MARK} A task is under way ({HANDOFF}). {instruction}\n{self.describe(project)}\n"
        if estimate_tokens(text) <= BUDGET:
            return text
        footer = "\nRead the rest: pitfalls handoff show\n"
        return clip_to_tokens(text, BUDGET - estimate_tokens(footer)) + footer

    def _compute_fingerprint(self, project: Path) -> str | None:
        """Return the project's fingerprint, or None if the handoff has none to compare it with."""
        if not self.stamp and not any(re.search(PASSED, item) for item in self.items(PROGRESS)):
            return None
        # Imported here, since most hooks need no fingerprint, and taking one starts Git.
        from team_pitfalls.git.fingerprint import fingerprint

        return fingerprint(project)

    def _group_progress(self, current_fingerprint: str | None) -> dict[str, list[str]]:
        progress: dict[str, list[str]] = {UNVERIFIED: [], PROGRESS: [], _OUTDATED: []}
        for item in self.items(PROGRESS):
            proof = re.search(PASSED, item)
            if not proof:
                progress[UNVERIFIED].append(item)
                continue
            group = PROGRESS if proof[1] == current_fingerprint else _OUTDATED
            progress[group].append(item[: proof.start()])
        return progress


def parse_protected_paths(constraint: str) -> tuple[str, ...]:
    """Return the globs in "Do not change `a/**` or `b.py`". Other mentions of paths are ignored."""
    next_path = re.compile(_NEXT_PATH)
    paths = []
    for prohibition in re.finditer(_DO_NOT_CHANGE, constraint):
        position = prohibition.end()
        while match := next_path.match(constraint, position):
            path = markup.extract_span_text(match) if match["code"] else match["bare"].rstrip(".")
            paths.append(path.removeprefix("./"))
            position = match.end()
    return tuple(paths)


def _count_days_since_written(project: Path) -> int:
    """A checkout gives a file a new time, so for a committed handoff its commit's time counts."""
    from team_pitfalls.git.run import try_git  # Imported here, since most hooks have no handoff.

    written_at = os.path.getmtime(project / HANDOFF)
    committed_at = try_git(
        project, "log", "-1", "--no-show-signature", "--format=%at", "--", HANDOFF
    )
    if committed_at and try_git(project, "status", "--porcelain", "--ignored", "--", HANDOFF) == "":
        written_at = min(written_at, int(committed_at))
    return int((time.time() - written_at) // 86400)

"""Writing SESSION-HANDOFF.md, and ending it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base import literals, markup
from team_pitfalls.base.files import replace_files
from team_pitfalls.base.names import HANDOFF
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import (
    collapse_whitespace,
    join_non_empty,
    normalize_newlines,
    read_if_exists,
    shorten,
)
from team_pitfalls.checks.evidence import parse_required_steps
from team_pitfalls.knowledge.handoff.handoff import (
    CONSTRAINTS,
    DECISIONS,
    GOAL,
    PASSED,
    PROGRESS,
    SECTIONS,
    UNVERIFIED,
    Handoff,
    parse_protected_paths,
)
from team_pitfalls.knowledge.handoff.read import forget_handoff, keep_out_of_commits, load_handoff
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.writer.safety import refuse_bad_globs, refuse_unsafe
from team_pitfalls.state.passes import Passes

MAX_CHARACTERS = 10_000
_CUMULATIVE_SECTIONS = CONSTRAINTS, DECISIONS
_EMPTY = Handoff("", {})


class Rewritten(NamedTuple):
    """The file before and after."""

    file: Path
    old: str
    new: str
    has_unverified: bool


class Cleared(NamedTuple):
    """A handoff that has ended. `lasting` and `others` hold text that may deserve a lesson."""

    file: Path
    existed: bool
    lasting: list[str]
    others: str


def write_handoff(
    scope: Scope, new_items: Mapping[str, Sequence[str]], is_same_task: bool, dry_run: bool
) -> Rewritten:
    """Write new items, by section. Constraints and decisions accumulate; the rest is replaced."""
    project = scope.require_project()
    passes = Passes(scope.state, project)
    old = load_handoff(scope) or _EMPTY
    sections = {name: old.items(name) for name in SECTIONS}
    for name, texts in new_items.items():
        items = [_validate_item(name, text) for text in texts if text.strip()]
        if name == PROGRESS:
            items = [_add_proof(re.sub(PASSED, "", item), passes) for item in items]
        if name in _CUMULATIVE_SECTIONS:
            items = sections[name] + items
        if items:
            sections[name] = list(dict.fromkeys(items))
    if not sections[GOAL]:
        raise Refusal("usage", "A handoff needs its goal: --goal 'what the task is for'")

    if not set(old.items(GOAL)) <= set(sections[GOAL]) and not is_same_task:
        cause = f"{HANDOFF} is for another task: {shorten(old.items(GOAL)[0], 200)}"
        way_out = "If that has ended, run `pitfalls handoff clear`. To reword it, add --same-task."
        raise Refusal("other-task", f"{cause}\n{way_out}")

    file = project / HANDOFF
    text = _render(sections, old.others, passes.files)
    rewritten = Rewritten(
        file, read_if_exists(file), text, bool(_list_unverified(sections[PROGRESS]))
    )
    if not dry_run:
        replace_files({file: text})
        keep_out_of_commits(project)
    return rewritten


def clear_handoff(scope: Scope) -> Cleared:
    """End the task."""
    file = scope.require_project() / HANDOFF
    old = load_handoff(scope) or _EMPTY
    existed = file.exists()
    if existed:
        replace_files({file: None})
        forget_handoff(scope)
    return Cleared(file, existed, old.items(CONSTRAINTS) + old.items(DECISIONS), old.others)


def format_path_constraint(glob: str) -> str:
    """Return the text of a constraint that forbids changes to a glob."""
    return f"Do not change {markup.span(glob)}." if glob.strip() else ""


def _validate_item(name: str, text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise Refusal("too-long", f"{name} is over the limit of {MAX_CHARACTERS:,} characters")
    refuse_unsafe(name, normalize_newlines(text))
    if name == CONSTRAINTS:
        refuse_bad_globs(parse_protected_paths(text))
    return collapse_whitespace(text)


def _add_proof(item: str, passes: Passes) -> str:
    """Append the files' fingerprint if the item names, in a code span, commands that passed."""
    for line in markup.find_code_spans(item):
        commands = parse_required_steps(line)
        if commands and all(map(passes.has_passed, commands)):
            return f"{item} (passed on {passes.files})"
    return item


def _list_unverified(progress: list[str]) -> list[str]:
    return [item for item in progress if not re.search(PASSED, item)]


def _render(sections: Mapping[str, list[str]], others: str, fingerprint: str) -> str:
    parts = ["# Session handoff"]
    for name, items in sections.items():
        unverified = _list_unverified(items) if name == PROGRESS else []
        other_items = [item for item in items if item not in unverified]
        parts += [f"## {name}", _format_bullets(other_items)]
        if unverified:
            parts += [f"### {UNVERIFIED}", _format_bullets(unverified)]
    if others and not others.startswith("#"):
        parts.append("## Notes")
    return join_non_empty("\n\n", [*parts, others, f"<!-- files: {fingerprint} -->"]) + "\n"


def _format_bullets(items: Sequence[str]) -> str:
    return "\n".join(f"- {literals.write_prose(item)}" for item in items)

"""Writing SESSION-HANDOFF.md."""

from collections.abc import Mapping, Sequence

from team_pitfalls.authoring.plan import refuse_bad_globs, refuse_unsafe
from team_pitfalls.base import markup
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import one_line, with_lf
from team_pitfalls.checks.kinds.evidence import required
from team_pitfalls.checks.passes import Passes
from team_pitfalls.handoff import read as handoff
from team_pitfalls.handoff.read import PASSED, PROGRESS, Handoff
from team_pitfalls.store.scope import Scope

MAX_CHARACTERS = 10_000
_ADDED_TO = handoff.CONSTRAINTS, handoff.DECISIONS


def rewritten(scope: Scope, old: Handoff, given: Mapping[str, Sequence[str]]) -> str:
    """The file with new items. Constraints and decisions add up; the rest is replaced."""
    passes = Passes(scope.kb, scope.require_project())
    sections = {name: old.items(name) for name in handoff.SECTIONS}
    for name, texts in given.items():
        items = [_checked(name, text) for text in texts if text.strip()]
        if name == PROGRESS:
            items = [_with_proof(PASSED.sub("", item), passes) for item in items]
        if items:
            kept = sections[name] if name in _ADDED_TO else []
            sections[name] = list(dict.fromkeys([*kept, *items]))
    if not sections[handoff.GOAL]:
        raise Refusal("usage", "A handoff needs its goal: --goal 'what the task is for'")
    parts = ["# Session handoff"]
    for name, items in sections.items():
        unproved = [item for item in items if name == PROGRESS and not PASSED.search(item)]
        parts += [f"## {name}", _bullets([item for item in items if item not in unproved])]
        parts += [f"### {handoff.UNVERIFIED}", _bullets(unproved)] if unproved else []
    if old.others:
        parts += [old.others] if old.others.startswith("#") else ["## Notes", old.others]
    return "\n\n".join(filter(None, [*parts, f"<!-- files: {passes.files} -->"])) + "\n"


def hands_off(glob: str) -> str:
    """The constraint that protects some paths."""
    return f"Do not change {markup.span(glob)}." if glob.strip() else ""


def _checked(name: str, text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise Refusal("too-long", f"{name} is over the limit of {MAX_CHARACTERS:,} characters")
    refuse_unsafe(name, with_lf(text))
    if name == handoff.CONSTRAINTS:
        refuse_bad_globs(handoff.protected_paths(text))
    return one_line(text)


def _with_proof(item: str, passes: Passes) -> str:
    commands = filter(None, map(required, markup.spans(item)))
    proved = any(all(map(passes.passed, each)) for each in commands)
    return f"{item} (passed on {passes.files})" if proved else item


def _bullets(items: Sequence[str]) -> str:
    return "\n".join(f"- {markup.paragraph(item)}" for item in items)

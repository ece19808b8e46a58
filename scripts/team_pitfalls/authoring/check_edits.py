"""What a write does to a lesson's checks."""

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.checks.conditions import CONDITIONS, conditions_in
from team_pitfalls.checks.kinds import KINDS
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson


def check_from(parts: Json) -> Check:
    """A check from the parts that a plan gives."""
    if "kind" not in parts:
        said = "Examples and conditions need a check, such as --forbid-command PATTERN."
        if "patterns" in parts:
            said = (
                'Give --changing with --also or --read-first; in a plan, give the check\'s "kind".'
            )
        raise Refusal("bad-check", said)
    own = {name: value for name, value in parts.items() if name in Check._fields and value}
    kind = KINDS[parts["kind"]]
    if "lang" in kind.parts and not kind.pair and "lang" not in own:
        own["lang"] = own.pop("require", None)  # it is the second flag of a pair too
    if own.get("lang"):
        own["lang"] = own["lang"].lower()
    return Check(**own, conditions=conditions_in(parts))


def checks_with(lesson: Lesson, parts: Json) -> tuple[Check, ...]:
    """A lesson's one check, with some parts changed. Of the same kind, it keeps the others."""
    if len(lesson.checks) > 1:
        raise Refusal(
            "several-checks",
            f"{lesson.key} has {len(lesson.checks)} checks, so it is unclear which to change. To "
            "add one more, give --add-check. To replace them, `update --unset check` and add each "
            'again, or apply a plan with all of them in "checks", as `show --json` prints them.',
        )
    if lesson.check and parts.get("kind", lesson.check.kind) == lesson.check.kind:
        parts = _parts_of(lesson.check) | parts
    return (check_from(parts),)


def is_among(parts: Json, checks: tuple[Check, ...]) -> bool:
    """Whether some parts say nothing that one of the checks does not."""
    return any(_has(_parts_of(check), parts) for check in checks)


def _parts_of(check: Check) -> Json:
    conditions = {name: values or True for name, values in check.conditions}
    return {
        name: value for name, value in check._asdict().items() if name != "conditions"
    } | conditions


def _has(stored: Json, given: Json) -> bool:
    for name, value in given.items():
        if name in CONDITIONS and isinstance(value, str):
            value = (value,)
        if isinstance(value, tuple):
            if not set(value) <= set(stored.get(name) or ()):
                return False
        elif value != stored.get(name):
            return False
    return True

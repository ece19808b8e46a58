"""What a write does to a lesson's checks."""

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.checks.conditions import CONDITIONS, parse_conditions
from team_pitfalls.checks.kinds import KINDS
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson


def build_check_from_parts(parts: Json) -> Check:
    """A check from the parts that a plan gives."""
    if "kind" not in parts:
        message = "Examples and conditions need a check, such as --forbid-command PATTERN."
        if "patterns" in parts:
            message = (
                'Give --changing with --also or --read-first; in a plan, give the check\'s "kind".'
            )
        raise Refusal("bad-check", message)
    fields = {name: value for name, value in parts.items() if name in Check._fields and value}
    kind = KINDS[parts["kind"]]
    if "lang" in kind.parts and not kind.pair and "lang" not in fields:
        # The language's flag is also the second flag of a pair, so it can arrive as "require".
        fields["lang"] = fields.pop("require", None)
    if fields.get("lang"):
        fields["lang"] = fields["lang"].lower()
    return Check(**fields, conditions=parse_conditions(parts))


def edit_only_check(lesson: Lesson, parts: Json) -> tuple[Check, ...]:
    """Return a lesson's checks after changing some parts of its only check.

    The parts that are not given are kept, unless the kind of check changes.
    """
    if len(lesson.checks) > 1:
        raise Refusal(
            "several-checks",
            f"{lesson.key} has {len(lesson.checks)} checks, so it is unclear which to change. To "
            "add one more, give --add-check. To replace them, `update --unset check` and add each "
            'again, or apply a plan with all of them in "checks", as `show --json` prints them.',
        )
    if lesson.check and parts.get("kind", lesson.check.kind) == lesson.check.kind:
        parts = _check_to_parts(lesson.check) | parts
    return (build_check_from_parts(parts),)


def is_covered_by_checks(parts: Json, checks: tuple[Check, ...]) -> bool:
    """Whether one of the checks already has all of these parts."""
    return any(_includes_parts(_check_to_parts(check), parts) for check in checks)


def _check_to_parts(check: Check) -> Json:
    """Convert a check to a plan's form, in which a condition without values is True."""
    parts = check._asdict()
    del parts["conditions"]
    for name, values in check.conditions:
        parts[name] = values or True
    return parts


def _includes_parts(stored: Json, wanted: Json) -> bool:
    for name, value in wanted.items():
        if name in CONDITIONS and isinstance(value, str):
            value = (value,)
        if isinstance(value, tuple):
            if not set(value) <= set(stored.get(name) or ()):
                return False
        elif value != stored.get(name):
            return False
    return True

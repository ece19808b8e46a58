"""The shell command that turns a stored lesson into a mended one."""

import json
import shlex

from team_pitfalls.base.json_object import Json
from team_pitfalls.checks.conditions import CONDITIONS
from team_pitfalls.checks.kinds import get_kind
from team_pitfalls.lessons.check import CHECK_PARTS, Check
from team_pitfalls.lessons.lesson import FIELDS, Lesson
from team_pitfalls.state.places import PERSONAL

_FLAGS = {field.name: field.flag for field in FIELDS if field.flag} | {"rule": "--rule"}


def format_update_prefix(lesson: Lesson) -> str:
    """Return the start of a `pitfalls update` command that selects the lesson from its project."""
    layer = [] if lesson.repo else ["--general"]
    personal = ["--personal"] if lesson.stored_in == PERSONAL else []
    return shlex.join(["pitfalls", "update", lesson.key, *layer, *personal])


def format_update_command(old: Lesson, new: Lesson) -> str:
    """Return the command that changes `old` into `new`.

    Flags can change a lesson's only check. Changing one of several checks needs a plan.
    """
    names = [name for name in _FLAGS if getattr(new, name) != getattr(old, name)]
    fields = {name: getattr(new, name) for name in names}
    if len(new.checks) > 1 and new.checks != old.checks:
        return _format_apply_command(new, fields)

    flags = {_FLAGS[name]: value for name, value in fields.items()}
    if new.check and old.check:
        stored = _spell_as_flags(old.check)
        for flag, value in _spell_as_flags(new.check).items():
            if value != stored[flag]:
                flags[flag] = value
    words = []
    for flag, values in flags.items():
        if isinstance(values, str):
            values = [values]
        for value in values:
            words += [flag, value]
    return f"{format_update_prefix(old)} {shlex.join(words)}"


def _format_apply_command(lesson: Lesson, changed: Json) -> str:
    checks = [check.to_json() for check in lesson.checks]
    line = {"op": "update", "key": lesson.key, "repo": lesson.repo, **changed, "checks": checks}
    personal = " --personal" if lesson.stored_in == PERSONAL else ""
    quoted = shlex.quote(json.dumps(line, ensure_ascii=False))
    return f"printf '%s\\n' {quoted} | pitfalls apply -{personal}"


def _spell_as_flags(check: Check) -> Json:
    kind = get_kind(check)
    flags = {kind.flag: check.patterns, kind.pair and kind.pair.flag: check.require}
    flags |= {CONDITIONS[name].field.flag: values for name, values in check.conditions}
    flags |= {part.flag: getattr(check, part.name) for part in CHECK_PARTS}
    return {flag: value for flag, value in flags.items() if flag}

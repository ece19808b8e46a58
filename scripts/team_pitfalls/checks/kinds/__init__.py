"""The table of kinds, by the name that each has in JSON."""

from team_pitfalls.checks.kind import Kind
from team_pitfalls.checks.kinds.command import ForbidCommand
from team_pitfalls.checks.kinds.evidence import RequireEvidence
from team_pitfalls.checks.kinds.message import RequireMessage
from team_pitfalls.checks.kinds.path import ForbidPath
from team_pitfalls.checks.kinds.text import ForbidText
from team_pitfalls.lessons.check import Check

KINDS: dict[str, Kind] = {
    "command": ForbidCommand(),
    "path": ForbidPath(),
    "text": ForbidText(),
    "message": RequireMessage(),
    "evidence": RequireEvidence(),
}


def kind_of(check: Check) -> Kind:
    """What runs a check."""
    return KINDS[check.kind]


def describe(check: Check) -> str:
    """A check in one line."""
    text = f"{kind_of(check).label.lower()}: {'; '.join(check.patterns)}"
    if check.require:
        text += f", require: {check.require}"
    return text

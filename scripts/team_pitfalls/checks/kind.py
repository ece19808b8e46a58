"""The interface that each kind of check implements, as a module of this folder."""

from collections.abc import Iterable
from importlib import import_module
from typing import Protocol, cast

from team_pitfalls.checks.action import Action, Cue, Hit
from team_pitfalls.lessons.lesson import Check, Lesson


class Kind(Protocol):
    """A kind of check. To add one: a module, and a line in `CHECK_LABELS`."""

    def validate(self, check: Check) -> None:
        """Raise ValueError if a pattern is not one of this kind."""

    def example(self, text: str) -> Action:
        """The action that a Catches or Allows example stands for."""

    def hits(self, check: Check, lesson: Lesson, action: Action) -> Iterable[Hit]:
        """Where the action breaks the check."""

    def cues(self, check: Check, lesson: Lesson) -> Iterable[Cue]:
        """What lets a hook rule the check out without parsing anything."""


def kind_of(check: Check) -> Kind:
    """The module for a check."""
    return cast(Kind, import_module(f"team_pitfalls.checks.kinds.{check.kind}"))

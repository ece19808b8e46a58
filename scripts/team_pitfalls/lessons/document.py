"""A file of lessons as a value, with whatever is wrong in it."""

from typing import NamedTuple

from team_pitfalls.base.fault import Fault
from team_pitfalls.lessons.lesson import Lesson


class Document(NamedTuple):
    """The readable lessons of a file. `header` is all that stands above the first of them."""

    path: str
    header: str | None = None
    lessons: tuple[Lesson, ...] = ()
    faults: tuple[Fault, ...] = ()
    lines: tuple[int, ...] = ()  # where each lesson starts; the cache does not keep these

    @classmethod
    def unreadable(cls, path: str, error: OSError) -> "Document":
        """A file that could not be opened."""
        return cls(path, faults=(Fault(path, 1, "unreadable", f"cannot read: {error.strerror}"),))

    @property
    def damage(self) -> Fault | None:
        """The first fault that forbids a rewrite."""
        for fault in self.faults:
            if fault.is_damage:
                return fault
        return None

"""A file of lessons as a value, with whatever is wrong in it."""

from typing import NamedTuple

from team_pitfalls.base.fault import Fault
from team_pitfalls.lessons.lesson import Lesson

LEFT_OUT = "left-out"  # the code of the fault for a file that a sparse checkout does not have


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

    @classmethod
    def left_out(cls, path: str) -> "Document":
        """A file that Git has, and keeps off the disk."""
        way_out = f"run: git sparse-checkout add {path.rpartition('/')[0]}"
        said = f"the sparse checkout leaves this file out; {way_out}"
        return cls(path, faults=(Fault(path, 1, LEFT_OUT, said, severity="warning"),))

    @property
    def damage(self) -> Fault | None:
        """The first fault that forbids a rewrite."""
        for fault in self.faults:
            if fault.is_damage:
                return fault
        return None

"""A parsed file of lessons, with its faults."""

from typing import NamedTuple

from team_pitfalls.base.fault import Fault
from team_pitfalls.lessons.lesson import Lesson

LEFT_OUT = "left-out"  # This is the fault code for a file that a sparse checkout omits.


class Document(NamedTuple):
    """The readable lessons of a file. `header` is the text above the first of them."""

    path: str
    header: str | None = None
    lessons: tuple[Lesson, ...] = ()
    faults: tuple[Fault, ...] = ()
    lines: tuple[int, ...] = ()  # The first line of each lesson. The cache does not keep these.

    @classmethod
    def unreadable(cls, path: str, error: OSError) -> "Document":
        """Build the document for a file that could not be opened."""
        return cls(path, faults=(Fault(path, 1, "unreadable", f"cannot read: {error.strerror}"),))

    @classmethod
    def left_out(cls, path: str) -> "Document":
        """Build the document for a file that Git tracks, but that a sparse checkout omits."""
        way_out = f"run: git sparse-checkout add {path.rpartition('/')[0]}"
        message = f"the sparse checkout leaves this file out; {way_out}"
        return cls(path, faults=(Fault(path, 1, LEFT_OUT, message, severity="warning"),))

    @property
    def damage(self) -> Fault | None:
        """The first fault that forbids a rewrite."""
        for fault in self.faults:
            if fault.is_damage:
                return fault
        return None

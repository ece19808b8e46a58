"""A lesson file as a value, with whatever is wrong in it."""

from typing import NamedTuple

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.lessons.lesson import Lesson

FORMAT = 1


class Fault(NamedTuple):
    """Something wrong at a place in the knowledge base."""

    path: str
    line: int
    code: str
    message: str
    key: str | None = None
    severity: str = "error"

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.code} {self.message}"

    @classmethod
    def of(cls, refusal: Refusal) -> "Fault":
        """A refusal that names a file, as something to report and go on from."""
        return cls(refusal.path, refusal.line, refusal.code, refusal.message)

    @property
    def is_damage(self) -> bool:
        """Whether rewriting the file would lose something. An unknown field is kept."""
        return self.code != "unknown-field"

    def refusal(self) -> Refusal:
        """Why a write cannot go ahead."""
        code = self.code if self.code == "newer-format" else "damaged"
        way_out = "Nothing was written. Mend that file first; `pitfalls lint` lists every fault."
        return Refusal(code, f"{self}\n{way_out}")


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
        return next((fault for fault in self.faults if fault.is_damage), None)

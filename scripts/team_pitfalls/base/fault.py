"""A problem in a file, which is reported and does not stop the command."""

from typing import NamedTuple

from team_pitfalls.base.refusal import Refusal


class Fault(NamedTuple):
    """A problem at a line of a file. `key` names the lesson that it is in, if that is known."""

    path: str
    line: int
    code: str
    message: str
    key: str | None = None
    severity: str = "error"

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.code} {self.message}"

    @classmethod
    def from_refusal(cls, refusal: Refusal) -> "Fault":
        """Convert a refusal that names a file to a fault."""
        return cls(refusal.path, refusal.line, refusal.code, refusal.message)

    @property
    def is_damage(self) -> bool:
        """Whether rewriting the file would lose something. An unknown field is kept."""
        return self.code not in ("unknown-field", "unknown-setting")

    @property
    def may_lose_a_check(self) -> bool:
        """Whether the fault may keep a check from being enforced."""
        return self.code != "unknown-setting"

    def refusal(self) -> Refusal:
        """Build the refusal for a write that this fault prevents."""
        code = self.code if self.code == "newer-format" else "damaged"
        way_out = "Nothing was written. Mend that file first; `pitfalls lint` lists every fault."
        return Refusal(code, f"{self}\n{way_out}")

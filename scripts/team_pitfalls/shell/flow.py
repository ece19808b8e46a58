"""What is sure to have passed at each point of a line, whichever way the line got there.

In `make check || exit 1; git push`, where `make check` is command 0:

    after            if it succeeded   if it failed
    make check       {0}               {}
    … || exit 1      {0}               never

So `git push` is reached only with {0}. A set of positions is the bits of an int, which keeps a
long script linear. None stands for never.
"""

from typing import NamedTuple


class Flow(NamedTuple):
    """What has passed if the last command succeeded, and if it failed."""

    ok: int | None
    failed: int | None

    @property
    def either(self) -> int | None:
        """What has passed in both cases. None if this point is never reached."""
        return _common(self.ok, self.failed)

    @property
    def is_reached(self) -> bool:
        return self.ok is not None or self.failed is not None

    def succeeding(self) -> "Flow":
        """After a command that cannot fail."""
        return Flow(self.either, None)

    def failing(self) -> "Flow":
        return Flow(None, self.either)

    def undecided(self) -> "Flow":
        """After something that may fail, and proves nothing."""
        return Flow(self.either, self.either)

    def passing(self, position: int) -> "Flow":
        """After a command that may fail."""
        return Flow((self.either or 0) | 1 << position, self.either)

    def if_ok(self) -> "Flow":
        return Flow(self.ok, None)

    def if_failed(self) -> "Flow":
        return Flow(None, self.failed)

    def negated(self) -> "Flow":
        return Flow(self.failed, self.ok)

    def joined(self, other: "Flow") -> "Flow":
        """Where two ways meet."""
        return Flow(_common(self.ok, other.ok), _common(self.failed, other.failed))


NEVER = Flow(None, None)
START = Flow(0, None)


def _common(one: int | None, other: int | None) -> int | None:
    if one is None:
        return other
    return one if other is None else one & other

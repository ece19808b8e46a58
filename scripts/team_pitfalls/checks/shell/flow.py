"""Which commands are sure to have passed at each point of a line, whichever path led there.

In `make check || exit 1; git push`, where `make check` is command 0:

    after            if it succeeded   if it failed
    make check       {0}               {}
    … || exit 1      {0}               never

So `git push` is reached only with {0}. A set of positions is stored as the bits of an int, which
keeps the work linear for a long script. None means that the case never happens.
"""

from typing import NamedTuple


class Flow(NamedTuple):
    """The commands that have passed if the last command succeeded, and if it failed."""

    ok: int | None
    failed: int | None

    @property
    def always_passed(self) -> int | None:
        """The commands that have passed in both cases. None if this point is never reached."""
        return _intersect(self.ok, self.failed)

    @property
    def is_reached(self) -> bool:
        return self.ok is not None or self.failed is not None

    def after_success(self) -> "Flow":
        """Return the flow after a command that cannot fail."""
        return Flow(self.always_passed, None)

    def after_failure(self) -> "Flow":
        """Return the flow after a command that always fails."""
        return Flow(None, self.always_passed)

    def after_unknown_status(self) -> "Flow":
        """Return the flow after something that may fail, and whose success proves nothing."""
        return Flow(self.always_passed, self.always_passed)

    def after_command(self, position: int) -> "Flow":
        """Return the flow after the command at `position`, which may succeed or fail."""
        return Flow((self.always_passed or 0) | 1 << position, self.always_passed)

    def if_ok(self) -> "Flow":
        return Flow(self.ok, None)

    def if_failed(self) -> "Flow":
        return Flow(None, self.failed)

    def negated(self) -> "Flow":
        return Flow(self.failed, self.ok)

    def merge(self, other: "Flow") -> "Flow":
        """Return the flow where two paths meet: only what has passed on both is sure."""
        return Flow(_intersect(self.ok, other.ok), _intersect(self.failed, other.failed))


NEVER = Flow(None, None)
START = Flow(0, None)


def _intersect(first: int | None, second: int | None) -> int | None:
    """Intersect two bit sets. A case that never happens (None) does not restrict the other."""
    if first is None:
        return second
    if second is None:
        return first
    return first & second

"""The limits of size and depth within which a line is read. They count work, and never time."""

MAX_STEPS = 200_000  # a step is about a word, or a hundred characters of data
MAX_DEPTH = 60


class LimitExceeded(Exception):
    """A limit was reached. The message says which."""


class Limits:
    """The work budget of one line and all that it evaluates. `with` enters one nesting level."""

    def __init__(self) -> None:
        self._steps = 0
        self._depth = 0

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise LimitExceeded("it is too long")

    def spend_on(self, text: str) -> str:
        """Charge for text that is scanned or copied in one go, and return the text."""
        self.spend(1 + len(text) // 100)
        return text

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise LimitExceeded("it is nested too deeply")

    def __exit__(self, *_: object) -> None:
        self._depth -= 1

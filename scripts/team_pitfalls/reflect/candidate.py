"""What every source yields: a piece of text that may hold a lesson."""

from collections.abc import Callable
from typing import NamedTuple

from team_pitfalls.base.secrets import mask
from team_pitfalls.base.state import name_for
from team_pitfalls.base.text import BYTES_PER_TOKEN, clip, visible, with_lf

MAX_TOKENS = 300
KINDS = "correction", "error", "entry", "turn", "document"  # what matters most comes first

Tell = Callable[[str], None]  # passes a note on to the user


class Candidate(NamedTuple):
    """`context` is what the agent said around a user's turn, or the heading above a passage."""

    source: str
    kind: str
    text: str
    context: str = ""
    paths: tuple[str, ...] = ()  # that a document's rules apply to

    @property
    def id(self) -> str:
        """What tells it from any other."""
        return name_for(f"{self.source} {self.text} {self.context}")


def safe(text: str, budget: int = MAX_TOKENS) -> str:
    """Text that is fit to show a model. Secrets are masked before a cut can split one."""
    start = text[: budget * BYTES_PER_TOKEN + 10_000]
    return clip(mask(visible(with_lf(start))).strip(), budget)

"""What every source yields: a piece of text that may hold a lesson."""

from collections.abc import Callable
from typing import NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.secrets import mask
from team_pitfalls.base.text import (
    BYTES_PER_TOKEN,
    clip_to_tokens,
    normalize_newlines,
    strip_hidden_characters,
)
from team_pitfalls.state.folder import hash_to_name

MAX_TOKENS = 300
# Candidates are shown in this order, the most important kind first.
KINDS = "correction", "error", "entry", "review", "turn", "document"

Tell = Callable[[str], None]  # passes a note on to the user


class Thread(NamedTuple):
    """The details of a code review thread. An empty `suggestion` asks to delete the lines."""

    url: str
    at: str
    task: str | None
    path: str
    code: str
    suggestion: str | None
    can_write: bool  # whether its writer is known to have write access


class Candidate(NamedTuple):
    """A piece of text that may hold a lesson.

    `context` is the agent's words around a turn, the replies to a comment, or a passage's heading.
    """

    source: str
    kind: str
    text: str
    context: str = ""
    paths: tuple[str, ...] = ()  # the globs that a document's rules apply to
    is_loaded: bool = False  # whether a client puts that document before its model
    thread: Thread | None = None

    @property
    def id(self) -> str:
        """A stable identifier, used to remember that the candidate was shown."""
        if self.thread:
            return hash_to_name(self.thread.url)
        return hash_to_name(f"{self.source} {self.text} {self.context}")

    def to_json(self) -> Json:
        data: Json = self._asdict()
        del data["is_loaded"], data["thread"]
        if self.thread:
            data |= self.thread._asdict()
        return data


def sanitize(text: str, budget: int = MAX_TOKENS, keeps_indent: bool = False) -> str:
    """Make text fit to show a model. Secrets are masked first, since clipping could split one."""
    start = text[: budget * BYTES_PER_TOKEN + 10_000]
    shown = mask(strip_hidden_characters(normalize_newlines(start)))
    return clip_to_tokens(shown.rstrip() if keeps_indent else shown.strip(), budget)

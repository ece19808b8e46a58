"""Where a client stores its conversations, and how `reflect` reads them."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator

from team_pitfalls.agents.clients.event import Message
from team_pitfalls.agents.clients.parts.config import ClientConfig
from team_pitfalls.base.json_object import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Transcripts(ABC):
    """A client's transcripts: files of JSON Lines, or databases whose rows are such lines."""

    globs: tuple[str, ...]  # These are relative to `get_folder()`.

    def __init__(self, config: ClientConfig) -> None:
        self.config = config

    def get_folder(self) -> str:
        """The folder under which they are stored."""
        return self.config.user_folder()

    def list_memory_files(self, project: str) -> list[str]:
        """List the notes that the client keeps by itself for a project's main worktree."""
        return []

    @abstractmethod
    def parse_row(self, row: Json) -> Iterator[Message]:
        """Yield the messages in one row of a transcript. Raises one of `JSON_SHAPE_ERRORS`."""

    def find_cwd(self, file: str, head: str) -> str | None:
        """Where a conversation took place, given the start of its transcript."""
        cwd_match = re.search(r'"cwd": ?("(?:[^"\\\n]|\\["\\/]|\\u[0-9a-f]{4})*")', head)
        return str(json.loads(cwd_match[1])) if cwd_match else None

    def is_filed_under(self, project: str, file: str, head: str) -> bool:
        """Whether a transcript belongs to a project, judging by where or how it is stored."""
        return False

    def list_conversations(self, database: str) -> list[tuple[str, str]]:
        """The id and the folder of each conversation in a database."""
        return []

    def read_rows(self, database: str, conversation: str) -> Iterator[str]:
        """One conversation in a database, as lines of JSON."""
        return iter(())


def query_database(database: str, sql: str, *values: str) -> "Iterator[Any]":
    """The rows of a client's own database, which is only read. Raises ValueError."""
    import sqlite3  # These are imported here to keep the gate quick.
    from contextlib import closing
    from pathlib import Path

    try:
        read_only_uri = f"{Path(database).absolute().as_uri()}?mode=ro"
        with closing(sqlite3.connect(read_only_uri, uri=True)) as connection:
            yield from connection.execute(sql, values)
    except sqlite3.Error as error:
        raise ValueError(error) from None

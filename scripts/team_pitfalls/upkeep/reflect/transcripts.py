"""Finding the clients' conversations, and reading one as a stream of messages."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

from team_pitfalls.agents.clients.client import Client
from team_pitfalls.agents.clients.event import Message
from team_pitfalls.agents.clients.table import CLIENTS
from team_pitfalls.base.json_object import JSON_SHAPE_ERRORS
from team_pitfalls.base.system import is_within
from team_pitfalls.base.text import MAX_FILE_BYTES
from team_pitfalls.knowledge.layers.naming import resolve_repo_name
from team_pitfalls.knowledge.layers.scope import Scope, find_project_at
from team_pitfalls.upkeep.reflect.candidate import Tell

_JSONL_SUFFIX = ".jsonl"
_DATABASE_SUFFIXES = ".db", ".sqlite", ".json"
_HEAD_BYTES = 200_000
_PROGRESS_BYTES = 50_000_000


class Transcript(NamedTuple):
    """A conversation's file and its client. In a database, `part` is the conversation's id."""

    file: Path
    client: Client
    part: str = ""

    @property
    def id(self) -> str:
        """An identifier that stays the same when a client moves the file to an archive."""
        if self.part:
            return self.part
        name_holds_uuid = len(self.file.stem) >= 36
        return self.file.name if name_holds_uuid else str(self.file)

    @property
    def size(self) -> int:
        with self.open() as stream:
            return stream.seek(0, os.SEEK_END)

    def open(self) -> BinaryIO:
        """Open the conversation as a stream of JSON Lines."""
        if not self.part:
            return self.file.open("rb")
        lines = BytesIO()
        with suppress(*JSON_SHAPE_ERRORS):  # what could be read is kept
            for row in self.client.transcripts.read_rows(str(self.file), self.part):
                lines.write(f"{row}\n".encode())
        lines.seek(0)
        return lines


def list_search_patterns() -> list[str]:
    """List the globs under which transcripts are searched for."""
    patterns = []
    for client in CLIENTS.values():
        for glob in client.transcripts.globs:
            patterns.append(f"{client.transcripts.get_folder()}/{glob}")
    return patterns


def find_transcripts(scope: Scope) -> list[Transcript]:
    """The repo's transcripts, oldest first."""
    if not scope.project:
        return []
    transcripts = []
    for client in CLIENTS.values():
        for glob in client.transcripts.globs:
            for file in filter(Path.is_file, Path(client.transcripts.get_folder()).glob(glob)):
                transcripts += _find_repo_transcripts(file, client, scope)
    return sorted(transcripts, key=lambda transcript: os.path.getmtime(transcript.file))


def find_transcripts_in_file(file: Path) -> list[Transcript]:
    """The conversations in a file that the user named, by the first client that can read it."""
    if file.suffix in _DATABASE_SUFFIXES:
        transcripts = []
        for client in CLIENTS.values():
            for conversation_id, _ in _list_conversations(file, client):
                transcripts.append(Transcript(file, client, conversation_id))
        return transcripts
    if file.suffix != _JSONL_SUFFIX:
        return []
    with file.open("rb") as stream:
        while line := stream.readline(MAX_FILE_BYTES):
            for client in CLIENTS.values():
                if _parse_messages(line, client):
                    return [Transcript(file, client)]
    return []


class Reader:
    """Reads a transcript's messages from a byte offset on.

    `end` is the offset at which the next run resumes. `skipped` counts the unreadable lines.
    """

    def __init__(self, transcript: Transcript, start: int, tell: Tell) -> None:
        self.start = self.end = start  # of the row that was read last
        self.size = transcript.size
        self.skipped = 0
        self._transcript = transcript
        self._tell = tell

    def messages(self) -> Iterator[Message]:
        """Each message from the start on."""
        file, client, _ = self._transcript
        size = self.size
        with self._transcript.open() as stream:
            stream.seek(self.end if self.end <= size else 0)
            while line := stream.readline(MAX_FILE_BYTES):
                messages = _parse_messages(line, client)
                if messages is None:
                    self.skipped += 1
                    if not _skip_to_line_end(line, stream):
                        return  # The line may still be being written, so the next run reads it.
                if stream.tell() // _PROGRESS_BYTES > self.end // _PROGRESS_BYTES:
                    self._tell(f"Reading {file.name}: {stream.tell() / size:.0%}")
                self.start, self.end = self.end, stream.tell()
                yield from messages or ()


def _parse_messages(line: bytes, client: Client) -> list[Message] | None:
    """Return the messages in a line, or None if the line cannot be read."""
    try:
        return list(client.transcripts.parse_row(dict(json.loads(line)))) if line.strip() else []
    except JSON_SHAPE_ERRORS:
        return None


def _skip_to_line_end(part: bytes, stream: BinaryIO) -> bool:
    """Read past the rest of a line. Return False if the file ends before the line does."""
    while part and not part.endswith(b"\n"):
        part = stream.readline(1_000_000)
    return bool(part)


def _list_conversations(database: Path, client: Client) -> list[tuple[str, str]]:
    """List the id and the working folder of each conversation in a client's database."""
    try:
        return client.transcripts.list_conversations(str(database))
    except JSON_SHAPE_ERRORS:
        return []


def _find_repo_transcripts(file: Path, client: Client, scope: Scope) -> list[Transcript]:
    if file.suffix != _JSONL_SUFFIX:
        parts = _list_conversations(file, client)
        return [
            Transcript(file, client, id) for id, folder in parts if _belongs_to_repo(folder, scope)
        ]
    with file.open("rb") as stream:
        head = stream.read(_HEAD_BYTES).decode(errors="replace")
    is_filed_here = client.transcripts.is_filed_under(str(scope.project), str(file), head)
    folder = client.transcripts.find_cwd(str(file), head)
    return [Transcript(file, client)] if _belongs_to_repo(folder, scope, is_filed_here) else []


def _belongs_to_repo(folder: str | None, scope: Scope, is_filed_here: bool = False) -> bool:
    project = find_project_at(folder) if folder and os.path.isdir(folder) else None
    if project:
        if project == scope.project:
            return True
        return resolve_repo_name(project, scope.settings.repos, scope.kb) == scope.repo
    return is_filed_here or is_within(folder or "", str(scope.project))

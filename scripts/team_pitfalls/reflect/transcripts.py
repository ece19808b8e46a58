"""Finding the clients' conversations, and reading one as a stream of messages."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

from team_pitfalls.base.system import is_within
from team_pitfalls.base.text import MAX_FILE_BYTES
from team_pitfalls.clients.client import MISSHAPEN, Client
from team_pitfalls.clients.event import Message
from team_pitfalls.clients.table import CLIENTS
from team_pitfalls.reflect.candidate import Tell
from team_pitfalls.store.naming import repo_name
from team_pitfalls.store.scope import Scope, project_at

_LINES = ".jsonl"
_DATABASES = ".db", ".sqlite", ".json"
_HEAD_BYTES = 200_000
_PROGRESS_BYTES = 50_000_000


class Transcript(NamedTuple):
    """A conversation's file, and the client that wrote it. In a database, it is one `part`."""

    file: Path
    client: Client
    part: str = ""

    @property
    def id(self) -> str:
        """What it is known by, also after a client has moved it to an archive."""
        has_its_id_in_its_name = len(self.file.stem) >= 36
        return self.part or (self.file.name if has_its_id_in_its_name else str(self.file))

    @property
    def size(self) -> int:
        with self.open() as stream:
            return stream.seek(0, os.SEEK_END)

    def open(self) -> BinaryIO:
        """Its lines of JSON."""
        if not self.part:
            return self.file.open("rb")
        lines = BytesIO()
        with suppress(*MISSHAPEN):  # what could be read is kept
            lines.writelines(
                f"{row}\n".encode() for row in self.client.rows_of(str(self.file), self.part)
            )
        lines.seek(0)
        return lines


def searched() -> list[str]:
    """The patterns under which transcripts are sought."""
    return [
        f"{each.data_folder()}/{glob}" for each in CLIENTS.values() for glob in each.transcripts
    ]


def find_transcripts(scope: Scope) -> list[Transcript]:
    """The repo's transcripts, oldest first."""
    found = []
    for client in CLIENTS.values() if scope.project else ():
        for glob in client.transcripts:
            for file in filter(Path.is_file, Path(client.data_folder()).glob(glob)):
                found += _of_the_repo(file, client, scope)
    return sorted(found, key=lambda transcript: os.path.getmtime(transcript.file))


def named_transcripts(file: Path) -> list[Transcript]:
    """The conversations in a file that the user named, by the first client that can read it."""
    if file.suffix != _LINES:
        clients = CLIENTS.values() if file.suffix in _DATABASES else ()
        return [Transcript(file, each, id) for each in clients for id, _ in _parts(file, each)]
    with file.open("rb") as stream:
        while line := stream.readline(MAX_FILE_BYTES):
            for client in CLIENTS.values():
                if _messages_in(line, client):
                    return [Transcript(file, client)]
    return []


class Reader:
    """`end` is where the next run goes on; `skipped` counts the lines that could not be read."""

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
                found = _messages_in(line, client)
                if found is None:
                    self.skipped += 1
                    if not _skip_to_line_end(line, stream):
                        return  # still being written, perhaps: it is read again next time
                if stream.tell() // _PROGRESS_BYTES > self.end // _PROGRESS_BYTES:
                    self._tell(f"Reading {file.name}: {stream.tell() / size:.0%}")
                self.start, self.end = self.end, stream.tell()
                yield from found or ()


def _messages_in(line: bytes, client: Client) -> list[Message] | None:
    """None for a line that cannot be read."""
    try:
        return list(client.messages_in(dict(json.loads(line)))) if line.strip() else []
    except MISSHAPEN:
        return None


def _skip_to_line_end(part: bytes, stream: BinaryIO) -> bool:
    while part and not part.endswith(b"\n"):
        part = stream.readline(1_000_000)
    return bool(part)


def _parts(database: Path, client: Client) -> list[tuple[str, str]]:
    try:
        return client.conversations_in(str(database))
    except MISSHAPEN:
        return []


def _of_the_repo(file: Path, client: Client, scope: Scope) -> list[Transcript]:
    if file.suffix != _LINES:
        parts = _parts(file, client)
        return [Transcript(file, client, id) for id, folder in parts if _is_here(folder, scope)]
    with file.open("rb") as stream:
        head = stream.read(_HEAD_BYTES).decode(errors="replace")
    is_filed_here = client.is_filed_under(str(scope.project), str(file), head)
    folder = client.folder_of_transcript(str(file), head)
    return [Transcript(file, client)] if _is_here(folder, scope, is_filed_here) else []


def _is_here(folder: str | None, scope: Scope, is_filed_here: bool = False) -> bool:
    if folder and os.path.isdir(folder) and (project := project_at(folder)):
        if project == scope.project:
            return True
        return repo_name(project, scope.settings.repos, scope.kb) == scope.repo
    return is_filed_here or is_within(folder or "", str(scope.project))

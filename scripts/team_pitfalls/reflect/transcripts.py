"""Finding the clients' conversations, and reading one as a stream of messages."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from team_pitfalls.base.disk import is_within
from team_pitfalls.base.text import MAX_FILE_BYTES
from team_pitfalls.clients import CLIENTS
from team_pitfalls.clients.client import MISSHAPEN, Client
from team_pitfalls.clients.event import Message
from team_pitfalls.reflect.candidate import Tell
from team_pitfalls.store.naming import repo_name
from team_pitfalls.store.scope import Scope, project_at

_HEAD_BYTES = 200_000
_PROGRESS_BYTES = 50_000_000


class Transcript(NamedTuple):
    """A conversation's file, and the client that wrote it."""

    file: Path
    client: Client

    @property
    def id(self) -> str:
        """What it is known by, also after a client has moved it to an archive."""
        has_its_id_in_its_name = len(self.file.stem) >= 36
        return self.file.name if has_its_id_in_its_name else str(self.file)

    @property
    def size(self) -> int:
        return self.file.stat().st_size


def searched() -> list[str]:
    """The patterns under which transcripts are sought."""
    return [
        f"{each.user_folder()}/{glob}" for each in CLIENTS.values() for glob in each.transcripts
    ]


def find_transcripts(scope: Scope) -> list[Transcript]:
    """The repo's transcripts, oldest first."""
    found = []
    for client in CLIENTS.values():
        for glob in client.transcripts:
            for file in Path(client.user_folder()).glob(glob):
                if file.is_file() and _is_about(Transcript(file, client), scope):
                    found.append(Transcript(file, client))
    return sorted(found, key=lambda transcript: os.path.getmtime(transcript.file))


def named_transcript(file: Path) -> Transcript | None:
    """A file that the user named, with the first client that finds a message in it."""
    with file.open("rb") as stream:
        while line := stream.readline(MAX_FILE_BYTES):
            for client in CLIENTS.values():
                if _messages_in(line, client):
                    return Transcript(file, client)
    return None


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
        file, client = self._transcript
        size = self.size
        with file.open("rb") as stream:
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


def _is_about(transcript: Transcript, scope: Scope) -> bool:
    if scope.project is None:
        return False
    file, client = transcript
    with file.open("rb") as stream:
        head = stream.read(_HEAD_BYTES).decode(errors="replace")
    folder = client.folder_of_transcript(str(file), head)
    if folder and os.path.isdir(folder) and (project := project_at(folder)):
        if project == scope.project:
            return True
        return repo_name(project, scope.settings.repos, scope.kb) == scope.repo
    root = str(scope.project)
    return client.is_filed_under(root, str(file), head) or is_within(folder or "", root)

"""What each client's adapter does. A client is one file here, and one row of `CLIENTS`."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator

from team_pitfalls.base.json_object import Json
from team_pitfalls.clients.event import Event, Message, Reply

TIMEOUT_SECONDS = 10  # of an installed hook
# An agent may run these unasked. None runs another program, changes a setting, or uses the network.
ALLOWED_VERBS = "precheck", "search", "show", "list", "add", "update", "review"
# What reading JSON raises when it does not have the shape that was expected.
MISSHAPEN = ValueError, LookupError, TypeError, AttributeError, RecursionError


class Client(ABC):
    """All that is particular to one agent client."""

    title: str

    # Its events in, and our replies out.

    drops_early_context = False  # whether it drops context given at the start or before a tool
    can_ask = False  # whether it asks the user before a tool, and denies if nobody is there
    session_variable: str | None = None  # names the conversation in the agent's shell

    @abstractmethod
    def read_event(self, payload: Json) -> Event | None:
        """The event; None for one that is of no concern. Raises one of `MISSHAPEN`."""

    @abstractmethod
    def write_reply(self, reply: Reply, event: Event | None) -> Json:
        """A reply as the client takes it. With no event, there is only a notice."""

    # Its settings.

    folder_name: str  # in a project, and by default in the user's home
    settings_file: str  # in that folder
    needs_approval = ""  # what the user must do before the hooks run, which we cannot check
    finds_project_from_subfolders = True

    def folder(self, project: str | os.PathLike[str] | None) -> str:
        """Its settings folder: a project's, or the user's."""
        return os.path.join(project, self.folder_name) if project else self.user_folder()

    def user_folder(self) -> str:
        return os.path.expanduser(f"~/{self.folder_name}")

    @abstractmethod
    def with_hooks(self, settings: Json, command: str) -> Json:
        """Settings in which each event runs a command, once. Raises one of `MISSHAPEN`."""

    @abstractmethod
    def without_hooks(self, settings: Json) -> Json:
        """Settings without what is ours. Raises one of `MISSHAPEN`."""

    def permission_file(self, project: str | os.PathLike[str] | None) -> tuple[str, str] | None:
        """The path and text of a file that permits `ALLOWED_VERBS`, unless the settings do."""
        return None

    # The client's own side of a hook, which `doctor` plays.

    @abstractmethod
    def commands_for(self, settings: Json, kind: str) -> list[str]:
        """Our command for each event of a kind. Raises a Refusal if one would not run."""

    @abstractmethod
    def sees_other_tools(self, settings: Json) -> bool:
        """Whether our hook runs before reads and MCP calls too. An old install's does not."""

    @abstractmethod
    def write_event(self, event: Event) -> Json:
        """The payload for a start, a prompt, or a command that is about to run."""

    @abstractmethod
    def read_reply(self, answer: Json) -> Reply:
        """What the client would make of a hook's answer."""

    # Its transcripts.

    transcripts: tuple[str, ...] = ()  # globs, from the user's folder

    @abstractmethod
    def messages_in(self, row: Json) -> Iterator[Message]:
        """What one row says. Raises one of `MISSHAPEN`."""

    @abstractmethod
    def folder_of_transcript(self, file: str, head: str) -> str | None:
        """Where a conversation took place, given the start of its transcript."""

    def is_filed_under(self, project: str, file: str, head: str) -> bool:
        """Whether a transcript is a project's, going by how the client has filed it."""
        return False

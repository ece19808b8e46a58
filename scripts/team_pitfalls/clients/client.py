"""What each client's adapter does. A client is one file here, and one row of `CLIENTS`."""

import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator

from team_pitfalls.base.disk import PACKAGE, read_or_empty
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import PROJECT_LAUNCHER
from team_pitfalls.clients.event import Event, Message, Reply

TIMEOUT_SECONDS = 10  # of an installed hook
INSTALL_SECONDS = 300  # of the one that may have to install us first
# What reading JSON raises when it does not have the shape that was expected.
MISSHAPEN = ValueError, LookupError, TypeError, AttributeError, RecursionError
OUR_COMMAND = r"pitfalls'? hook \w+"
CANNOT_START = "team-pitfalls could not start, so no lesson is in force. Run: pitfalls doctor"

Project = str | os.PathLike[str] | None  # None stands for the user's own settings


class Client(ABC):
    """All that is particular to one agent client."""

    title: str
    caveat = ""  # what `doctor` must own up to

    # Its events in, and our replies out.

    deaf_at: tuple[str, ...] = ()  # the kinds of event at which it drops the context that we give
    repeats_the_start = False  # whether it asks for the pre-check anew, for each request or turn
    starts_with_the_prompt = False  # whether its hooks for the two may run side by side
    answer_field: str | None = None  # where its stop has the agent's final answer, if it does
    can_ask = False  # whether it asks the user before a tool, and denies if nobody is there
    session_variable: str | None = None  # names the conversation in the agent's shell
    borrowers: tuple[str, ...] = ()  # the other clients that run the hooks in its settings
    may_skip_the_start = False  # whether a conversation can begin with no hook that is heard

    @abstractmethod
    def read_event(self, payload: Json) -> Event | None:
        """The event; None for one that is of no concern. Raises one of `MISSHAPEN`."""

    @abstractmethod
    def write_reply(self, reply: Reply, event: Event | None) -> Json:
        """A reply as the client takes it. With no event, there is only a notice."""

    def hears(self, event: Event) -> bool:
        """Whether context in the reply to an event reaches the model."""
        return event.kind not in self.deaf_at

    def has_sent(self, payload: Json) -> bool:
        """Whether it is this client that runs a hook which another has lent."""
        return False

    # Its settings.

    folder_name: str  # in a project, and by default in the user's home
    folder_variable: str | None = None  # moves the user's folder
    settings_file: str | None = None  # JSON in that folder, which we add to
    takes_comments = False  # in its JSON
    needs_approval = ""  # what the user must do before the hooks run
    finds_project_from_subfolders = True
    project_signs: tuple[str, ...] = ()  # of its use in a project. With none, `init` passes it by
    # Git runs an alias at the project's root, and with its own sh. So one line serves every
    # system, and every shell that a client may start a hook in.
    launcher_alias = f'"alias.pitfalls=!sh {PROJECT_LAUNCHER}"'

    def folder(self, project: Project) -> str:
        """Its settings folder: a project's, or the user's."""
        return os.path.join(project, self.folder_name) if project else self.user_folder()

    def user_folder(self) -> str:
        moved = os.environ.get(self.folder_variable or "")
        return moved or os.path.expanduser(f"~/{self.folder_name}")

    def skills_folder(self, project: Project) -> str:
        return f"{self.folder(project)}/skills"

    def settings_path(self, project: Project) -> str | None:
        return self.settings_file and f"{self.folder(project)}/{self.settings_file}"

    def hooks_path(self, project: Project) -> str:
        """The file in which our command stands."""
        return f"{self.folder(project)}/{self.settings_file}"

    def has_hooks(self, project: Project) -> bool:
        return re.search(OUR_COMMAND, read_or_empty(self.hooks_path(project))) is not None

    def with_hooks(self, settings: Json, command: str) -> Json:
        """Settings in which each event runs a command, once. Raises one of `MISSHAPEN`."""
        return settings

    def without_hooks(self, settings: Json) -> Json:
        """Settings without what is ours. Raises one of `MISSHAPEN`."""
        return settings

    def own_files(self, project: Project, command: str) -> dict[str, tuple[str, str]]:
        """Files that are ours alone, by path: what each is called, and its text."""
        return {}

    def switch_files(self, project: Project) -> list[str]:
        """Every file in which hooks can be turned off, the strongest last."""
        return [path for place in (None, project) if (path := self.settings_path(place))]

    def hooks_are_on(self, settings: Json) -> bool | None:
        """What one such file says, if it says anything."""
        return not settings["disableAllHooks"] if "disableAllHooks" in settings else None

    # Its rule files with paths, which `export --for` writes.

    rules_folder = ""  # in a project
    rules_ending = ""

    def rule_front_matter(self, globs: list[str]) -> str:
        """What scopes a rule file to some globs, or with none to the whole project."""
        return ""

    # The client's own side of a hook, which `doctor` plays.

    @abstractmethod
    def commands_for(self, settings: Json, project: Project, kind: str) -> list[str]:
        """Our command for each event of a kind. Raises a Refusal if one would not run."""

    def has_approved(self, hooks_file: str, cwd: str) -> bool | None:
        """Whether the user has approved our hooks in a file. None if the client cannot say."""
        return None

    def sees_other_tools(self, settings: Json, kind: str) -> bool:
        """Whether our hook runs before MCP calls, or after them. An old install's does not."""
        return True

    def sees_powershell(self, settings: Json) -> bool:
        """Whether our hook runs before its tool for PowerShell. An old install's does not."""
        return True

    @abstractmethod
    def write_event(self, event: Event) -> Json:
        """The payload for a start, a prompt, or a command that is about to run."""

    @abstractmethod
    def read_reply(self, answer: Json) -> Reply:
        """What the client would make of a hook's answer."""

    # Its transcripts: files of JSON Lines, or databases that give such lines.

    transcripts: tuple[str, ...] = ()  # globs, from `data_folder`

    def data_folder(self) -> str:
        return self.user_folder()

    @abstractmethod
    def messages_in(self, row: Json) -> Iterator[Message]:
        """What one row says. Raises one of `MISSHAPEN`."""

    def folder_of_transcript(self, file: str, head: str) -> str | None:
        """Where a conversation took place, given the start of its transcript."""
        named = re.search(r'"cwd": ?("(?:[^"\\\n]|\\["\\/]|\\u[0-9a-f]{4})*")', head)
        return str(json.loads(named[1])) if named else None

    def is_filed_under(self, project: str, file: str, head: str) -> bool:
        """Whether a transcript is a project's, going by how the client has filed it."""
        return False

    def conversations_in(self, database: str) -> list[tuple[str, str]]:
        """The id and the folder of each conversation."""
        return []

    def rows_of(self, database: str, conversation: str) -> Iterator[str]:
        """One conversation, as lines of JSON."""
        return iter(())


def client_named(name: str) -> Client | None:
    """A row of `CLIENTS`, from the file of its name. A hook cannot wait for all the others."""
    if not name.isalpha() or not os.path.exists(f"{PACKAGE}/clients/{name}.py"):
        return None
    module = __import__(f"team_pitfalls.clients.{name}", fromlist=["CLIENT"])
    return getattr(module, "CLIENT", None)

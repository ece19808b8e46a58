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

TIMEOUT_SECONDS = 10  # The timeout of an installed hook.
INSTALL_SECONDS = 300  # The timeout of the hook that may have to install this tool first.
# What reading JSON raises when it does not have the shape that was expected.
JSON_SHAPE_ERRORS = ValueError, LookupError, TypeError, AttributeError, RecursionError
OUR_COMMAND = r"pitfalls'? hook \w+"
CANNOT_START = "team-pitfalls could not start, so no lesson is in force. Run: pitfalls doctor"

Project = str | os.PathLike[str] | None  # None stands for the user's own settings


class Client(ABC):
    """All that is particular to one agent client."""

    title: str
    caveat = ""  # A known limitation, which `doctor` reports.

    # Reading the client's events, and writing our replies.

    # The kinds of event at which the client drops the context in our reply.
    drops_context_on: tuple[str, ...] = ()
    # Whether it asks for the pre-check again for each request or turn.
    repeats_start_event = False
    # Whether its start hook and its prompt hook may run at the same time.
    start_races_with_prompt = False
    # The field of its stop event that holds the agent's final answer, if there is one.
    answer_field: str | None = None
    # Whether it can ask the user before a tool call, and denies the call if nobody is there.
    can_ask = False
    # The environment variable that holds the conversation's id in the agent's shell.
    session_variable: str | None = None
    # The other clients that also run the hooks in this client's settings.
    hooks_also_run_by: tuple[str, ...] = ()
    # Whether a conversation can begin without a start hook whose reply reaches the model.
    may_skip_the_start = False

    @abstractmethod
    def read_event(self, payload: Json) -> Event | None:
        """The event; None for one that is of no concern. Raises one of `JSON_SHAPE_ERRORS`."""

    @abstractmethod
    def write_reply(self, reply: Reply, event: Event | None) -> Json:
        """A reply as the client takes it. With no event, there is only a notice."""

    def delivers_context(self, event: Event) -> bool:
        """Whether context in the reply to an event reaches the model."""
        return event.kind not in self.drops_context_on

    def is_sender_of(self, payload: Json) -> bool:
        """Whether this client sent a payload to a hook that was installed for another client."""
        return False

    # The client's settings.

    folder_name: str  # Its settings folder in a project, and by default in the user's home.
    folder_variable: str | None = None  # The environment variable that moves the user's folder.
    settings_file: str | None = None  # The JSON file in that folder to which we add our hooks.
    takes_comments = False  # Whether its JSON files may contain comments.
    needs_approval = ""  # What the user must do before the hooks run.
    finds_project_from_subfolders = True
    # The paths that show that a project uses this client. If none are listed, `init` skips it.
    project_markers: tuple[str, ...] = ()
    # Git runs an alias at the project's root, and with its own sh. So one line serves every
    # system, and every shell that a client may start a hook in.
    launcher_alias = f'"alias.pitfalls=!sh {PROJECT_LAUNCHER}"'

    def folder(self, project: Project) -> str:
        """Its settings folder: a project's, or the user's."""
        return os.path.join(project, self.folder_name) if project else self.user_folder()

    def user_folder(self) -> str:
        override = os.environ.get(self.folder_variable or "")
        return override or os.path.expanduser(f"~/{self.folder_name}")

    def skills_folder(self, project: Project) -> str:
        return f"{self.folder(project)}/skills"

    def settings_path(self, project: Project) -> str | None:
        if not self.settings_file:
            return None
        return f"{self.folder(project)}/{self.settings_file}"

    def hooks_path(self, project: Project) -> str:
        """Return the file that contains our hook command."""
        return f"{self.folder(project)}/{self.settings_file}"

    def has_hooks(self, project: Project) -> bool:
        return re.search(OUR_COMMAND, read_or_empty(self.hooks_path(project))) is not None

    def with_hooks(self, settings: Json, command: str) -> Json:
        """Settings in which each event runs a command, once. Raises one of `JSON_SHAPE_ERRORS`."""
        return settings

    def without_hooks(self, settings: Json) -> Json:
        """Return the settings without our entries. Raises one of `JSON_SHAPE_ERRORS`."""
        return settings

    def own_files(self, project: Project, command: str) -> dict[str, tuple[str, str]]:
        """Return the files that we write whole, by path, each as a description and its text."""
        return {}

    def list_hook_switch_files(self, project: Project) -> list[str]:
        """Return every file in which hooks can be turned off. Later files take precedence."""
        paths = [self.settings_path(None), self.settings_path(project)]
        return [path for path in paths if path]

    def hooks_are_on(self, settings: Json) -> bool | None:
        """Whether one settings file turns hooks on or off. None if it does neither."""
        if "disableAllHooks" not in settings:
            return None
        return not settings["disableAllHooks"]

    # Its rule files with paths, which `export --for` writes.

    rules_folder = ""  # Relative to the project's root.
    rule_file_suffix = ""  # The suffix of a rule file's name.

    def rule_front_matter(self, globs: list[str]) -> str:
        """Return front matter that limits a rule file to the globs, if there are any."""
        return ""

    # The client's own side of a hook, which `doctor` simulates.

    @abstractmethod
    def find_hook_commands(self, settings: Json, project: Project, kind: str) -> list[str]:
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

    transcripts: tuple[str, ...] = ()  # Globs, relative to `data_folder`.

    def data_folder(self) -> str:
        return self.user_folder()

    @abstractmethod
    def messages_in(self, row: Json) -> Iterator[Message]:
        """Yield the messages in one row of a transcript. Raises one of `JSON_SHAPE_ERRORS`."""

    def find_transcript_cwd(self, file: str, head: str) -> str | None:
        """Where a conversation took place, given the start of its transcript."""
        cwd_match = re.search(r'"cwd": ?("(?:[^"\\\n]|\\["\\/]|\\u[0-9a-f]{4})*")', head)
        return str(json.loads(cwd_match[1])) if cwd_match else None

    def is_filed_under(self, project: str, file: str, head: str) -> bool:
        """Whether a transcript belongs to a project, judging by where or how it is stored."""
        return False

    def list_conversations(self, database: str) -> list[tuple[str, str]]:
        """The id and the folder of each conversation."""
        return []

    def rows_of(self, database: str, conversation: str) -> Iterator[str]:
        """One conversation, as lines of JSON."""
        return iter(())


def load_client(name: str) -> Client | None:
    """Return the client with this name, or None.

    Only its own module is imported, because importing all of `CLIENTS` would slow a hook down.
    """
    if not name.isalpha() or not os.path.exists(f"{PACKAGE}/clients/{name}.py"):
        return None
    module = __import__(f"team_pitfalls.clients.{name}", fromlist=["CLIENT"])
    return getattr(module, "CLIENT", None)

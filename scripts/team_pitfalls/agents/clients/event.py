"""What passes between a client and us, in terms that no client owns."""

import os

from team_pitfalls.base.edit import Edit
from team_pitfalls.base.names import BASH, MARK
from team_pitfalls.base.system import normalize_path, resolve_real_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from team_pitfalls.checks.shell.script import Script

START = "start"
PROMPT = "prompt"
BEFORE = "before"  # Before a tool call.
AFTER = "after"  # After a tool call.
STOP = "stop"


class Event:
    """One of the five kinds above. `name` is the client's own name for the event."""

    def __init__(self, kind: str, cwd: str, name: str = "") -> None:
        self.kind = kind
        self.cwd = cwd
        self.name = name
        self.other_roots: list[str] = []  # The other folders of a workspace that has several.
        self.is_for_another_root = False  # Whether this repeats an event for one of those folders.
        self.session = ""
        self.agent = ""  # The subagent's id, if the event comes from one.
        self.call_id = ""  # The tool call's id, if the client gives one.
        self.text = ""  # What the user typed, or a command's output.
        self.command: str | None = None
        self.language = BASH  # The shell language of the command.
        self.edits: list[tuple[str, Edit]] = []  # Each file's full path, with its edit.
        self.tools: list[tuple[str, str]] = []  # Each tool's name as checks use it, with its input.
        self.passed: bool | None = None  # None if it is not known how the command ended.
        self.resumes = False  # Whether a start continues an earlier conversation.
        self.keeps_context = False  # Whether the model still has its earlier context at that start.
        self.answer = ""  # The agent's final message, at a stop.
        self.repeated = False  # Whether a hook has already blocked this stop once.

    def locate(self, path: str) -> str:
        """Return the full path, whichever form the client gave it in."""
        return normalize_path(os.path.join(self.cwd, normalize_path(path)))

    def read_script(self) -> "Script":
        """Work out what the command would do. The result is cached."""
        from team_pitfalls.checks.shell.script import read_shell  # Only shell lines wait for it.

        return read_shell(self.command or "", resolve_real_path(self.cwd), self.language)

    @property
    def calls_mcp(self) -> bool:
        return any("/" in name for name, _ in self.tools)


class Reply:
    """`context` and `block` reach the model; `notice` and the question `ask` reach the user."""

    def __init__(self, context: str = "", block: str = "", notice: str = "", ask: str = "") -> None:
        self.context = context
        self.block = block
        self.notice = notice
        self.ask = ask

    @property
    def notice_for_the_model(self) -> str:
        """The notice, for a client that would not show it to the user."""
        if not self.notice:
            return ""
        return f"{MARK} Tell the user: {self.notice}"


class Message:
    """A part of a transcript.

    `role` is "user", "agent", "interjected" (the user's words in the middle of a turn), "ran" (a
    command) or "failed" (a failed command's output). `id` links a failure to its command, and
    identifies a repeated row.
    """

    def __init__(self, role: str, text: str, id: str | None = None) -> None:
        if not isinstance(text, str):
            raise TypeError("a message is text")
        self.role = role
        self.text = text
        self.id = id

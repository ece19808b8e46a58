"""What passes between a client and us, in terms that no client owns."""

import os

from team_pitfalls.base.edit import Edit
from team_pitfalls.base.names import BASH, MARK
from team_pitfalls.base.system import plain_path

START = "start"
PROMPT = "prompt"
BEFORE = "before"  # a tool
AFTER = "after"  # a tool
STOP = "stop"


class Event:
    """One of the five kinds above. `name` is the client's own word for it."""

    def __init__(self, kind: str, cwd: str, name: str = "") -> None:
        self.kind = kind
        self.cwd = cwd
        self.name = name
        self.other_roots: list[str] = []  # of a workspace with several folders
        self.is_for_another_root = False  # it repeats an event, for one of those
        self.session = ""
        self.agent = ""  # a subagent's id
        self.call_id = ""  # of a tool call, if the client gives one
        self.text = ""  # what the user typed, or a command's output
        self.command: str | None = None
        self.language = BASH  # of the command
        self.edits: list[tuple[str, Edit]] = []  # by the full path of each file
        self.tools: list[tuple[str, str]] = []  # as checks name each, with its input
        self.passed: bool | None = None  # None when the command's end is not known
        self.resumes = False  # a start that goes on from an earlier conversation
        self.keeps_context = False  # one at which the model still has what it was told
        self.answer = ""  # the agent's last words, at a stop
        self.repeated = False  # a stop that was held already

    def locate(self, path: str) -> str:
        """A path in full, in whichever form the client has given it."""
        return plain_path(os.path.join(self.cwd, plain_path(path)))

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
        return self.notice and f"{MARK} Tell the user: {self.notice}"


class Message:
    """A part of a transcript.

    `role` is "user", "interjected" with a user's words in the middle of a turn, "agent", "ran" with
    a command, or "failed" with its output. `id` ties a failure to its command, and tells a row that
    is repeated.
    """

    def __init__(self, role: str, text: str, id: str | None = None) -> None:
        if not isinstance(text, str):
            raise TypeError("a message is text")
        self.role = role
        self.text = text
        self.id = id

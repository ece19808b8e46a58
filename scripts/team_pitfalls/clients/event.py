"""A client's event and our reply, in terms that no client owns. Hooks start here, so no imports."""

START, PROMPT, BEFORE, AFTER, STOP = "start", "prompt", "before", "after", "stop"


class Event:
    """One of the five kinds. An adapter fills in what its client's tools say."""

    def __init__(self, kind: str, session: str, agent: str, cwd: str) -> None:
        self.kind, self.session, self.agent, self.cwd = kind, session, agent, cwd
        self.text = ""  # the prompt, or a command's output
        self.command: str | None = None
        self.edits: list[tuple[str, str]] = []  # each file, and the lines added to it
        self.passed: bool | None = None  # None when the command's end is not known
        self.repeated = False  # a stop that was held already


class Reply:
    """`context` and `block` reach the model; `notice` reaches only the user."""

    def __init__(self, context: str = "", block: str = "", notice: str = "") -> None:
        self.context, self.block, self.notice = context, block, notice


def added_lines(old: str, new: str) -> str:
    """The lines of a new text that an old one lacks."""
    had = set(old.splitlines())
    return "\n".join(line for line in new.splitlines() if line not in had)

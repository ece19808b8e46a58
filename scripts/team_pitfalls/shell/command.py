"""What a shell line would do: the commands that it runs, and the files that it writes."""

from typing import NamedTuple

from team_pitfalls.base.edit import Edit
from team_pitfalls.base.names import BASH
from team_pitfalls.base.text import shorten, visible

Words = tuple[str, ...]

# Stands for the part of a word that only running the line would tell.
UNKNOWN = "\0"
# Stands between the items of a list in PowerShell, which a cmdlet takes one by one.
COMMA = "\x1f"


class Command(NamedTuple):
    """A program, by its plain name, and its arguments."""

    words: Words
    cwd: str = "."
    stdin: str | None = None
    program: str = ""  # as it was typed, with its folder
    position: int = 0  # among the line's commands
    after: int = 0  # the positions of those that must have passed by then, as bits
    is_runner: bool = False  # it only runs another command, and exits as that does
    lead: Words = ()  # the assignments and wrappers before it
    exported: Words = ()  # the assignments that the line has exported to it

    @property
    def text(self) -> str:
        """All of it as one text, with what it is fed: `HUSKY=0 git commit -m x`."""
        line = " ".join([*self.lead, self.program or self.words[0], *self.words[1:]])
        line = line.replace(COMMA, ",")
        fed = (self.stdin or "").replace(UNKNOWN, "").rstrip("\n")
        return (f"{line}\n{fed}" if fed else line).replace(UNKNOWN, "…")


class Write(NamedTuple):
    """A file that is written or deleted. The path may have wildcards."""

    path: str
    edit: Edit | None = None  # what becomes of its text, where that is plain
    whole_folder: bool = False  # if it is a folder, all that is in it
    source: str | None = None  # what is copied or moved to it, or into it
    copies: bool = False  # whether it gets the text of its source
    is_restored: bool = False  # a whole folder is not deleted, but taken from another commit
    position: int = 0  # of the command that writes it


class Inner(NamedTuple):
    """What a command runs in its turn: another's words, or source for a shell."""

    runs: Words | str
    faithful: bool = False  # the outer command exits as this does
    in_same_shell: bool = False
    is_file: bool = False
    takes_stdin: bool = False  # so the commands in it do not get that
    assignments: Words = ()
    options: Words = ()  # of a shell
    arguments: Words | None = None  # of a shell, from $0 on
    language: str = BASH  # of source
    stdin: str | None = None  # what it is fed, in place of the outer command's input


def may_be_of_windows(program: str) -> bool:
    """Whether a program is a shell of Windows, or has the form of a cmdlet."""
    return program in ("cmd", "powershell", "pwsh") or (program[:1].isupper() and "-" in program)


def show(words: Words) -> str:
    """A command as a message quotes it."""
    line = " ".join(words).replace(UNKNOWN, "…").replace(COMMA, ",")
    return f"`{shorten(visible(line), 120)}`"


def plain_name(program: str) -> str:
    """A program without its folder, or the ending that Windows gives it."""
    name = program.rpartition("/")[2]
    return name[:-4] if name.endswith((".exe", ".cmd", ".bat")) else name

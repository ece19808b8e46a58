"""What a shell line would do: the commands that it runs, and the files that it writes."""

from typing import NamedTuple

from team_pitfalls.base.edit import Edit
from team_pitfalls.base.names import BASH
from team_pitfalls.base.text import shorten, strip_hidden_characters

Words = tuple[str, ...]

# Placeholder for a part of a word whose value can only be known by running the line.
UNKNOWN = "\0"
# Separates the items of a PowerShell list (`a,b`) in a word. A cmdlet takes them one by one.
LIST_SEPARATOR = "\x1f"


class Command(NamedTuple):
    """One command of a line. `words` is the program's name, without its folder, and arguments."""

    words: Words
    cwd: str = "."
    stdin: str | None = None
    program: str = ""  # as it was typed, with its folder
    position: int = 0  # its index among the line's commands
    after: int = 0  # bit set of the positions of the commands that must pass before it runs
    is_runner: bool = False  # it only runs another command, and exits with that one's status
    lead: Words = ()  # the assignments and wrappers before it, such as `CI=1 uv run`
    exported: Words = ()  # the assignments that the line has exported to it

    @property
    def text(self) -> str:
        """The whole command, as in `HUSKY=0 git commit -m x`, with its stdin on further lines."""
        text = " ".join([*self.lead, self.program or self.words[0], *self.words[1:]])
        text = text.replace(LIST_SEPARATOR, ",")
        stdin = (self.stdin or "").replace(UNKNOWN, "").rstrip("\n")
        if stdin:
            text = f"{text}\n{stdin}"
        return text.replace(UNKNOWN, "…")


class Write(NamedTuple):
    """A file that is written or deleted. The path may have wildcards."""

    path: str
    edit: Edit | None = None  # how its text changes, if the line shows that
    whole_folder: bool = False  # if the path is a folder, everything in it is affected
    source: str | None = None  # what is copied or moved to it, or into it
    copies: bool = False  # whether it gets the text of its source
    is_restored: bool = False  # a whole folder is not deleted, but taken from another commit
    position: int = 0  # of the command that writes it


class InnerCommand(NamedTuple):
    """What another command runs: `make` in `sudo make`, or the source code in `sh -c '…'`."""

    runs: Words | str  # the words of one command, or source code for a shell
    forwards_status: bool = False  # the outer command exits with this one's status
    in_same_shell: bool = False
    is_file: bool = False  # it is a sourced file, which `return` can leave
    takes_stdin: bool = False  # the outer command uses up stdin, so this one does not get it
    assignments: Words = ()
    options: Words = ()  # the options of the new shell
    arguments: Words | None = None  # the arguments of the new shell, from $0 on
    language: str = BASH  # the language of the source code
    stdin: str | None = None  # replaces the outer command's input
    stdout: str | None = None  # what the outer command prints, if that is not what this one does


def may_be_windows_command(program: str) -> bool:
    """Whether a program is a shell of Windows, or has the form of a cmdlet."""
    return program in ("cmd", "powershell", "pwsh") or (program[:1].isupper() and "-" in program)


def show(words: Words) -> str:
    """Format a command for quoting in a message."""
    line = " ".join(words).replace(UNKNOWN, "…").replace(LIST_SEPARATOR, ",")
    return f"`{shorten(strip_hidden_characters(line), 120)}`"


def normalize_program_name(program: str) -> str:
    """Strip a program's folder, and the extension that it has on Windows."""
    name = program.rpartition("/")[2]
    return name[:-4] if name.endswith((".exe", ".cmd", ".bat", ".ps1")) else name

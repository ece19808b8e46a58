"""What can be said of a shell line from its text, without parsing it.

Each answer errs to one side only: the gate must never rule out what the judge would catch.
"""

import os
import re

from team_pitfalls.base.system import is_within, real_path
from team_pitfalls.git.folders import project_root

MAX_PATHS = 100
MAX_FOLDERS = 10

_BREAK = r"""\s;&|<>=/"'\\"""
# An expansion with other text glued to its start, or to its end.
_GLUED = rf"""[^{_BREAK}(]["'\\]*[$`]|(?:[)}}`]|\$(?:[0-9@*]|\w++))["'\\]*[^{_BREAK})]"""
_PASTES_TEXT = (
    "$'",
    '$"',
    "+=",
    "printf",
    "xargs",
    "parallel",
    "pwsh",
    "powershell",
    "cmd /",
    "cmd.exe",
)

# Quoted text and escapes, unless they run a command; and redirections that write no file.
_QUOTED = r"""'[^']*'|"(?:[^"\\$`]|\\.|\$(?!\())*"|\\."""
_WRITES_NO_FILE = r"[\d&]?>&\s*[\d-](?![\w./-])|[\d&]?>\s*/dev/null\b"
_READERS = (
    "[ basename cat cd cmp cut date df diff dirname du echo egrep false file find grep head jq ls "
    "nl printf ps pwd readlink realpath rg sed sleep sort stat tail test tr tree true type wc which"
)
# With one of these options, such a program writes after all.
_WRITING_OPTIONS = {
    "find": ("-delete", "-exec", "-ok", "-fprint", "-fls"),
    "sed": ("-i", "-I", "--in-place", "-ni", "-Ei", "-ri"),
    "sort": ("-o", "--output"),
    "tree": ("-o",),
}
# These verbs of Git's change no file, or only bring in what someone has committed or stashed.
_GIT_WRITES_NOTHING_NEW = (
    "add blame branch checkout cherry-pick commit config describe diff fetch grep log ls-files "
    "merge merge-base pull push rebase reflog remote reset restore rev-list rev-parse revert show "
    "stash status switch tag worktree"
)


class Line:
    """`text` is the line without its quotes, so `g'i't` reads git."""

    def __init__(self, typed: str) -> None:
        self._typed = typed.replace("\\\n", "")
        self.text = self._typed.replace("\\", "").replace("'", "").replace('"', "")

    def may_make_up_words(self) -> bool:
        """Whether a word that it runs may stand nowhere in it: `np{m,x}`, or `a=np; ${a}m`."""
        typed = self._typed
        if any(sign in typed for sign in _PASTES_TEXT):
            return True
        if "{" in typed and ("," in typed or ".." in typed):
            return True
        if "echo" in self.text and re.search(r"\\|-[eE]*n", typed + self.text):
            return True
        return ("$" in typed or "`" in typed) and re.search(_GLUED, typed) is not None

    def may_loosen(self) -> bool:
        """Whether it names us, or has the words by which a user lifts a check."""
        text = self.text.lower()
        return "pitfalls" in text or (
            "allow" in text and bool(re.search(r"allow:?\s+.*\S\.", text))
        )

    def may_read(self, readers: list[str]) -> bool:
        """Whether it has a redirection from a file, or one of the words for a reader."""
        if "<" in self.text or ". " in self.text:
            return True
        words = set(re.split(r"\W+", self.text))
        return any(word in words or f"g{word}" in words for word in readers)

    def may_write(self, writers: list[str]) -> bool:
        """Whether it has a redirection to a file, or one of the words for a writer."""
        text = self.text
        if ">" in text and ">" in re.sub(r">&\s*[\d-](?![\w./-])|>\s*/dev/null\b", "", text):
            return True
        present = [word for word in writers if word in text]
        # GNU's may have a g in front, and an option's value may be glued to it.
        return bool(present and re.search(rf"(?:\bg?|-\w+?)(?:{'|'.join(present)})\b", text))

    def may_do_work(self) -> bool:
        """Whether it may change a file, other than by having Git bring in a version of it."""
        bare = re.sub(_QUOTED, "_", self._typed) if self.text != self._typed else self.text
        if ">" in bare:
            bare = re.sub(_WRITES_NO_FILE, "", bare)
        if any(sign in bare for sign in ">'\""):
            return True
        commands = bare.translate(str.maketrans(";&|()`", "\n" * 6)).split("\n")
        return not all(_does_no_work(*words) for words in map(str.split, commands) if words)

    def may_leave(self, project: str | None, cwd: str) -> bool:
        """Whether it names a folder outside a project, or a repository inside it."""
        text = self.text.replace("$HOME", "~")
        if "${" in text:
            text = re.sub(r"\$\{[\w@*\[\]]*:?[-?]", " ", text)  # its default may be a path
        pieces = re.findall(r"[^\s;&|<>()=$`{}]+", text)
        if len(pieces) > MAX_PATHS:
            return True
        quoted = re.findall(r"""(?<=['"])[^'"]* [^'"]*|(?:\S*\\ )+\S*""", self._typed)
        pieces += [name.replace("\\", "") for name in quoted[:MAX_PATHS]]

        folders = [cwd]  # in which it may come to stand
        for piece in pieces:
            if piece.startswith("-"):
                piece = piece[2:]  # as in -C../blog
            if ".." in piece.split("/"):
                return True
            for path in _paths_for(piece, folders):
                root = project_root(path)
                if root not in (project, None):
                    return True
                if os.path.isdir(path) and path not in folders:
                    folders.append(path)
                    is_inside = project and is_within(real_path(path), project)
                    if not is_inside or len(folders) > MAX_FOLDERS:
                        return True
        return False


def _does_no_work(program: str, *arguments: str) -> bool:
    if program == "git":
        if arguments[:1] == ("-C",):
            arguments = arguments[2:]
        verb = next((word for word in arguments if word != "--no-pager"), "")
        is_plain = not any(word.startswith(("--output", "--exec")) for word in arguments)
        return verb in _GIT_WRITES_NOTHING_NEW.split() and is_plain
    writing = _WRITING_OPTIONS.get(program, ())
    is_a_reader = program in _READERS.split() or program.startswith("-")  # the end of a `$(…)`
    return is_a_reader and not any(word.startswith(writing) for word in arguments)


def _paths_for(piece: str, folders: list[str]) -> list[str]:
    """What a word may name, as far as that exists."""
    if not piece or "\0" in piece or piece.startswith("/dev/"):
        return []
    if piece.startswith("~"):
        return [os.path.expanduser(piece)]
    paths = [piece] if piece.startswith("/") else []
    # What seems absolute may follow a variable, as in $folder/lib.
    for relative in {piece.lstrip("/"), piece.partition("/")[2]} - {""}:
        for folder in folders:
            if os.path.exists(os.path.join(folder, relative.partition("/")[0])):
                paths.append(os.path.join(folder, relative))
    return paths

"""Quick tests on the text of a shell line, made without parsing it.

Each `may_` method can give a false yes but never a false no, because the gate must not rule out
a line that the full checks would catch.
"""

import os
import re

from team_pitfalls.base.system import is_within, resolve_real_path
from team_pitfalls.git.folders import project_root

MAX_PATHS = 100
MAX_FOLDERS = 10

_WORD_BREAKS = r"""\s;&|<>=/"'\\"""
# An expansion with other text directly before or after it, as in `np$x` or `${a}m`.
_JOINED_EXPANSION = (
    rf"""[^{_WORD_BREAKS}(]["'\\]*[$`]"""
    rf"""|(?:[)}}`]|\$(?:[0-9@*]|\w++))["'\\]*[^{_WORD_BREAKS})]"""
)
# Syntax and programs that can build a word out of pieces.
_WORD_BUILDERS = (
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

# Quoted text and escapes, unless they run a command.
_QUOTED = r"""'[^']*'|"(?:[^"\\$`]|\\.|\$(?!\())*"|\\."""
_NAME_WITH_SPACES = r"""(?<=['"])[^'"]* [^'"]*|(?:\S*\\ )+\S*"""
# Redirections that write no file, such as `2>&1` and `>/dev/null`.
_WRITES_NO_FILE = r"[\d&]?>&\s*[\d-](?![\w./-])|[\d&]?>\s*/dev/null\b"
# The commands and flags `w FILE` and `e` in a script for sed.
_SED_WRITES_OR_RUNS = r"(?s)\bsed\b.*(?:[\s\d$/;{!|#][gipI]*[wW]|[\s\d$/;{!][gipI]*e\b)"
_READ_ONLY_PROGRAMS = (
    "[ basename cat cd cmp cut date df diff dirname du echo egrep false file find grep head jq ls "
    "nl printf ps pwd readlink realpath rg sed sleep sort stat tail test tr tree true type wc which"
)
# The options with which one of those programs does write files.
_WRITING_OPTIONS = {
    "find": ("-delete", "-exec", "-ok", "-fprint", "-fls"),
    "sed": ("-i", "-I", "--in-place", "-ni", "-Ei", "-ri", "-f", "--file"),
    "sort": ("-o", "--output"),
    "tree": ("-o",),
}
# These Git subcommands change no file, or only bring in what someone has committed or stashed.
_GIT_WRITES_NOTHING_NEW = (
    "add blame branch checkout cherry-pick commit config describe diff fetch grep log ls-files "
    "merge merge-base pull push rebase reflog remote reset restore rev-list rev-parse revert show "
    "stash status switch tag worktree"
)


class Line:
    """A shell line. `text` is the line without quotes and backslashes, so `g'i't` becomes `git`."""

    def __init__(self, typed: str) -> None:
        self._typed = typed.replace("\\\n", "")
        self.text = self._typed.replace("\\", "").replace("'", "").replace('"', "")

    def may_build_words(self) -> bool:
        """Whether it may run a word that is not in its text, as `np{m,x}` and `a=np; ${a}m` do."""
        typed = self._typed
        if any(sign in typed for sign in _WORD_BUILDERS):
            return True
        if "{" in typed and ("," in typed or ".." in typed):
            return True
        if "echo" in self.text and re.search(r"\\|-[eE]*n", typed + self.text):
            return True
        has_expansion = "$" in typed or "`" in typed
        return has_expansion and re.search(_JOINED_EXPANSION, typed) is not None

    def may_loosen(self) -> bool:
        """Whether it mentions `pitfalls`, or has the `allow KEY` by which a user lifts a check."""
        text = self.text.lower()
        if "pitfalls" in text:
            return True
        return "allow" in text and bool(re.search(r"allow:?\s+.*\S\.", text))

    def may_read(self, readers: list[str]) -> bool:
        """Whether it has a redirection from a file, or names a program that reads files."""
        if "<" in self.text or ". " in self.text:
            return True
        words = set(re.split(r"\W+", self.text))
        if any(reader in words or f"g{reader}" in words for reader in readers):
            return True
        # The program may directly follow an option, as in `npx -c'cat a'`.
        options = [word for word in self.text.split() if word.startswith("-")]
        return any(option.endswith(tuple(readers)) for option in options)

    def may_write(self, writers: list[str]) -> bool:
        """Whether it has a redirection to a file, or names a program that writes files."""
        text = self.text
        if ">" in text and ">" in re.sub(r">&\s*[\d-](?![\w./-])|>\s*/dev/null\b", "", text):
            return True
        present = [word for word in writers if word in text]
        if not present:
            return False
        # A GNU program may have a g in front (`gsed`), and the word may directly follow an option.
        return bool(re.search(rf"(?:\bg?|-\w+?)(?:{'|'.join(present)})\b", text))

    def may_do_work(self) -> bool:
        """Whether it may change a file, other than by having Git bring in a version of it."""
        if "sed" in self.text and re.search(_SED_WRITES_OR_RUNS, self.text):
            return True
        unquoted = self.text
        if self.text != self._typed:
            unquoted = re.sub(_QUOTED, "_", self._typed)
        if ">" in unquoted:
            unquoted = re.sub(_WRITES_NO_FILE, "", unquoted)
        # A redirection that remains writes a file, and a quote that remains may hide a command.
        if any(sign in unquoted for sign in ">'\""):
            return True
        for command in _replace_each(unquoted, ";&|()`", "\n").split("\n"):
            words = command.split()
            if words and not _does_no_work(*words):
                return True
        return False

    def may_leave_project(self, project: str | None, cwd: str) -> bool:
        """Whether it names a folder outside the project, or another repository inside it."""
        words = self._list_possible_paths()
        if words is None or any(".." in word.split("/") for word in words):
            return True

        # Any of these may become the working directory, and the loop also visits those that it
        # appends. Each is tried with every word, since `a=deep; cd src; cd $a` names `deep` first.
        folders = [cwd]
        for folder in folders:
            for path in _guess_paths(words, folder):
                if project_root(path) not in (project, None):
                    return True
                if os.path.isdir(path) and path not in folders:
                    folders.append(path)
                    is_inside = project and is_within(resolve_real_path(path), project)
                    if not is_inside or len(folders) > MAX_FOLDERS:
                        return True
        return False

    def _list_possible_paths(self) -> list[str] | None:
        """List the words that may be paths, or return None if there are too many to try."""
        text = self.text.replace("$HOME", "~")
        if "${" in text:
            # The default in `${name:-default}` may be a path, so make it a word of its own.
            text = re.sub(r"\$\{[\w@*\[\]]*:?[-?]", " ", text)
        words = _replace_each(text, ";&|<>()=$`{}", " ").split()
        if len(words) > MAX_PATHS:
            return None
        if self.text != self._typed:
            names_with_spaces = re.findall(_NAME_WITH_SPACES, self._typed)
            words += [name.replace("\\", "") for name in names_with_spaces[:MAX_PATHS]]
        # A path may directly follow an option, as in `-C../blog`.
        return [word[2:] if word.startswith("-") else word for word in words]


def _replace_each(text: str, characters: str, replacement: str) -> str:
    """Replace each of the characters. Compiling a regex for this would cost a hook 1%."""
    return text.translate(dict.fromkeys(map(ord, characters), replacement))


def _does_no_work(program: str, *arguments: str) -> bool:
    """Whether a command is known to write no new content to any file."""
    if program == "git":
        if arguments[:1] == ("-C",):
            arguments = arguments[2:]
        subcommand = next((word for word in arguments if word != "--no-pager"), "")
        has_writing_option = any(word.startswith(("--output", "--exec")) for word in arguments)
        return subcommand in _GIT_WRITES_NOTHING_NEW.split() and not has_writing_option
    writing_options = _WRITING_OPTIONS.get(program, ())
    # A "program" that starts with a dash is the rest of a command, after the end of a `$(…)`.
    is_reader = program in _READ_ONLY_PROGRAMS.split() or program.startswith("-")
    return is_reader and not any(word.startswith(writing_options) for word in arguments)


def _guess_paths(words: list[str], folder: str) -> list[str]:
    """List the paths that words may name. A relative one counts if its first part exists."""
    paths = []
    for word in words:
        if not word or "\0" in word or word.startswith("/dev/"):
            continue
        if word.startswith("~"):
            paths.append(os.path.expanduser(word))
            continue
        if word.startswith("/"):
            paths.append(word)
        # A path that looks absolute may follow a variable, as in `$folder/lib`.
        for relative in {word.lstrip("/"), word.partition("/")[2]} - {""}:
            first_part = relative.partition("/")[0]
            if os.path.exists(os.path.join(folder, first_part)):
                paths.append(os.path.normpath(os.path.join(folder, relative)))
    return paths

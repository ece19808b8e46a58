"""What a shell line proves: which commands passed in it, on files that it then left alone."""

import posixpath
from collections.abc import Callable, Collection, Iterable
from itertools import pairwise

from team_pitfalls.shell.arguments import read_arguments
from team_pitfalls.shell.command import UNKNOWN, Command, Words, Write, plain_name
from team_pitfalls.shell.environment import join
from team_pitfalls.shell.runners import SHELLS
from team_pitfalls.shell.script import Script, read_shell
from team_pitfalls.shell.writers import leaves_files, rewrites_files

# Options that change how a program runs or reports, and not what it checks.
_NODE_OPTIONS = "-s --silent --color --no-color"
_HARMLESS = {
    "make": "-j --jobs -k --keep-going -s --silent --quiet -B --always-make --no-print-directory",
    "npm": _NODE_OPTIONS,
    "pnpm": _NODE_OPTIONS,
    "yarn": _NODE_OPTIONS,
    "bun": _NODE_OPTIONS,
    "pytest": "-q -qq -v -vv -x -s --quiet --verbose --exitfirst --tb --color",
    "cargo": "-q -v --quiet --verbose --locked -j --jobs",
    "go": "-v",
}
_PROGRAM_FOLDERS = "", "bin", ".bin", "Scripts"


def required(line: str) -> frozenset[Words]:
    """The commands whose passing a line stands for; none if that is not plain."""
    script = read_shell(line)
    commands = [command for command in script.commands if not command.is_runner]
    if any(UNKNOWN in "".join(command.words) for command in commands):
        return frozenset()
    if script.passed(script.on_success) != commands:
        return frozenset()
    return LineEvidence(script).forms(commands)


class LineEvidence:
    """`relative` spells a path from the project's root. `is_edit` tells the writes that count."""

    def __init__(
        self,
        script: Script,
        relative: Callable[[str], str] = posixpath.normpath,
        is_edit: Callable[[Write], bool] = bool,
        on_record: Callable[[Words], bool] = lambda words: False,
    ) -> None:
        self._script = script
        self._relative = relative
        self._is_edit = is_edit
        self._on_record = on_record

    def holds(self, wanted: frozenset[Words], before: Command) -> bool:
        """Whether some commands have passed on the files that another will meet."""
        earlier = self._script.commands[: before.position]
        rewrites = [each for each in earlier if rewrites_files(read_arguments(each.words))]
        edit = self._last_edit(before.position, rewrites, wanted)
        passed = [each for each in self._script.passed(before.after) if each.position >= edit]
        missing = wanted - self.forms(passed)
        return not missing or (edit < 0 and all(map(self._on_record, missing)))

    def proved(self, commands: Collection[Command]) -> frozenset[Words]:
        """Of some commands, those that passed on the files as the line left them, if it exited 0.

        A pass is kept for later, so here any program that we do not know may have changed files.
        """
        doubtful = []
        for command in self._script.commands:
            if not command.is_runner and not leaves_files(read_arguments(command.words)):
                doubtful.append(command)
        edit = self._last_edit(len(self._script.commands), doubtful, self.forms(commands))
        passed = self._script.passed(self._script.on_success)
        return self.forms(each for each in passed if each.position >= edit and each in commands)

    def forms(self, commands: Iterable[Command]) -> frozenset[Words]:
        """Commands in the one spelling by which passes are known."""
        forms: set[Words] = set()
        for command in commands:
            forms.update(_spellings(self._with_program(command)))
        return frozenset(forms)

    def _last_edit(self, end: int, changing: list[Command], wanted: frozenset[Words]) -> int:
        """The position of the last command before `end` that may change files; -1 for none."""
        others = [each.position for each in changing if not self.forms([each]) & wanted]
        last = max(others, default=-1)
        for write in reversed(self._script.writes):
            if last < write.position < end and self._is_edit(write):
                last = write.position
        return last

    def _with_program(self, command: Command) -> Words:
        """A script of the project is known by its path, and any other program by its name."""
        program, args = command.program, command.words[1:]
        if command.words[0] in SHELLS and args and not args[0].startswith("-"):
            program, args = posixpath.join(".", args[0]), args[1:]
        folder = posixpath.dirname(program)
        if posixpath.basename(folder) in _PROGRAM_FOLDERS or UNKNOWN in command.cwd + program:
            return (plain_name(program), *args)
        return (self._relative(join(command.cwd, program)), *args)


def _spellings(words: Words) -> list[Words]:
    """`make -j4 lint test` is `make lint` and `make test`; `pnpm run check` is `pnpm check`."""
    program = words[0]
    harmless = _HARMLESS.get(program, "").split()
    args = []
    for before, word in pairwise(words):
        name = "-j" if word.startswith("-j") else word.partition("=")[0]
        is_a_count = word.isdigit() and before in ("-j", "--jobs") and before in harmless
        if name not in harmless and not is_a_count:
            args.append(word)

    if program in ("npm", "pnpm", "yarn", "bun") and args[:1] == ["run"]:
        is_buns_own = program == "bun" and args[1:2] in (["test"], ["build"])
        args = args if is_buns_own else args[1:]
    only_targets = not any(arg.startswith("-") or "=" in arg for arg in args)
    if program == "make" and args and only_targets:
        return [(program, target) for target in args]
    return [(program, *args)]

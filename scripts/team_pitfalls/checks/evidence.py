"""What a shell line proves: which commands passed in it, on files that it then left alone."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from itertools import pairwise

from team_pitfalls.checks.tools import STEP, names_tool
from team_pitfalls.shell.arguments import read_arguments
from team_pitfalls.shell.command import UNKNOWN, Command, Words, Write, plain_name
from team_pitfalls.shell.environment import join
from team_pitfalls.shell.script import Script, read_shell
from team_pitfalls.shell.spellings import find_script_run, without_run, without_slashes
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
_IN_FOLDER = "cd"  # starts a step that must run in the folder which follows it
_PROGRAM_FOLDERS = "", "bin", ".bin", "Scripts"


def required(line: str) -> frozenset[Words]:
    """The steps whose passing a line stands for; none if that is not plain."""
    script = read_shell(line)
    commands = [command for command in script.commands if not command.is_runner]
    if any(UNKNOWN in "".join(command.words) for command in commands):
        return frozenset()
    if script.passed(script.on_success) != commands:
        return frozenset()

    evidence = LineEvidence(script)
    steps: set[Words] = set()
    for command in commands:
        if command.words[0] != "cd":
            is_anywhere = command.cwd == "."
            steps.update(
                evidence.plain_forms(command) if is_anywhere else evidence.in_folder(command)
            )
    return frozenset(steps)


def without_folder(step: Words) -> Words:
    """A step as it is typed, wherever it must run."""
    return step[2:] if step[0] == _IN_FOLDER else step


def is_a_call(step: Words) -> bool:
    """Whether a step is a call of an MCP tool, and no shell command."""
    return step[0].startswith(STEP)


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
        forms = self.forms(passed)
        missing = [step for step in wanted if not _is_among(step, forms)]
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
        """Commands in the spelling by which passes are known, with their folder and without."""
        forms: set[Words] = set()
        for command in commands:
            forms.update(self.plain_forms(command), self.in_folder(command))
        return frozenset(forms)

    def plain_forms(self, command: Command) -> list[Words]:
        """What a command has passed as, wherever it ran."""
        return _spellings(self._with_program(command))

    def in_folder(self, command: Command) -> list[Words]:
        """The same, in its folder: `make -C web test` and `cd web && make test` are one."""
        options = read_arguments(command.words).row.chdir.split()
        words = [command.words[0]]
        for before, word in pairwise(command.words):
            if before not in options and word.partition("=")[0] not in options:
                words.append(word)
        folder = self._relative(command.cwd.replace(UNKNOWN, "*"))
        forms = self.plain_forms(command._replace(words=tuple(words)))
        return [(_IN_FOLDER, folder, *form) for form in forms]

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
        if program.startswith(STEP):
            return (program,)
        if run := find_script_run(command):
            program, args = posixpath.join(".", run.file), run.arguments
        folder = posixpath.dirname(program)
        if posixpath.basename(folder) in _PROGRAM_FOLDERS or UNKNOWN in command.cwd + program:
            return (plain_name(program), *args)
        return (self._relative(join(command.cwd, program)), *args)


def _is_among(step: Words, forms: frozenset[Words]) -> bool:
    if is_a_call(step):
        return any(is_a_call(form) and names_tool(step[0], form[0]) for form in forms)
    return step in forms


def _spellings(words: Words) -> list[Words]:
    """`make -j4 lint test` is `make lint` and `make test`; `pnpm run check` is `pnpm check`."""
    program = words[0]
    harmless = _HARMLESS.get(program, "").split()
    args = []
    for before, word in pairwise(words):
        name = "-j" if word.startswith("-j") else word.partition("=")[0]
        is_a_count = word.isdigit() and before in ("-j", "--jobs") and before in harmless
        is_a_group = re.fullmatch(r"-[a-z]{2,}", word)  # as in `-xv`
        names = [f"-{letter}" for letter in word[1:]] if is_a_group else [name]
        if not set(names) <= set(harmless) and not is_a_count:
            args.append(word)

    args = list(without_run((program, *without_slashes(tuple(args))))[1:])
    only_targets = not any(arg.startswith("-") or "=" in arg for arg in args)
    if program == "make" and args and only_targets:
        return [(program, target) for target in args]
    return [(program, *args)]

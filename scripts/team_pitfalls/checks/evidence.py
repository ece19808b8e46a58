"""Which commands a shell line proves to have passed, with no edit to the files afterwards.

Suppose that `git push` requires `make test`:

    make test && git push                  proved: the push runs only if the test passed
    make test; git push                    not proved: the push runs either way
    make test && echo x > a && git push    not proved: a file changed after the test

A "step" or "form" is a command's words in a normal spelling, so that commands can be compared.
"""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from itertools import pairwise

from team_pitfalls.checks.shell.arguments import read_arguments
from team_pitfalls.checks.shell.command import (
    UNKNOWN,
    Command,
    Words,
    Write,
    normalize_program_name,
)
from team_pitfalls.checks.shell.effects import changes_only_named_files
from team_pitfalls.checks.shell.environment import join
from team_pitfalls.checks.shell.script import Script, read_shell
from team_pitfalls.checks.shell.spellings import (
    drop_run_subcommand,
    find_script_run,
    strip_trailing_slashes,
)
from team_pitfalls.checks.shell.writers import rewrites_files
from team_pitfalls.checks.tools import TOOL_PREFIX, matches_tool_name

# Options that change how a program runs or reports, and not what it checks.
_NODE_OPTIONS = "-s --silent --color --no-color"
_HARMLESS_OPTIONS = {
    "make": "-j --jobs -k --keep-going -s --silent --quiet -B --always-make --no-print-directory",
    "npm": _NODE_OPTIONS,
    "pnpm": _NODE_OPTIONS,
    "yarn": _NODE_OPTIONS,
    "bun": _NODE_OPTIONS,
    "pytest": "-q -qq -v -vv -x -s --quiet --verbose --exitfirst --tb --color",
    "cargo": "-q -v --quiet --verbose --locked -j --jobs",
    "go": "-v",
}
_IN_FOLDER = "cd"  # ("cd", "web", "make", "test") is the step `make test` in the folder web
# A program in a folder with one of these names is identified by its name, not by its path.
_PROGRAM_FOLDERS = "", "bin", ".bin", "Scripts"


def parse_required_steps(line: str) -> frozenset[Words]:
    """Parse a required shell line into steps. Empty unless its success proves that all passed."""
    script = read_shell(line)
    commands = [command for command in script.commands if not command.is_runner]
    if any(UNKNOWN in "".join(command.words) for command in commands):
        return frozenset()
    if script.passed(script.on_success) != commands:
        return frozenset()

    evidence = LineEvidence(script)
    steps: set[Words] = set()
    for command in commands:
        if command.words[0] == "cd":
            continue
        if command.cwd == ".":  # the line names no folder, so any folder will do
            steps.update(evidence.list_forms_without_folder(command))
        else:
            steps.update(evidence.list_forms_with_folder(command))
    return frozenset(steps)


def without_folder(step: Words) -> Words:
    """A step's own words, without the folder that it must run in."""
    return step[2:] if step[0] == _IN_FOLDER else step


def is_tool_step(step: Words) -> bool:
    """Whether a step is a call of an MCP tool rather than a shell command."""
    return step[0].startswith(TOOL_PREFIX)


class LineEvidence:
    """Answers which commands pass within one shell line.

    `relative` makes a path relative to the project's root. `is_edit` says whether a write
    invalidates earlier passes. `on_record` says whether a step passed before this line.
    """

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

    def has_passed_before(self, wanted: frozenset[Words], before: Command) -> bool:
        """Whether the `wanted` steps have passed on the same files that `before` will run on."""
        rewriting = []
        for command in self._script.commands[: before.position]:
            if rewrites_files(read_arguments(command.words)):
                rewriting.append(command)
        last_edit = self._find_last_edit(before.position, rewriting, wanted)

        passed = self._script.passed(before.after)
        forms = self.list_spellings(command for command in passed if command.position >= last_edit)
        missing = [step for step in wanted if not _is_among(step, forms)]
        if not missing:
            return True
        # A pass from before this line counts only if the line has not edited anything yet.
        return last_edit < 0 and all(map(self._on_record, missing))

    def find_proved_steps(self, commands: Collection[Command]) -> frozenset[Words]:
        """The forms of those `commands` that passed after the line's last edit, if it exited 0.

        These passes are stored for later, so any unknown program is assumed to have changed files.
        """
        may_edit = []
        for command in self._script.commands:
            if not command.is_runner and not changes_only_named_files(command):
                may_edit.append(command)
        last_edit = self._find_last_edit(
            len(self._script.commands), may_edit, self.list_spellings(commands)
        )

        proved = []
        for command in self._script.passed(self._script.on_success):
            if command.position >= last_edit and command in commands:
                proved.append(command)
        return self.list_spellings(proved)

    def list_spellings(self, commands: Iterable[Command]) -> frozenset[Words]:
        """The normal spellings of some commands, both with and without their folders."""
        forms: set[Words] = set()
        for command in commands:
            forms.update(
                self.list_forms_without_folder(command), self.list_forms_with_folder(command)
            )
        return frozenset(forms)

    def list_forms_without_folder(self, command: Command) -> list[Words]:
        """The normal spellings of a command, without its folder."""
        return _normalize_words(self._normalize_program(command))

    def list_forms_with_folder(self, command: Command) -> list[Words]:
        """The spellings with the folder. `make -C web test` equals `cd web && make test`."""
        chdir_options = read_arguments(command.words).row.chdir.split()
        words = [command.words[0]]
        for previous, word in pairwise(command.words):
            if previous not in chdir_options and word.partition("=")[0] not in chdir_options:
                words.append(word)
        folder = self._relative(command.cwd.replace(UNKNOWN, "*"))
        forms = self.list_forms_without_folder(command._replace(words=tuple(words)))
        return [(_IN_FOLDER, folder, *form) for form in forms]

    def _find_last_edit(self, end: int, changing: list[Command], wanted: frozenset[Words]) -> int:
        """The position of the last command before `end` that may change files; -1 for none."""
        last = -1
        for command in changing:
            is_wanted = self.list_spellings([command]) & wanted
            if not is_wanted:
                last = max(last, command.position)
        for write in reversed(self._script.writes):
            if last < write.position < end and self._is_edit(write):
                last = write.position
        return last

    def _normalize_program(self, command: Command) -> Words:
        """A command's words, with a project's script named by path and other programs by name."""
        program, args = command.program, command.words[1:]
        if program.startswith(TOOL_PREFIX):
            return (program,)
        run = find_script_run(command)
        if run:
            program, args = posixpath.join(".", run.file), run.arguments
        folder = posixpath.dirname(program)
        if posixpath.basename(folder) in _PROGRAM_FOLDERS or UNKNOWN in command.cwd + program:
            return (normalize_program_name(program), *args)
        return (self._relative(join(command.cwd, program)), *args)


def _is_among(step: Words, forms: frozenset[Words]) -> bool:
    if is_tool_step(step):
        return any(is_tool_step(form) and matches_tool_name(step[0], form[0]) for form in forms)
    return step in forms


def _normalize_words(words: Words) -> list[Words]:
    """`make -j4 lint test` is `make lint` and `make test`; `pnpm run check` is `pnpm check`."""
    program = words[0]
    harmless = _HARMLESS_OPTIONS.get(program, "").split()
    args = []
    for previous, word in pairwise(words):
        is_job_count = word.isdigit() and previous in ("-j", "--jobs") and previous in harmless
        is_harmless = _parse_option_names(word).issubset(harmless)
        if not is_harmless and not is_job_count:
            args.append(word)

    command_words = (program, *strip_trailing_slashes(tuple(args)))
    args = list(drop_run_subcommand(command_words)[1:])
    only_targets = not any(arg.startswith("-") or "=" in arg for arg in args)
    if program == "make" and args and only_targets:
        return [(program, target) for target in args]
    return [(program, *args)]


def _parse_option_names(word: str) -> set[str]:
    """`-xv` names `-x` and `-v`, `-j4` names `-j`, and `--tb=short` names `--tb`."""
    if re.fullmatch(r"-[a-z]{2,}", word):
        return {f"-{letter}" for letter in word[1:]}
    if word.startswith("-j"):
        return {"-j"}
    return {word.partition("=")[0]}

"""Following a simple command: its expansions and redirections, and the commands that it runs."""

import posixpath
from collections.abc import Callable, Sequence

from team_pitfalls.base.edit import Edit
from team_pitfalls.base.system import normalize_path
from team_pitfalls.checks.shell.arguments import read_arguments
from team_pitfalls.checks.shell.builtins import apply_builtin, set_options
from team_pitfalls.checks.shell.command import (
    UNKNOWN,
    Command,
    InnerCommand,
    Words,
    Write,
    normalize_program_name,
)
from team_pitfalls.checks.shell.environment import Environment, join
from team_pitfalls.checks.shell.expansion import Expander
from team_pitfalls.checks.shell.flow import NEVER, Flow
from team_pitfalls.checks.shell.output import predict_output
from team_pitfalls.checks.shell.parser import DECLARATION_BUILTINS
from team_pitfalls.checks.shell.readers import list_reads
from team_pitfalls.checks.shell.runners import find_inner_commands
from team_pitfalls.checks.shell.syntax import (
    Assignment,
    PowerShellCommand,
    Redirect,
    Redirected,
    Simple,
    Substitution,
)
from team_pitfalls.checks.shell.walk import Context, ControlFlow
from team_pitfalls.checks.shell.writers import list_writes

_JUMPS = "exit", "return", "break", "continue"


class Walk(ControlFlow):
    """Gathers the `commands`, `writes` and `reads` of a line."""

    def __init__(self, cwd: str) -> None:
        super().__init__(cwd)
        # The text of each file that the line has written, and of each `<(…)`, by path.
        self._file_texts: dict[str, str] = {}
        self.reads: list[str] = []
        self._running_functions: set[str] = set()
        self._last_substitution: Flow | None = None

    def make_expander(self, flow: Flow) -> Expander:
        return Expander(self.environment, self.limits, lambda part: self._substitute(part, flow))

    def follow_redirected(self, node: Redirected, flow: Flow, context: Context) -> Flow:
        return self._apply_redirects(
            node.redirects,
            flow,
            context,
            lambda redirected: self.follow_node(node.body, flow, redirected),
        )

    def follow_simple(self, node: Simple, flow: Flow, context: Context) -> Flow:
        self._last_substitution = None
        words = self.make_expander(flow).expand_words(node.words)
        if not words:
            for assignment in node.assignments:
                self._assign(assignment, flow)
            outcome = self._last_substitution or flow.after_success()
            if node.redirects:
                self._apply_redirects(
                    node.redirects,
                    flow,
                    context,
                    lambda redirected: self._run((":",), flow, redirected),
                )
            return outcome

        if isinstance(node, PowerShellCommand):
            # Imported late, because bash lines do not need it.
            from team_pitfalls.checks.shell.powershell.cmdlets import normalize_powershell_command

            if words[0].lower() in self.environment.functions:
                words = (words[0].lower(), *words[1:])
            else:
                words = normalize_powershell_command(words)

        # Assignments before a command are for that command alone.
        is_declaration = words[0] in DECLARATION_BUILTINS
        old_values = {
            assignment.name: self.environment.get_value(assignment.name)
            for assignment in node.assignments
        }
        newly_exported = old_values.keys() - self.environment.exported
        for assignment in node.assignments:
            self._assign(assignment, flow)
        assigned = tuple(
            f"{name}={' '.join(self.environment.get_value(name))}" for name in old_values
        )
        if is_declaration:
            words += assigned
        else:
            context = context._replace(lead=context.lead + assigned)
            self.environment.exported |= newly_exported

        outcome = self._apply_redirects(
            node.redirects,
            flow,
            context,
            lambda redirected: self._call(words, flow, redirected),
        )

        if not is_declaration:
            self.environment.variables |= old_values
            self.environment.exported -= newly_exported
        elif words[0] == "local":
            self.environment.shadowed = old_values | self.environment.shadowed
        return outcome

    def _assign(self, assignment: Assignment, flow: Flow) -> None:
        name = assignment.name
        old = self.environment.get_value(name) if assignment.appends else ()
        if assignment.is_array:
            value = old + self.make_expander(flow).expand_words(assignment.words)
        else:
            text = self.make_expander(flow).expand_text(assignment.words[0])
            value = ("".join(old[:1]) + text, *old[1:])
        self.limits.spend_on("".join(value))
        self.environment.variables[name] = value

    def _substitute(self, part: Substitution, flow: Flow) -> str:
        printed: list[str] = []
        environment = self.environment.copy_for_subshell()
        environment.errexit = False  # bash does not pass `set -e` on to a substitution
        outcome = self.follow_in_subshell(
            lambda: self.follow_node(part.body, flow, Context(None, printed)), environment
        )
        text = self.limits.spend_on("".join(printed))
        if part.kind == "$":
            self._last_substitution = outcome
            return text.rstrip("\n")
        file = f"/dev/fd/{len(self._file_texts) + 60}"
        self._file_texts[file] = text
        return file

    def _apply_redirects(
        self,
        redirects: Sequence[Redirect],
        flow: Flow,
        context: Context,
        follow: Callable[[Context], Flow],
    ) -> Flow:
        """Call `follow` with its input and output redirected, and record the files written."""
        files = []  # the path, operator and collected output of each file that is written
        for redirect in redirects:
            operator = redirect.operator
            target = self._expand_target(redirect, flow)
            is_stdout = redirect.descriptor in ("", "1")
            if operator.startswith("<") and operator != "<>":
                if redirect.descriptor in ("", "0"):
                    context = context._replace(stdin=self._read_input(operator, target))
                continue
            printed = [] if is_stdout else [UNKNOWN]
            is_descriptor = operator == ">&" and (target.isdigit() or target == "-")
            if not is_descriptor:
                files.append((join(self.environment.cwd, target), operator, printed))
            if is_stdout:
                context = context._replace(stdout=printed)

        position = len(self.commands)
        outcome = follow(context)
        for path, operator, printed in files:
            text = self.limits.spend_on("".join(printed))
            appends = ">>" in operator or operator == "<>"
            edit = Edit(appended=text) if appends else Edit(content=text)
            self._record_write(Write(path, edit, position=position))
        if files:  # opening a file may fail, and then the command does not run
            return outcome.merge(flow.after_failure())
        return outcome

    def _expand_target(self, redirect: Redirect, flow: Flow) -> str:
        if redirect.operator.startswith("<<"):
            return self.make_expander(flow).expand_text(redirect.target)
        return " ".join(self.make_expander(flow).expand_words([redirect.target])) or UNKNOWN

    def _read_input(self, operator: str, target: str) -> str:
        if operator == "<<<":
            return target + "\n"
        if operator.startswith("<<"):
            return target
        self.reads.append(join(self.environment.cwd, target))
        return self._read_file(target)

    def _call(self, words: Words, flow: Flow, context: Context) -> Flow:
        """Follow a function of that name, or else a builtin or program."""
        name = words[0]
        environment = self.environment
        if name not in environment.functions or name in self._running_functions:
            return self._run(words, flow, context)

        arguments, shadowed = environment.arguments, environment.shadowed
        environment.arguments, environment.shadowed = words[1:], {}
        self._running_functions.add(name)
        body = environment.functions[name]
        outcome = self.catch_jump("return", lambda: self.follow_node(body, flow, context))
        self._running_functions.remove(name)
        environment.variables |= environment.shadowed
        environment.arguments, environment.shadowed = arguments, shadowed
        return outcome

    def _run(self, typed_words: Words, flow: Flow, context: Context) -> Flow:
        """Record a builtin or program with its reads and writes, and follow what it runs."""
        self.limits.spend(5 + len(typed_words))
        words = (normalize_program_name(normalize_path(typed_words[0])), *typed_words[1:])
        arguments = read_arguments(words)
        inner_commands = list(
            find_inner_commands(typed_words[0], arguments, context.stdin, self._read_file)
        )
        command = Command(
            words,
            cwd=join(self.environment.cwd, arguments.folder),
            stdin=context.stdin,
            program=typed_words[0],
            position=len(self.commands),
            after=flow.always_passed or 0,
            is_runner=any(inner.forwards_status for inner in inner_commands),
            lead=context.lead,
            exported=self.environment.list_exports(),
        )
        self.commands.append(command)
        self.reads += [join(command.cwd, path) for path in list_reads(arguments)]
        for write in list_writes(arguments, context.stdin):
            source = write.source and join(command.cwd, write.source)
            path = join(command.cwd, write.path)
            self._record_write(write._replace(path=path, source=source, position=command.position))

        if not command.is_runner:
            output = predict_output(words, command.cwd, context.stdin, self._read_file)
            context.stdout.append(output)
        outcome = self._compute_outcome(command, flow)
        apply_builtin(words, self.environment)
        for inner in inner_commands:
            with self.limits:
                inner_outcome = self._run_inner(inner, command, flow, context)
            if inner.forwards_status:
                outcome = inner_outcome
                if not inner.in_same_shell:  # the runner itself may fail
                    outcome = outcome.merge(flow.after_failure())
        return outcome

    def _compute_outcome(self, command: Command, flow: Flow) -> Flow:
        name, *args = command.words
        if name in _JUMPS and self.jump(name, _compute_jump_flow(name, args, flow)):
            return NEVER
        if name in ("true", ":"):
            return Flow(flow.after_command(command.position).ok, None)
        if name == "false":
            return flow.after_failure()
        return flow.after_command(command.position)

    def _run_inner(
        self, inner: InnerCommand, command: Command, flow: Flow, context: Context
    ) -> Flow:
        if inner.takes_stdin or inner.stdin is not None:
            context = context._replace(stdin=inner.stdin)
        if inner.stdout is not None:
            context.stdout.append(inner.stdout)
            context = context._replace(stdout=[])
        # A shell does not count as a wrapper of the commands in its source code.
        if not isinstance(inner.runs, str):
            context = context._replace(lead=context.lead + _find_wrapper_words(command, inner.runs))

        def follow() -> Flow:
            if isinstance(inner.runs, str):
                return self.follow_source(inner.runs, inner.language, flow, context)
            return self._run(inner.runs, flow, context)

        if inner.in_same_shell and inner.forwards_status:
            return self.catch_jump("return", follow) if inner.is_file else follow()
        if inner.in_same_shell:  # a trap, which runs later if at all
            return self.follow_in_subshell(follow)
        context = context._replace(is_tested=False)
        return self.follow_in_subshell(follow, self._make_inner_environment(inner, command))

    def _make_inner_environment(self, inner: InnerCommand, command: Command) -> Environment:
        environment = self.environment.copy_for_program()
        environment.variables["PWD"] = (command.cwd,)
        for assignment in inner.assignments:
            name, _, value = assignment.partition("=")
            environment.variables[name] = (value,)
            environment.exported.add(name)
        set_options(inner.options, environment)
        if inner.arguments is not None:
            environment.variables["0"] = inner.arguments[:1]
            environment.arguments = inner.arguments[1:]
        return environment

    def _read_file(self, path: str) -> str:
        """Return the text of a file if the line has written it, and otherwise UNKNOWN."""
        text = self._file_texts.get(posixpath.normpath(join(self.environment.cwd, path)), UNKNOWN)
        return self.limits.spend_on(text)

    def _record_write(self, write: Write) -> None:
        path = posixpath.normpath(write.path)
        if path.startswith(("/dev/", UNKNOWN)):
            return
        self.writes.append(write)
        old = self._file_texts.get(path, UNKNOWN + "\n")
        if write.edit:
            self._file_texts[path] = self.limits.spend_on(write.edit.apply_to(old))
        else:
            self._file_texts[path] = UNKNOWN


def _find_wrapper_words(outer: Command, inner: Words) -> Words:
    """Return the words before the inner command: `uv run` for `uv run python a.py`."""
    words = outer.program, *outer.words[1:]
    if words[-len(inner) :] == inner:
        return words[: -len(inner)]
    for index in range(1, len(words)):
        if words[index].startswith(inner[0]):
            return words[:index]
    return words[:1]


def _compute_jump_flow(jump: str, args: list[str], flow: Flow) -> Flow:
    """A bare `exit` keeps the last status, `exit 0` succeeds, and `exit 1` fails."""
    if jump in ("break", "continue") or args == ["0"]:
        return flow.after_success()
    if not args:
        return flow
    if UNKNOWN in args[0]:  # most often that is $?
        return flow.merge(flow.after_failure())
    return flow.after_failure()

"""Following a simple command: its expansions and redirections, and whatever it runs in its turn."""

import posixpath
from collections.abc import Callable, Sequence

from team_pitfalls.base.edit import Edit
from team_pitfalls.base.system import plain_path
from team_pitfalls.shell.arguments import read_arguments
from team_pitfalls.shell.builtins import apply_builtin, set_options
from team_pitfalls.shell.command import UNKNOWN, Command, Inner, Words, Write, plain_name
from team_pitfalls.shell.environment import Environment, join
from team_pitfalls.shell.expansion import Expander
from team_pitfalls.shell.flow import NEVER, Flow
from team_pitfalls.shell.output import printed_by
from team_pitfalls.shell.parser import DECLARERS
from team_pitfalls.shell.readers import reads_of
from team_pitfalls.shell.runners import inner_commands
from team_pitfalls.shell.syntax import (
    Assignment,
    PowerShellCommand,
    Redirect,
    Redirected,
    Simple,
    Substitution,
)
from team_pitfalls.shell.walk import Context, ControlFlow
from team_pitfalls.shell.writers import writes_of

_JUMPS = "exit", "return", "break", "continue"


class Walk(ControlFlow):
    """Gathers the `commands`, `writes` and `reads` of a line."""

    def __init__(self, cwd: str) -> None:
        super().__init__(cwd)
        self._texts: dict[str, str] = {}  # of the files that the line has written, and of `<(…)`
        self.reads: list[str] = []
        self._open_functions: set[str] = set()
        self._last_substitution: Flow | None = None

    def expander(self, flow: Flow) -> Expander:
        return Expander(self.environment, self.limits, lambda part: self._substitute(part, flow))

    def redirected(self, node: Redirected, flow: Flow, context: Context) -> Flow:
        return self._redirecting(
            node.redirects, flow, context, lambda inner: self.node(node.body, flow, inner)
        )

    def simple(self, node: Simple, flow: Flow, context: Context) -> Flow:
        self._last_substitution = None
        words = self.expander(flow).arguments(node.words)
        if not words:
            for assignment in node.assignments:
                self._assign(assignment, flow)
            outcome = self._last_substitution or flow.succeeding()
            if node.redirects:
                self._redirecting(
                    node.redirects, flow, context, lambda inner: self._run((":",), flow, inner)
                )
            return outcome

        if isinstance(node, PowerShellCommand):
            from team_pitfalls.shell.powershell.cmdlets import spell_out  # bash has no use for it

            is_a_function = words[0].lower() in self.environment.functions
            words = (words[0].lower(), *words[1:]) if is_a_function else spell_out(words)

        # Assignments before a command are for that command alone.
        is_declaration = words[0] in DECLARERS
        hidden = {each.name: self.environment.value(each.name) for each in node.assignments}
        newly_exported = hidden.keys() - self.environment.exported
        for assignment in node.assignments:
            self._assign(assignment, flow)
        assigned = tuple(f"{name}={' '.join(self.environment.value(name))}" for name in hidden)
        if is_declaration:
            words += assigned
        else:
            context = context._replace(lead=context.lead + assigned)
            self.environment.exported |= newly_exported

        outcome = self._redirecting(
            node.redirects, flow, context, lambda inner: self._call(words, flow, inner)
        )

        if not is_declaration:
            self.environment.variables |= hidden
            self.environment.exported -= newly_exported
        elif words[0] == "local":
            self.environment.shadowed = hidden | self.environment.shadowed
        return outcome

    def _assign(self, assignment: Assignment, flow: Flow) -> None:
        name = assignment.name
        old = self.environment.value(name) if assignment.appends else ()
        if assignment.is_array:
            value = old + self.expander(flow).arguments(assignment.words)
        else:
            value = ("".join(old[:1]) + self.expander(flow).text(assignment.words[0]), *old[1:])
        self.limits.spend_on("".join(value))
        self.environment.variables[name] = value

    def _substitute(self, part: Substitution, flow: Flow) -> str:
        printed: list[str] = []
        environment = self.environment.for_subshell()
        environment.errexit = False  # bash does not pass it on
        outcome = self.in_subshell(
            lambda: self.node(part.body, flow, Context(None, printed)), environment
        )
        text = self.limits.spend_on("".join(printed))
        if part.kind == "$":
            self._last_substitution = outcome
            return text.rstrip("\n")
        file = f"/dev/fd/{len(self._texts) + 60}"
        self._texts[file] = text
        return file

    def _redirecting(
        self,
        redirects: Sequence[Redirect],
        flow: Flow,
        context: Context,
        follow: Callable[[Context], Flow],
    ) -> Flow:
        """Follow something with its input and output where the redirections put them."""
        files = []  # each with its operator, and what goes into it
        for redirect in redirects:
            operator = redirect.operator
            target = self._target(redirect, flow)
            is_stdout = redirect.descriptor in ("", "1")
            if operator.startswith("<") and operator != "<>":
                if redirect.descriptor in ("", "0"):
                    context = context._replace(stdin=self._input(operator, target))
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
            edit = (
                Edit(appended=text) if ">>" in operator or operator == "<>" else Edit(content=text)
            )
            self._write(Write(path, edit, position=position))
        return outcome.joined(flow.failing()) if files else outcome  # one may not open

    def _target(self, redirect: Redirect, flow: Flow) -> str:
        if redirect.operator.startswith("<<"):
            return self.expander(flow).text(redirect.target)
        return " ".join(self.expander(flow).arguments([redirect.target])) or UNKNOWN

    def _input(self, operator: str, target: str) -> str:
        if operator == "<<<":
            return target + "\n"
        if operator.startswith("<<"):
            return target
        self.reads.append(join(self.environment.cwd, target))
        return self._read(target)

    def _call(self, words: Words, flow: Flow, context: Context) -> Flow:
        """Run a function of that name, or else a builtin or program."""
        name = words[0]
        environment = self.environment
        if name not in environment.functions or name in self._open_functions:
            return self._run(words, flow, context)

        arguments, shadowed = environment.arguments, environment.shadowed
        environment.arguments, environment.shadowed = words[1:], {}
        self._open_functions.add(name)
        body = environment.functions[name]
        outcome = self.catching("return", lambda: self.node(body, flow, context))
        self._open_functions.remove(name)
        environment.variables |= environment.shadowed
        environment.arguments, environment.shadowed = arguments, shadowed
        return outcome

    def _run(self, typed: Words, flow: Flow, context: Context) -> Flow:
        self.limits.spend(5 + len(typed))
        words = (plain_name(plain_path(typed[0])), *typed[1:])
        arguments = read_arguments(words)
        inners = list(inner_commands(typed[0], arguments, context.stdin, self._read))
        command = Command(
            words,
            cwd=join(self.environment.cwd, arguments.folder),
            stdin=context.stdin,
            program=typed[0],
            position=len(self.commands),
            after=flow.either or 0,
            is_runner=any(inner.faithful for inner in inners),
            lead=context.lead,
            exported=self.environment.exported_assignments(),
        )
        self.commands.append(command)
        self.reads += [join(command.cwd, path) for path in reads_of(arguments)]
        for write in writes_of(arguments, context.stdin):
            source = write.source and join(command.cwd, write.source)
            path = join(command.cwd, write.path)
            self._write(write._replace(path=path, source=source, position=command.position))

        if not command.is_runner:
            context.stdout.append(printed_by(words, command.cwd, context.stdin, self._read))
        outcome = self._outcome(command, flow)
        apply_builtin(words, self.environment)
        for inner in inners:
            with self.limits:
                own = self._run_inner(inner, command, flow, context)
            if inner.faithful:
                outcome = own if inner.in_same_shell else own.joined(flow.failing())
        return outcome

    def _outcome(self, command: Command, flow: Flow) -> Flow:
        name, *args = command.words
        if name in _JUMPS and self.jump(name, _status(name, args, flow)):
            return NEVER
        if name in ("true", ":"):
            return Flow(flow.passing(command.position).ok, None)
        return flow.failing() if name == "false" else flow.passing(command.position)

    def _run_inner(self, inner: Inner, command: Command, flow: Flow, context: Context) -> Flow:
        if inner.takes_stdin or inner.stdin is not None:
            context = context._replace(stdin=inner.stdin)
        if not isinstance(inner.runs, str):  # a shell is no wrapper of the commands in its source
            context = context._replace(lead=context.lead + _wrapper(command, inner.runs))

        def follow() -> Flow:
            if isinstance(inner.runs, str):
                return self.source(inner.runs, inner.language, flow, context)
            return self._run(inner.runs, flow, context)

        if inner.in_same_shell and inner.faithful:
            return self.catching("return", follow) if inner.is_file else follow()
        if inner.in_same_shell:  # a trap, which runs later if at all
            return self.in_subshell(follow)
        context = context._replace(is_tested=False)
        return self.in_subshell(follow, self._environment_for(inner, command))

    def _environment_for(self, inner: Inner, command: Command) -> Environment:
        environment = self.environment.for_program()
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

    def _read(self, path: str) -> str:
        """The text of a file, if the line has written it."""
        text = self._texts.get(posixpath.normpath(join(self.environment.cwd, path)), UNKNOWN)
        return self.limits.spend_on(text)

    def _write(self, write: Write) -> None:
        path = posixpath.normpath(write.path)
        if path.startswith(("/dev/", UNKNOWN)):
            return
        self.writes.append(write)
        old = self._texts.get(path, UNKNOWN + "\n")
        self._texts[path] = (
            self.limits.spend_on(write.edit.applied_to(old)) if write.edit else UNKNOWN
        )


def _wrapper(outer: Command, inner: Words) -> Words:
    """The words of a command before the one that it runs: `uv run` of `uv run python a.py`."""
    words = outer.program, *outer.words[1:]
    if words[-len(inner) :] == inner:
        return words[: -len(inner)]
    starts = (at for at, word in enumerate(words) if at and word.startswith(inner[0]))
    return words[: next(starts, 1)]


def _status(jump: str, args: list[str], flow: Flow) -> Flow:
    """How a jump leaves: `exit` with the last status, `exit 0` well, and `exit 1` badly."""
    if jump in ("break", "continue") or args == ["0"]:
        return flow.succeeding()
    if not args or UNKNOWN in args[0]:  # most often that is $?
        return flow if not args else flow.joined(flow.failing())
    return flow.failing()

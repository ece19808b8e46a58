"""Following a syntax tree as bash would run it, down to each simple command."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from team_pitfalls.base.names import POWERSHELL
from team_pitfalls.checks.shell.command import UNKNOWN, Command, Write
from team_pitfalls.checks.shell.environment import Environment
from team_pitfalls.checks.shell.expansion import Expander
from team_pitfalls.checks.shell.flow import NEVER, START, Flow
from team_pitfalls.checks.shell.limits import Limits
from team_pitfalls.checks.shell.parser import Parser
from team_pitfalls.checks.shell.syntax import (
    Branches,
    Chain,
    For,
    Function,
    LastStatus,
    Node,
    Pipeline,
    Redirected,
    Simple,
    Subshell,
    Test,
    While,
)

MAX_ITERATIONS = 50  # a loop over more words is followed once, with its variable unknown


class Context(NamedTuple):
    """Where a command's input comes from, and where its output goes."""

    stdin: str | None
    stdout: list[str]
    is_tested: bool = False  # its status is used as a condition, so `set -e` ignores a failure
    lead: tuple[str, ...] = ()  # the assignments and wrappers before the command


class ControlFlow(ABC):
    """Follows lists, pipelines, branches and loops. Each step takes a `Flow`, and gives one."""

    def __init__(self, cwd: str) -> None:
        self.commands: list[Command] = []
        self.writes: list[Write] = []
        self.bad_lines: list[int] = []
        self.limits = Limits()
        self.environment = Environment(cwd)
        # Has a key for each of exit, return, break and continue that something would catch at this
        # point. The value merges the flows of all paths that have taken that jump so far.
        self.jumps: dict[str, Flow] = {}

    @abstractmethod
    def follow_simple(self, node: Simple, flow: Flow, context: Context) -> Flow:
        """Follow a simple command."""

    @abstractmethod
    def follow_redirected(self, node: Redirected, flow: Flow, context: Context) -> Flow:
        """Follow a compound command that has redirections."""

    @abstractmethod
    def make_expander(self, flow: Flow) -> Expander:
        """Create an expander for the words at this point of the line."""

    def follow_line(self, line: str, language: str) -> int:
        """Follow a line, and return the bit set of the commands that passed if it exits 0."""
        context = Context(None, [])
        outcome = self.catch_jump(
            "exit", lambda: self.follow_source(line, language, START, context)
        )
        return outcome.ok or 0

    def follow_source(self, text: str, language: str, flow: Flow, context: Context) -> Flow:
        if language == POWERSHELL:
            from team_pitfalls.checks.shell.powershell.statements import (
                translate,  # loads tree-sitter
            )

            return self.follow_node(translate(text, self.limits, self.bad_lines), flow, context)
        for line in Parser(text, self.limits, self.bad_lines).parse_lines():
            flow = self.follow_node(line, flow, context)
        return flow

    def follow_node(self, node: Node, flow: Flow, context: Context) -> Flow:
        if not flow.is_reached:
            return NEVER
        self.limits.spend()
        with self.limits:
            match node:
                case Chain():
                    return self._follow_chain(node, flow, context)
                case Branches():
                    return self._follow_branches(node, flow, context)
                case For():
                    return self._follow_for(node, flow, context)
                case While():
                    return self._follow_while(node, flow, context)
                case Redirected():
                    return self.follow_redirected(node, flow, context)
                case Function(name=name, body=body):
                    self.environment.functions[name] = body
                    return flow.after_success()
                case Pipeline(negated=True):
                    tested = context._replace(is_tested=True)
                    return self._follow_pipeline(node, flow, tested).negated()
                case Pipeline():
                    flow = self._follow_pipeline(node, flow, context)
                case Subshell(body=body, in_background=in_background):
                    after = self.follow_in_subshell(lambda: self.follow_node(body, flow, context))
                    flow = flow.after_success() if in_background else after
                case Test(words=words):
                    self.make_expander(flow).expand_words(words)
                    context.stdout.append(UNKNOWN)  # the output after a test is uncertain
                    flow = flow.after_unknown_status()
                case LastStatus():
                    # The status may be that of an earlier command, so neither case is ruled out.
                    if flow.ok is None or flow.failed is None:
                        flow = flow.after_unknown_status()
                case Simple():
                    flow = self.follow_simple(node, flow, context)
        if self.environment.errexit and not context.is_tested:
            self.jump("exit", flow.if_failed())
            return flow.if_ok()
        return flow

    def follow_in_subshell(
        self, follow: Callable[[], Flow], child_environment: Environment | None = None
    ) -> Flow:
        """Call `follow` as if in a child process, by default with a copy of the environment."""
        environment, jumps = self.environment, self.jumps
        self.limits.spend((len(environment.variables) + len(environment.functions)) // 10)
        self.environment = child_environment or environment.copy_for_subshell()
        self.jumps = {}
        try:
            return self.catch_jump("exit", follow)
        finally:
            self.environment, self.jumps = environment, jumps

    def catch_jump(self, jump: str, follow: Callable[[], Flow]) -> Flow:
        """Call `follow`, and merge the flow at its end with the flows that left it by `jump`."""
        with self._jump_target(jump):
            return follow().merge(self.jumps[jump])

    def jump(self, jump: str, flow: Flow) -> bool:
        """Record that a path leaves by a jump. Return False if nothing catches that jump."""
        if jump in self.jumps:
            self.jumps[jump] = self.jumps[jump].merge(flow)
        return jump in self.jumps

    @contextmanager
    def _jump_target(self, jump: str) -> Iterator[None]:
        outer = self.jumps.get(jump)
        self.jumps[jump] = NEVER
        yield
        del self.jumps[jump]
        if outer is not None:
            self.jumps[jump] = outer

    def _follow_chain(self, chain: Chain, flow: Flow, context: Context) -> Flow:
        if not chain.links:
            return flow
        tested = context._replace(is_tested=True)
        next_operators = [operator for operator, _ in chain.links[1:]] + [";"]
        for (operator, node), next_operator in zip(chain.links, next_operators, strict=True):
            link_context = context if next_operator == ";" else tested
            if operator == "&&":
                flow = self.follow_node(node, flow.if_ok(), link_context).merge(flow.if_failed())
            elif operator == "||" and flow.ok is not None:
                folder = self.environment.get_value("PWD")
                flow = self.follow_node(node, flow.if_failed(), link_context).merge(flow.if_ok())
                # The right side of `||` usually does not run, so a `cd` in it is undone.
                self.environment.variables["PWD"] = folder
            else:
                flow = self.follow_node(node, flow, link_context)
        return flow

    def _follow_pipeline(self, pipeline: Pipeline, flow: Flow, context: Context) -> Flow:
        *earlier_stages, last_stage = pipeline.stages
        if not earlier_stages:
            return self.follow_node(last_stage, flow, context)
        stdin = context.stdin
        outcomes = []
        for stage in earlier_stages:
            printed: list[str] = []
            stage_context = Context(stdin, printed, context.is_tested)
            outcomes.append(self._follow_stage(stage, flow, stage_context))
            stdin = self.limits.spend_on("".join(printed))
        result = self._follow_stage(last_stage, flow, context._replace(stdin=stdin))

        if self.environment.pipefail:
            for outcome in outcomes:
                ok = None
                if result.ok is not None and outcome.ok is not None:
                    ok = result.ok | outcome.ok
                result = Flow(ok, flow.always_passed)  # any stage may be cut off by the next
        return result

    def _follow_stage(self, stage: Node, flow: Flow, context: Context) -> Flow:
        return self.follow_in_subshell(lambda: self.follow_node(stage, flow, context))

    def _follow_branches(self, node: Branches, flow: Flow, context: Context) -> Flow:
        result = NEVER
        folder_after = None  # the working folder after the first branch that reaches its end
        for condition, body in node.branches:
            taken = flow
            if condition is None:
                flow = NEVER
            else:
                outcome = self.follow_node(condition, flow, context._replace(is_tested=True))
                taken, flow = outcome.if_ok(), outcome.if_failed()
            folder = self.environment.get_value("PWD")
            result = result.merge(self.follow_node(body, taken, context))
            if result.is_reached:
                folder_after = folder_after or self.environment.get_value("PWD")
            self.environment.variables["PWD"] = folder
        if folder_after:
            self.environment.variables["PWD"] = folder_after
        return result.merge(flow.after_success())

    def _follow_for(self, loop: For, flow: Flow, context: Context) -> Flow:
        values = self.make_expander(flow).expand_words(loop.words)
        may_be_empty = UNKNOWN in "".join(values) or not values
        if len(values) > MAX_ITERATIONS:
            values = (UNKNOWN,)
        with self._jump_target("break"):
            after = flow
            for value in values:
                self.environment.variables[loop.variable] = (value,)
                after = self._follow_iteration(loop.body, after, context)
            after = after.merge(self.jumps["break"])
        # `break 2` is not followed, so no loop is taken to be the end of a script.
        if may_be_empty or not after.is_reached:
            return after.merge(flow.after_success())
        return after

    def _follow_while(self, loop: While, flow: Flow, context: Context) -> Flow:
        with self._jump_target("break"):
            outcome = self.follow_node(loop.condition, flow, context._replace(is_tested=True))
            self._follow_iteration(loop.body, outcome.if_ok(), context)
            after = outcome.if_failed().merge(self.jumps["break"])
        if not after.is_reached:
            after = flow
        return after.after_unknown_status()

    def _follow_iteration(self, body: Node, flow: Flow, context: Context) -> Flow:
        return self.catch_jump("continue", lambda: self.follow_node(body, flow, context))

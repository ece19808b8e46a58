"""Following a syntax tree as bash would run it, down to each simple command."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from team_pitfalls.base.names import POWERSHELL
from team_pitfalls.shell.command import UNKNOWN, Command, Write
from team_pitfalls.shell.environment import Environment
from team_pitfalls.shell.expansion import Expander
from team_pitfalls.shell.flow import NEVER, START, Flow
from team_pitfalls.shell.limits import Limits
from team_pitfalls.shell.parser import Parser
from team_pitfalls.shell.syntax import (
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

MAX_ROUNDS = 50  # a loop over more words is followed once, with its variable unknown


class Context(NamedTuple):
    """Where a command's input comes from, and where its output goes."""

    stdin: str | None
    stdout: list[str]
    is_tested: bool = False  # its failure is a condition, so `set -e` lets it pass
    lead: tuple[str, ...] = ()  # the assignments and wrappers that the command stands behind


class ControlFlow(ABC):
    """Follows lists, pipelines, branches and loops. Each step takes a `Flow`, and gives one."""

    def __init__(self, cwd: str) -> None:
        self.commands: list[Command] = []
        self.writes: list[Write] = []
        self.bad_lines: list[int] = []
        self.limits = Limits()
        self.environment = Environment(cwd)
        # The ways that have left by exit, return, break or continue, where one would be caught.
        self.jumps: dict[str, Flow] = {}

    @abstractmethod
    def simple(self, node: Simple, flow: Flow, context: Context) -> Flow:
        """Follow a simple command."""

    @abstractmethod
    def redirected(self, node: Redirected, flow: Flow, context: Context) -> Flow:
        """Follow a compound command that has redirections."""

    @abstractmethod
    def expander(self, flow: Flow) -> Expander:
        """What expands words at this point."""

    def whole_line(self, line: str, language: str) -> int:
        """Follow a line, and give what has passed if it exits 0."""
        context = Context(None, [])
        return self.catching("exit", lambda: self.source(line, language, START, context)).ok or 0

    def source(self, text: str, language: str, flow: Flow, context: Context) -> Flow:
        if language == POWERSHELL:
            from team_pitfalls.shell.powershell.statements import translate  # loads tree-sitter

            return self.node(translate(text, self.limits, self.bad_lines), flow, context)
        for line in Parser(text, self.limits, self.bad_lines).lines():
            flow = self.node(line, flow, context)
        return flow

    def node(self, node: Node, flow: Flow, context: Context) -> Flow:
        if not flow.is_reached:
            return NEVER
        self.limits.spend()
        with self.limits:
            match node:
                case Chain():
                    return self._chain(node, flow, context)
                case Branches():
                    return self._branches(node, flow, context)
                case For():
                    return self._for(node, flow, context)
                case While():
                    return self._while(node, flow, context)
                case Redirected():
                    return self.redirected(node, flow, context)
                case Function(name=name, body=body):
                    self.environment.functions[name] = body
                    return flow.succeeding()
                case Pipeline(negated=True):
                    return self._pipeline(node, flow, context._replace(is_tested=True)).negated()
                case Pipeline():
                    flow = self._pipeline(node, flow, context)
                case Subshell(body=body, in_background=in_background):
                    after = self.in_subshell(lambda: self.node(body, flow, context))
                    flow = flow.succeeding() if in_background else after
                case Test(words=words):
                    self.expander(flow).arguments(words)
                    context.stdout.append(UNKNOWN)  # what is printed from here on may not be
                    flow = flow.undecided()
                case LastStatus():
                    # It may be that of an earlier command, so neither way is ruled out.
                    flow = flow if None not in flow else flow.undecided()
                case Simple():
                    flow = self.simple(node, flow, context)
        if self.environment.errexit and not context.is_tested:
            self.jump("exit", flow.if_failed())
            return flow.if_ok()
        return flow

    def in_subshell(self, follow: Callable[[], Flow], own: Environment | None = None) -> Flow:
        """Follow something in a process of its own."""
        environment, jumps = self.environment, self.jumps
        self.limits.spend((len(environment.variables) + len(environment.functions)) // 10)
        self.environment = own or environment.for_subshell()
        self.jumps = {}
        try:
            return self.catching("exit", follow)
        finally:
            self.environment, self.jumps = environment, jumps

    def catching(self, jump: str, follow: Callable[[], Flow]) -> Flow:
        """Follow something, and join what comes out of its end with what has jumped there."""
        with self._catcher(jump):
            return follow().joined(self.jumps[jump])

    def jump(self, jump: str, flow: Flow) -> bool:
        """Leave for the place that catches a jump. False if none does."""
        if jump in self.jumps:
            self.jumps[jump] = self.jumps[jump].joined(flow)
        return jump in self.jumps

    @contextmanager
    def _catcher(self, jump: str) -> Iterator[None]:
        outer = self.jumps.get(jump)
        self.jumps[jump] = NEVER
        yield
        del self.jumps[jump]
        if outer is not None:
            self.jumps[jump] = outer

    def _chain(self, chain: Chain, flow: Flow, context: Context) -> Flow:
        if not chain.links:
            return flow
        tested = context._replace(is_tested=True)
        following = [operator for operator, _ in chain.links[1:]] + [";"]
        for (operator, node), next_operator in zip(chain.links, following, strict=True):
            own = context if next_operator == ";" else tested
            if operator == "&&":
                flow = self.node(node, flow.if_ok(), own).joined(flow.if_failed())
            elif operator == "||" and flow.ok is not None:
                folder = self.environment.value("PWD")
                flow = self.node(node, flow.if_failed(), own).joined(flow.if_ok())
                self.environment.variables["PWD"] = folder  # most often, it was not needed
            else:
                flow = self.node(node, flow, own)
        return flow

    def _pipeline(self, pipeline: Pipeline, flow: Flow, context: Context) -> Flow:
        *first, last = pipeline.stages
        if not first:
            return self.node(last, flow, context)
        stdin = context.stdin
        outcomes = []
        for stage in first:
            printed: list[str] = []
            outcomes.append(self._stage(stage, flow, Context(stdin, printed, context.is_tested)))
            stdin = self.limits.spend_on("".join(printed))
        result = self._stage(last, flow, context._replace(stdin=stdin))

        if self.environment.pipefail:
            for outcome in outcomes:
                ok = None if result.ok is None or outcome.ok is None else result.ok | outcome.ok
                result = Flow(ok, flow.either)  # any stage may be cut off by the next
        return result

    def _stage(self, stage: Node, flow: Flow, context: Context) -> Flow:
        return self.in_subshell(lambda: self.node(stage, flow, context))

    def _branches(self, node: Branches, flow: Flow, context: Context) -> Flow:
        result = NEVER
        folder_after = None  # that of the first branch that comes to its end
        for condition, body in node.branches:
            taken = flow
            if condition is None:
                flow = NEVER
            else:
                outcome = self.node(condition, flow, context._replace(is_tested=True))
                taken, flow = outcome.if_ok(), outcome.if_failed()
            folder = self.environment.value("PWD")
            result = result.joined(self.node(body, taken, context))
            if result.is_reached:
                folder_after = folder_after or self.environment.value("PWD")
            self.environment.variables["PWD"] = folder
        if folder_after:
            self.environment.variables["PWD"] = folder_after
        return result.joined(flow.succeeding())

    def _for(self, loop: For, flow: Flow, context: Context) -> Flow:
        values = self.expander(flow).arguments(loop.words)
        may_be_none = UNKNOWN in "".join(values) or not values
        if len(values) > MAX_ROUNDS:
            values = (UNKNOWN,)
        with self._catcher("break"):
            after = flow
            for value in values:
                self.environment.variables[loop.variable] = (value,)
                after = self._round(loop.body, after, context)
            after = after.joined(self.jumps["break"])
        # `break 2` is not followed, so no loop is taken to be the end of a script.
        return after.joined(flow.succeeding()) if may_be_none or not after.is_reached else after

    def _while(self, loop: While, flow: Flow, context: Context) -> Flow:
        with self._catcher("break"):
            outcome = self.node(loop.condition, flow, context._replace(is_tested=True))
            self._round(loop.body, outcome.if_ok(), context)
            after = outcome.if_failed().joined(self.jumps["break"])
        return (after if after.is_reached else flow).undecided()

    def _round(self, body: Node, flow: Flow, context: Context) -> Flow:
        return self.catching("continue", lambda: self.node(body, flow, context))

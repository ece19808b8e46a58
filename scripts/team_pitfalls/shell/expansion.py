"""From words as they are typed to the arguments that a program receives."""

import re
from collections.abc import Callable, Iterable

from team_pitfalls.shell.braces import expand_braces
from team_pitfalls.shell.command import UNKNOWN, Words
from team_pitfalls.shell.environment import Environment
from team_pitfalls.shell.limits import Limits
from team_pitfalls.shell.syntax import Part, Substitution, Text, Variable, Word


class Expander:
    """`substitute` follows a substitution, and gives the text that takes its place."""

    def __init__(
        self, environment: Environment, limits: Limits, substitute: Callable[[Substitution], str]
    ) -> None:
        self._environment = environment
        self._limits = limits
        self._substitute = substitute

    def arguments(self, words: Iterable[Word]) -> Words:
        """Words with their brace lists expanded, and split where they are not quoted."""
        arguments = []
        for typed in words:
            for word in expand_braces(typed, self._limits):
                arguments += self._fields(word)
        return tuple(arguments)

    def text(self, word: Word) -> str:
        """A word that is never split: a value that is assigned, or a here-document."""
        return self._limits.spend_on("".join(" ".join(self._values(part)) for part in word))

    def _fields(self, word: Word) -> list[str]:
        fields: list[list[str]] = [[]]  # each as its pieces; one with none is dropped
        for part in word:
            values = self._values(part)
            is_split = not part.quoted and not isinstance(part, Text)
            if is_split:
                values = tuple(re.split(r"[ \t\n]+", " ".join(values)))
            for number, value in enumerate(values):
                if number:
                    fields.append([])
                if self._limits.spend_on(value) or not is_split:
                    fields[-1].append(value)
        return ["".join(pieces) for pieces in fields if pieces]

    def _values(self, part: Part) -> Words:
        """One value; or for `$@` and `${array[@]}`, any number."""
        if isinstance(part, Text):
            return (part.text,)
        if isinstance(part, Substitution):
            return (self._substitute(part),)
        with self._limits:
            values = self._variable(part)
        self._limits.spend(len(values) + sum(map(len, values)) // 100)
        return values

    def _variable(self, variable: Variable) -> Words:
        values = self._environment.value(variable.name)
        selector = variable.name if variable.name in ("@", "*") else variable.element
        if selector == "*":
            values = (" ".join(values),)
        elif selector != "@" and values != (UNKNOWN,):
            at = int(selector[:9] or 0)
            values = values[at : at + 1]

        is_known = UNKNOWN not in "".join(values)
        is_set = any(values) if variable.operator.startswith(":") else bool(values)
        if variable.operator and not (is_known and is_set):
            default = self.text(variable.operand)  # what is in it may run
            return (default,) if is_known else (UNKNOWN,)
        return values if values or selector == "@" else ("",)

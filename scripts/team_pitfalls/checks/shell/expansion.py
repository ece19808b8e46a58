"""From words as they are typed to the arguments that a program receives."""

import re
from collections.abc import Callable, Iterable

from team_pitfalls.checks.shell.braces import expand_braces
from team_pitfalls.checks.shell.command import UNKNOWN, Words
from team_pitfalls.checks.shell.environment import Environment
from team_pitfalls.checks.shell.limits import Limits
from team_pitfalls.checks.shell.syntax import Part, Substitution, Text, Variable, Word


class Expander:
    """Expands words. `substitute` follows a `$(…)` or `<(…)`, and returns its replacement text."""

    def __init__(
        self, environment: Environment, limits: Limits, substitute: Callable[[Substitution], str]
    ) -> None:
        self._environment = environment
        self._limits = limits
        self._substitute = substitute

    def expand_words(self, words: Iterable[Word]) -> Words:
        """Expand brace lists, variables and substitutions, and split the unquoted results."""
        arguments = []
        for typed in words:
            for word in expand_braces(typed, self._limits):
                arguments += self._expand_to_fields(word)
        return tuple(arguments)

    def expand_text(self, word: Word) -> str:
        """Expand a word that is never split: an assigned value, or a here-document."""
        text = "".join(" ".join(self._expand_part(part)) for part in word)
        return self._limits.spend_on(text)

    def _expand_to_fields(self, word: Word) -> list[str]:
        fields: list[list[str]] = [[]]  # the pieces of each field; one without pieces is dropped
        for part in word:
            values = self._expand_part(part)
            is_split = not part.quoted and not isinstance(part, Text)
            if is_split:
                values = tuple(re.split(r"[ \t\n]+", " ".join(values)))
            for number, value in enumerate(values):
                if number:
                    fields.append([])
                self._limits.spend_on(value)
                if value or not is_split:
                    fields[-1].append(value)
        return ["".join(pieces) for pieces in fields if pieces]

    def _expand_part(self, part: Part) -> Words:
        """Return one value, or any number of them for `$@` and `${array[@]}`."""
        if isinstance(part, Text):
            return (part.text,)
        if isinstance(part, Substitution):
            return (self._substitute(part),)
        with self._limits:
            values = self._expand_variable(part)
        self._limits.spend(len(values) + sum(map(len, values)) // 100)
        return values

    def _expand_variable(self, variable: Variable) -> Words:
        values = self._environment.get_value(variable.name)
        selector = variable.name if variable.name in ("@", "*") else variable.element
        if selector == "*":
            values = (" ".join(values),)
        elif selector != "@" and values != (UNKNOWN,):
            index = int(selector[:9] or 0)
            values = values[index : index + 1]

        is_known = UNKNOWN not in "".join(values)
        is_set = any(values) if variable.operator.startswith(":") else bool(values)
        if variable.operator and not (is_known and is_set):
            default = self.expand_text(variable.operand)  # commands in the operand may run
            return (default,) if is_known else (UNKNOWN,)
        if not values and selector != "@":
            return ("",)
        return values

"""`--forbid-code`: fires on code that matches an ast-grep pattern, and has an added line."""

from collections.abc import Iterator
from functools import partial

from team_pitfalls.base.text import did_you_mean, shorten
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.kind import Cue, Fact, Kind
from team_pitfalls.checks.kinds.text import is_in_scope
from team_pitfalls.checks.syntax import LANGUAGES, endings_of, grammar_for, has_words_of, parsed
from team_pitfalls.git.file_change import FileChange, whole_file
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson


class ForbidCode(Kind):
    label = "Forbid code"
    metavar = "PATTERN"
    about = "Added code that matches an ast-grep pattern, or kind:NODE."
    parts = ("lang",)
    scoped_by_paths = True
    is_in_history = True

    def validate(self, check: Check) -> None:
        if not check.lang:
            raise ValueError("name its language, as in: --lang python")

    def why_idle(self, check: Check) -> str | None:
        if endings_of(check.lang):
            return None
        hint = did_you_mean(check.lang or "", LANGUAGES) or f"; they are {', '.join(LANGUAGES)}"
        return f"{check.lang!r} is not a known language{hint}"

    def example(self, text: str, check: Check) -> Action:
        by_grammar = {grammar: ending for ending, grammar in endings_of(check.lang).items()}
        changes = [whole_file(f"example{ending}", text) for ending in by_grammar.values()]
        # ast-grep would say no more of a pattern that it cannot read, in a file with no match.
        for pattern in *check.patterns, *check.values_of("inside"), *check.values_of("outside"):
            for grammar in by_grammar:
                parsed("", grammar, check.lang or "").matches(pattern)
        return Action(changes=changes)

    def hits(self, check: Check, lesson: Lesson, action: Action) -> Iterator[Hit]:
        for change in action.changes:
            if change.added and self.can_be_waived_in(change.path, check, lesson):
                yield from _hits_in(change, check)

    def cues(self, check: Check, lesson: Lesson) -> Iterator[Cue]:
        yield Cue("file", [list(endings_of(check.lang))])

    def facts(self, check: Check) -> tuple[Fact, ...]:
        return "subject", "branch", "code"

    def can_be_waived_in(self, path: str, check: Check, lesson: Lesson) -> bool:
        return bool(grammar_for(path, check.lang)) and is_in_scope(path, lesson)


def _hits_in(change: FileChange, check: Check) -> Iterator[Hit]:
    text = change.read()
    added = {number for number, _ in change.added}
    reported = set()  # code that matches several patterns is one offence
    # Parsing a large file takes long, and most do not even have the pattern's words.
    for pattern in (each for each in check.patterns if has_words_of(each, text)):
        source = parsed(text, grammar_for(change.path, check.lang), check.lang or "")
        for match in source.matches(pattern):
            if added.isdisjoint(match.lines) or match.span in reported:
                continue
            reported.add(match.span)
            yield Hit(
                f"adds code matching {shorten(pattern, 80)}",
                change.path,
                match.lines[0],
                subject=[match.text, source.with_comment(match)],
                is_inside=partial(source.is_inside, match),
            )

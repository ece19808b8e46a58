"""`--forbid-code`: fires on new code that matches an ast-grep pattern."""

from collections.abc import Iterator
from functools import partial

from team_pitfalls.base.text import did_you_mean, shorten
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.kind import PARSES_FILES, Cue, Fact, cues_for_files
from team_pitfalls.checks.kinds.content import AboutContent
from team_pitfalls.checks.syntax import LANGUAGES, endings_of, grammar_for, has_words_of, parsed
from team_pitfalls.git.file_change import created_file
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson


class ForbidCode(AboutContent):
    label = "Forbid code"
    metavar = "PATTERN"
    about = "Added code that matches an ast-grep pattern, or kind:NODE."
    parts = ("lang",)
    cost = PARSES_FILES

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
        changes = [created_file(f"example{ending}", text) for ending in by_grammar.values()]
        # ast-grep would say no more of a pattern that it cannot read, in a file with no match.
        for pattern in *check.patterns, *check.values_of("inside"), *check.values_of("outside"):
            for grammar in by_grammar:
                parsed("", grammar, check.lang or "").matches(pattern)
        return Action(changes=changes)

    def find_matches(self, check: Check, path: str, text: str) -> Iterator[Hit]:
        reported = set()  # code that matches several patterns is one offence
        for pattern in check.patterns:
            if not has_words_of(pattern, text):
                continue  # parsing a large file takes long
            source = parsed(text, grammar_for(path, check.lang), check.lang or "")
            for match in source.matches(pattern):
                if match.span in reported:
                    continue
                reported.add(match.span)
                subject = [match.text]
                if check.values_of("matching") or check.values_of("unless"):
                    subject.append(source.with_comment(match))
                yield Hit(
                    f"adds code matching {shorten(pattern, 80)}",
                    path,
                    match.lines[0],
                    subject=subject,
                    is_inside=partial(source.is_inside, match),
                    last_line=match.lines[-1],
                )

    def cues(self, check: Check, lesson: Lesson) -> list[Cue]:
        return cues_for_files(lesson.paths, list(endings_of(check.lang)))

    def facts(self, check: Check) -> tuple[Fact, ...]:
        return "subject", "branch", "code"

    def reads_file(self, path: str, check: Check, lesson: Lesson) -> bool:
        return bool(grammar_for(path, check.lang)) and super().reads_file(path, check, lesson)

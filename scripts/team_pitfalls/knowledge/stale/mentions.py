"""The files, make targets and package scripts that a lesson names."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import Literal, NamedTuple

from team_pitfalls.base import globs, markup
from team_pitfalls.checks.kinds import get_kind, list_globs
from team_pitfalls.checks.shell.arguments import read_arguments
from team_pitfalls.checks.shell.command import Words
from team_pitfalls.checks.shell.script import read_shell
from team_pitfalls.checks.shell.spellings import list_other_spellings
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson

_COMMAND_NAME = r"[a-z][\w:-]*"
_PACKAGE_MANAGERS = "npm", "pnpm", "yarn", "bun"
# A word with a slash or an ending. Chinese has no spaces, so only ASCII counts outside a span.
_PATH_IN_PROSE = r"(?a)(?<![\w./*:@~-])[\w.*@-]*[./][\w./*@-]*[\w/*]"
_PATH_IN_A_SPAN = r"[\w.*@ -]*[./][\w./*@ -]*|[A-Z]\w*file"


class Name(NamedTuple):
    """A path, make target or package script. A path is a glob, as in `--path`."""

    kind: Literal["path", "target", "script"]
    text: str

    def __str__(self) -> str:
        labels = {"path": "", "target": "the make target ", "script": "the package script "}
        return labels[self.kind] + self.text.lstrip("/")


class Need(Enum):
    """How a lesson depends on a name, which decides whether its absence is a problem."""

    REQUIRED = auto()  # the lesson cannot work without it
    MENTIONED = auto()  # it may be an example, or no name at all, unless the project once had it
    FORBIDDEN = auto()  # it may well be gone; only a rename leaves the check behind


def find_mentions(lesson: Lesson) -> dict[Name, Need]:
    """Map each name in a lesson to its need. A check's need takes precedence over the rule's."""
    mentions: dict[Name, Need] = {}
    for name, need in _list_mentions(lesson):
        is_usable = name.kind != "path" or not globs.explain_invalid_glob(name.text)
        if is_usable and not name.text.startswith("!"):
            mentions.setdefault(name, need)
    return mentions


def rename_in_lesson(lesson: Lesson, old: Name, new: str) -> Lesson:
    """A lesson with a new name in its rule, paths, source and checks."""
    regex = _make_regex(old)

    def rename(text: str) -> str:
        return re.sub(regex, lambda match: match["lead"] + new, text)

    def rename_all(texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(rename, texts))

    checks = [
        check._replace(
            patterns=rename_all(check.patterns),
            require=check.require and rename(check.require),
            catches=rename_all(check.catches),
            allows=rename_all(check.allows),
            conditions=tuple((name, rename_all(values)) for name, values in check.conditions),
        )
        for check in lesson.checks
    ]
    return lesson._replace(
        rule=rename(lesson.rule),
        paths=rename_all(lesson.paths),
        source=lesson.source and rename(lesson.source),
        checks=tuple(checks),
    )


def _make_regex(name: Name) -> str:
    text = re.escape(name.text)
    if name.kind == "path":
        folders = "" if "/" in name.text else r"(?:[\w.*-]+/)*"  # a bare name is in any folder
        return rf"(?a)(?<![\w./-])(?P<lead>(?:\.?/)?{folders}){text}(?![\w-]|\.\w)"
    programs = "make" if name.kind == "target" else "|".join(_PACKAGE_MANAGERS)
    return rf"(?a)(?P<lead>\b(?:{programs}) (?:[\w:=-]+ )*?){text}(?![\w:-])"


def _list_mentions(lesson: Lesson) -> Iterator[tuple[Name, Need]]:
    for glob in lesson.paths:
        yield Name("path", glob), Need.REQUIRED
    for check in lesson.checks:
        yield from _list_in_check(check)
    for span in markup.find_code_spans(lesson.rule):
        yield from _list_in_line(span, Need.REQUIRED)
        if re.fullmatch(_PATH_IN_A_SPAN, span):
            yield Name("path", span.removeprefix("./")), Need.MENTIONED
    for word in re.findall(_PATH_IN_PROSE, lesson.rule):
        yield Name("path", word.removeprefix("./")), Need.MENTIONED
    for line in re.findall(r"(?a)\b(?:make|(?:npm|pnpm|yarn|bun)(?: run)?) [\w:-]*\w", lesson.rule):
        yield from _list_in_line(line, Need.MENTIONED)  # It may be prose, such as "make sure".


def _list_in_check(check: Check) -> Iterator[tuple[Name, Need]]:
    kind = get_kind(check)
    for glob in kind.list_needed_files(check):
        yield Name("path", glob), Need.REQUIRED
    for line in kind.list_needed_commands(check):
        yield from _list_in_line(line, Need.REQUIRED)
    for glob in list_globs(check):
        is_forbidden = glob in check.patterns
        if not (is_forbidden and check.has("new")):
            yield Name("path", glob), Need.FORBIDDEN if is_forbidden else Need.MENTIONED
    patterns_are_commands = "folder" in kind.list_facts(check) and not kind.scoped_by_paths
    if patterns_are_commands:
        for line in check.patterns:
            yield from _list_in_line(line, Need.FORBIDDEN)


def _list_in_line(line: str, need: Need) -> Iterator[tuple[Name, Need]]:
    """Yield the targets and scripts that a shell line runs, and its words that look like paths.

    Such a word is never required: it counts as a path only if the project once had it.
    """
    uncertain_need = Need.MENTIONED if need is Need.REQUIRED else need
    for command in read_shell(line).commands:
        for target in _parse_make_targets(command.words):
            yield Name("target", target), need
        if script := _parse_script_name(command.words):
            yield Name("script", script), need
        for spelling in list_other_spellings(command):
            if script := _parse_script_name(spelling.words):
                yield Name("script", script), uncertain_need  # `pnpm vitest` may run a program
    for word in re.findall(_PATH_IN_PROSE, line):
        yield Name("path", word.removeprefix("./")), uncertain_need


def _parse_make_targets(words: Words) -> list[str]:
    arguments = read_arguments(words)
    if arguments.name != "make" or arguments.options:
        return []
    return [word for word in arguments.own if re.fullmatch(_COMMAND_NAME, word)]


def _parse_script_name(words: Words) -> str | None:
    """Without `run`, only a colon tells a script from one of the program's own commands."""
    match words:
        case (program, "run", name, *_) if program in _PACKAGE_MANAGERS:
            return name if re.fullmatch(_COMMAND_NAME, name) else None
        case (("pnpm" | "yarn"), name, *_) if ":" in name and re.fullmatch(_COMMAND_NAME, name):
            return name
    return None

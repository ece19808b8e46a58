"""Globs as in .gitignore, for paths from a project's root."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, product, takewhile

from team_pitfalls.base import regexes

# The regex of each glob. The cache fills this in, so that a hook need not import pathspec.
KNOWN_REGEXES: dict[str, str] = {}
_NOT_LITERAL = str.maketrans(dict.fromkeys("*?/\\ ", "\0"))


def matches(globs: Iterable[str], path: str) -> bool:
    """Whether a path is covered. A later `!glob` makes an exception."""
    if path.startswith("/"):
        return False  # it is outside the project
    covered = False
    for glob in globs:
        if literal_in(glob) in path and regexes.search(regex_of(glob), path):
            covered = not glob.startswith("!")
    return covered


def matches_none(glob: str, paths: Iterable[str]) -> bool:
    """Whether a valid glob, which is no exception, matches none of some paths."""
    if glob.startswith("!") or why_invalid(glob):
        return False
    return not any(matches([glob], path) for path in paths)


def surely_covers(new: tuple[str, ...], old: tuple[str, ...]) -> bool:
    """Whether one list of globs matches every path that another does, going by their text."""
    extends_old = new[: len(old)] == old
    if extends_old:
        return not _has_exception(new[len(old) :])
    wanted = {glob for glob in old if not glob.startswith("!")}
    return wanted <= set(new) and not _has_exception(new)


def surely_disjoint(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether no path can match both lists, going by the folders and endings that they name."""
    pairs = product(_without_exceptions(first), _without_exceptions(second))
    return all(_are_apart(one, other) for one, other in pairs)


def regex_of(glob: str) -> str:
    """A glob's regex. Raises ValueError if it could never match what its author meant."""
    if glob not in KNOWN_REGEXES:
        KNOWN_REGEXES[glob] = _translate(glob)
    return KNOWN_REGEXES[glob]


def why_invalid(glob: str) -> str | None:
    """What to tell the author of a glob that cannot be used."""
    try:
        regex_of(glob)
    except ValueError as error:
        return f"the path {glob!r} is not valid: {error}"
    return None


def why_idle(globs: Sequence[str]) -> str | None:
    """What to tell the author of globs that are each valid, and together match nothing."""
    if globs and all(glob.startswith("!") for glob in globs):
        return f"{', '.join(globs)} only makes an exception, and so matches nothing; put ** first"
    return None


def require_usable(globs: Sequence[str], but: Sequence[str] = ()) -> None:
    """Raise ValueError for globs that could match nothing. Those in `but` have a meaning apart."""
    for glob in globs:
        if glob not in but:
            regex_of(glob)
    if said := why_idle(globs):
        raise ValueError(said)


def split_list(text: str) -> list[str]:
    """The globs in a list as editors write it: `src/**, *.{ts,tsx}` has three."""
    found: list[str] = []
    for glob in re.findall(r"(?:\{[^{}]*\}|[^,])+", text):
        parts = re.split(r"\{([^{}]*)\}", glob.strip().removeprefix("./"))
        choices = [part.split(",") if at % 2 else [part] for at, part in enumerate(parts)]
        found += map("".join, islice(product(*choices), 50))
    return list(filter(None, found))


def literal_in(glob: str) -> str:
    """Some text that every path it matches contains: `vendor` for `**/vendor/*.[ch]`."""
    before_brackets = glob.removeprefix("!").partition("[")[0]
    return max(before_brackets.translate(_NOT_LITERAL).split("\0"), key=len)


def _without_exceptions(globs: Sequence[str]) -> list[str]:
    return [glob for glob in globs if not glob.startswith("!")] or ["**"]


def _are_apart(one: str, other: str) -> bool:
    endings = [re.search(r"[^/](\.[a-z]\w{0,5})$", glob) for glob in (one, other)]
    if endings[0] and endings[1] and endings[0][1] != endings[1][1]:
        return True
    return any(a != b for a, b in zip(_folders(one), _folders(other), strict=False))


def _folders(glob: str) -> list[str]:
    """The plain folders, from the root, in which all that a glob matches lies."""
    folders = glob.strip("/").split("/")[:-1]
    return list(takewhile(lambda folder: not set(folder) & set("*?[\\"), folders))


def _has_exception(globs: Iterable[str]) -> bool:
    return any(glob.startswith("!") for glob in globs)


def _translate(glob: str) -> str:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    if "{" in glob and "," in glob:
        raise ValueError("globs have no {a,b} form; give each alternative separately")
    if re.search(r", |,\S*\*|\*\S*,", glob):
        raise ValueError("a comma divides nothing here; give each glob separately")
    if glob.startswith(("./", "~/")) or ".." in glob.split("/"):
        raise ValueError("a glob starts at the project's root, as in billing/** or /README.md")
    regex, _ = GitIgnoreSpecPattern.pattern_to_regex(glob)
    if not isinstance(regex, str):
        raise ValueError("it matches nothing; write it as in .gitignore")
    regexes.compiled(regex)
    return regex

"""Globs as in .gitignore. They run as RE2, and the cache keeps their regex source."""

from collections.abc import Iterable
from functools import cache
from typing import Any

# The cache fills this in, so that a hook need not import pathspec.
SOURCES: dict[str, str] = {}


def matches(globs: Iterable[str], path: str) -> bool:
    """Whether a path from the project's root is covered. A later `!glob` makes an exception."""
    covered = False
    for glob in globs:
        if literal_in(glob) in path and regex(source(glob)).search(path.encode(errors="replace")):
            covered = not glob.startswith("!")
    return covered and not path.startswith("/")


def source(glob: str) -> str:
    """A glob's regex. Raises ValueError if it could never match what its author meant."""
    if glob not in SOURCES:
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        if "{" in glob and "," in glob:
            raise ValueError("globs have no {a,b} form; give each alternative separately")
        if glob.startswith(("./", "~/")) or ".." in glob.split("/"):
            raise ValueError("a glob starts at the project's root, as in billing/** or /README.md")
        found = GitIgnoreSpecPattern.pattern_to_regex(glob)[0]
        if not isinstance(found, str):
            raise ValueError("it matches nothing; write it as in .gitignore")
        regex(found)
        SOURCES[glob] = found
    return SOURCES[glob]


def why_invalid(glob: str) -> str | None:
    """What to tell the author of a glob that cannot be used."""
    try:
        source(glob)
    except ValueError as error:
        return f"the path {glob!r} is not valid: {error}"
    return None


def literal_in(glob: str) -> str:
    """Some text that every path it matches contains."""
    plain = glob.removeprefix("!").partition("[")[0].translate(dict.fromkeys(b"*?/\\ ", "\0"))
    return max(plain.split("\0"), key=len)


@cache
def regex(pattern: str) -> Any:
    """A pattern that runs over bytes in linear time. Raises ValueError."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern.encode(), options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")) from None

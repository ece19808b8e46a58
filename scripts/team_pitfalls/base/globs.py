"""Globs as in .gitignore, for paths from a project's root."""

import re
from collections.abc import Iterable, Sequence
from itertools import product

from team_pitfalls.base import regexes

# The regex of each glob. The cache fills this in, so that a hook need not import pathspec, which
# would make the denial of a path about 36% slower.
KNOWN_REGEXES: dict[str, str] = {}
_NOT_LITERAL = str.maketrans(dict.fromkeys("*?/\\ ", "\0"))


def matches(globs: Iterable[str], path: str) -> bool:
    """Whether a list of globs matches a path. A later `!glob` makes an exception."""
    if path.startswith("/"):
        return False  # The path is outside the project.
    covered = False
    for glob in globs:
        if find_required_literal(glob) in path and regexes.search(get_glob_regex(glob), path):
            covered = not glob.startswith("!")
    return covered


def matches_folder(globs: Sequence[str], folder: str) -> bool:
    """Whether globs are about a folder below the root. Its path ends in a slash.

    `db/**` and `db/**/*.sql` are about `db/`. `*.sql` is about no folder more than another.
    """
    if folder == "./":
        return False
    if matches(globs, f"{folder}x"):
        return True
    for glob in _drop_exceptions(globs):
        file = re.sub(r"[*?]+|\[(.).*?\]", lambda part: part[1] or "x", glob.rpartition("/")[2])
        if matches(globs, folder + file) and not matches(globs, file):
            return True
    return False


def matches_none(glob: str, paths: Iterable[str]) -> bool:
    """Whether a glob matches none of the paths. False for an invalid glob or a `!glob`."""
    if glob.startswith("!") or explain_invalid_glob(glob):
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
    pairs = product(_drop_exceptions(first), _drop_exceptions(second))
    return all(_are_disjoint(first_glob, second_glob) for first_glob, second_glob in pairs)


def get_glob_regex(glob: str) -> str:
    """Return a glob's regex. Raise ValueError if it could never match what its author meant."""
    if glob not in KNOWN_REGEXES:
        KNOWN_REGEXES[glob] = _translate_to_regex(glob)
    return KNOWN_REGEXES[glob]


def explain_invalid_glob(glob: str) -> str | None:
    """Return the error message for an invalid glob, or None if the glob is valid."""
    try:
        get_glob_regex(glob)
    except ValueError as error:
        return f"the path {glob!r} is not valid: {error}"
    return None


def explain_never_firing(globs: Sequence[str]) -> str | None:
    """Return the error message for a list that has only `!` globs, and so matches nothing."""
    if globs and all(glob.startswith("!") for glob in globs):
        return f"{', '.join(globs)} only makes an exception, and so matches nothing; put ** first"
    return None


def require_usable(globs: Sequence[str], but: Sequence[str] = ()) -> None:
    """Raise ValueError for globs that could match nothing. Those in `but` are not globs."""
    for glob in globs:
        if glob not in but:
            get_glob_regex(glob)
    message = explain_never_firing(globs)
    if message:
        raise ValueError(message)


def find_required_literal(glob: str) -> str:
    """Return a substring of every path that a glob matches: `vendor` for `**/vendor/*.[ch]`."""
    before_brackets = glob.removeprefix("!").partition("[")[0]
    literals = before_brackets.translate(_NOT_LITERAL).split("\0")
    return max(literals, key=len)


def find_literal_prefix(glob: str) -> str:
    """Return a glob up to its first part with a wildcard: `src/db` for `src/db/*.py`."""
    return re.sub(r"[^/]*[*?\[].*", "", glob).strip("/")


def _drop_exceptions(globs: Sequence[str]) -> list[str]:
    return [glob for glob in globs if not glob.startswith("!")] or ["**"]


def _are_disjoint(first: str, second: str) -> bool:
    first_extension = _find_extension(first)
    second_extension = _find_extension(second)
    if first_extension and second_extension and first_extension != second_extension:
        return True
    folder_pairs = zip(_find_literal_folders(first), _find_literal_folders(second), strict=False)
    return any(first_folder != second_folder for first_folder, second_folder in folder_pairs)


def _find_extension(glob: str) -> str | None:
    match = re.search(r"[^/](\.[a-z]\w{0,5})$", glob)
    return match[1] if match else None


def _find_literal_folders(glob: str) -> list[str]:
    """Return the folders before the first wildcard: `src` and `db` for `src/db/*/x.py`."""
    folders = []
    for folder in glob.strip("/").split("/")[:-1]:
        if set(folder) & set("*?[\\"):
            break
        folders.append(folder)
    return folders


def _has_exception(globs: Iterable[str]) -> bool:
    return any(glob.startswith("!") for glob in globs)


def _translate_to_regex(glob: str) -> str:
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
    regexes.compile_regex(regex)  # This raises ValueError if RE2 does not accept the regex.
    return regex

"""An editor's own rule files, each with the paths that it is for."""

import re
from collections.abc import Sequence
from pathlib import Path
from zlib import crc32

from team_pitfalls.agents.clients.client import RuleFormat
from team_pitfalls.agents.clients.table import CLIENTS
from team_pitfalls.agents.export.text import (
    GENERATED,
    escape_line,
    guard_from_prettier,
    match_file_format,
)
from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.lessons.lesson import Lesson

RULE_FORMATS = {name: client.rule_format for name, client in CLIENTS.items() if client.rule_format}

_NAME = "team-pitfalls"


def render_rule_files(
    project: Path, rule_format: RuleFormat, lessons: Sequence[Lesson]
) -> dict[Path, str | None]:
    """Render a file for each set of paths. A generated file that is not needed maps to None."""
    folder = project / rule_format.folder
    files: dict[Path, str | None] = {}
    for file in folder.glob(f"{_NAME}*{rule_format.suffix}"):
        if GENERATED in read_or_empty(file):
            files[file] = None

    for paths in dict.fromkeys(lesson.paths for lesson in lessons):
        file = folder / f"{_make_file_stem(paths)}{rule_format.suffix}"
        if file.exists() and file not in files:
            raise Refusal("exists", f"{file} was not written by export. Rename it.")
        rules = [lesson.rule for lesson in lessons if lesson.paths == paths]
        files[file] = match_file_format(file, _render_file(rule_format, paths, rules))
    return files


def _render_file(rule_format: RuleFormat, paths: tuple[str, ...], rules: list[str]) -> str:
    globs = []
    for glob in paths:
        if not glob.startswith("!"):
            globs += _convert_glob(glob)
    excluded = ", ".join(glob[1:] for glob in paths if glob.startswith("!"))
    exclusion_note = [f"These do not apply to {escape_line(excluded)}.\n"] if excluded else []
    rule_lines = [f"- {escape_line(rule)}" for rule in rules]
    parts = [
        "---",
        rule_format.render_front_matter(globs),
        "---",
        "",
        GENERATED,
        "",
        *guard_from_prettier(exclusion_note),
        *guard_from_prettier(rule_lines),
        "",
    ]
    return "\n".join(parts)


def _make_file_stem(paths: tuple[str, ...]) -> str:
    if not paths:
        return _NAME
    words = re.findall("[a-z0-9]+", paths[0].lower())[:4]
    checksum = crc32(" ".join(paths).encode()) & 0xFFFF
    return "-".join([_NAME, *words, f"{checksum:04x}"])


def _convert_glob(glob: str) -> list[str]:
    """Convert a .gitignore-style glob to editors' globs, which start at the root and name files."""
    glob = re.sub(r"[,\n]", "?", glob)
    if "/" not in glob.rstrip("/"):
        glob = f"**/{glob}"
    glob = glob.removeprefix("/")
    if glob.endswith("/"):
        return [f"{glob}**"]
    may_be_a_folder = not re.search(r"[.*][^/]*$", glob)
    return [glob, f"{glob}/**"] if may_be_a_folder else [glob]

"""An editor's own rule files, each with the paths that it is for."""

import re
from collections.abc import Sequence
from pathlib import Path
from zlib import crc32

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.clients.client import Client
from team_pitfalls.clients.table import CLIENTS
from team_pitfalls.export.text import GENERATED, as_saved, guard_from_prettier, plain
from team_pitfalls.lessons.lesson import Lesson

EDITORS = {name: client for name, client in CLIENTS.items() if client.rules_folder}

_NAME = "team-pitfalls"


def rule_files(project: Path, client: Client, lessons: Sequence[Lesson]) -> dict[Path, str | None]:
    """A file for each set of paths. One that we wrote for a set that is gone is deleted."""
    folder = project / client.rules_folder
    old = folder.glob(f"{_NAME}*{client.rules_ending}")
    files: dict[Path, str | None] = {file: None for file in old if GENERATED in read_or_empty(file)}
    for paths in dict.fromkeys(lesson.paths for lesson in lessons):
        file = folder / f"{_name_for(paths)}{client.rules_ending}"
        if file.exists() and file not in files:
            raise Refusal("exists", f"{file} was not written by export. Rename it.")
        globs = [each for glob in paths if not glob.startswith("!") for each in _as_globs(glob)]
        but = ", ".join(glob[1:] for glob in paths if glob.startswith("!"))
        lines = [f"- {plain(lesson.rule)}" for lesson in lessons if lesson.paths == paths]
        lead = [f"These do not apply to {plain(but)}.\n"] if but else []
        parts = [
            "---",
            client.rule_front_matter(globs),
            "---",
            "",
            GENERATED,
            "",
            *guard_from_prettier(lead),
            *guard_from_prettier(lines),
            "",
        ]
        files[file] = as_saved(file, "\n".join(parts))
    return files


def _name_for(paths: tuple[str, ...]) -> str:
    if not paths:
        return _NAME
    words = re.findall("[a-z0-9]+", paths[0].lower())[:4]
    return "-".join([_NAME, *words, f"{crc32(' '.join(paths).encode()) & 0xFFFF:04x}"])


def _as_globs(glob: str) -> list[str]:
    """Editors' globs start at the root and name files. Ours are as in .gitignore."""
    glob = re.sub(r"[,\n]", "?", glob)
    if "/" not in glob.rstrip("/"):
        glob = f"**/{glob}"
    glob = glob.removeprefix("/")
    if glob.endswith("/"):
        return [f"{glob}**"]
    may_be_a_folder = not re.search(r"[.*][^/]*$", glob)
    return [glob, f"{glob}/**"] if may_be_a_folder else [glob]

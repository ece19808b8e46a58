"""The files that a rule file leads to. What it imports is part of it; what it links to is not."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from team_pitfalls.base import markup
from team_pitfalls.base.disk import read_or_empty

# `@docs/style.md`, or Kiro's `#[[file:docs/style.md]]`. Chinese puts no space around either.
_IMPORT = r"(?<![A-Za-z0-9_\\@])@((?:\\ |[^\s，。；、）)])+)|#\[\[file:([^\]]+)\]\]"
_LINK = r"\]\(<?([^)#>\s]+\.md)"
_PROSE = "", ".md", ".mdc", ".mdx", ".markdown", ".rst", ".txt"
_INDEXES = "index.md", "memory.md"


def list_imports(file: Path, root: Path) -> list[Path]:
    """The documents that a client would load with a file. An `@` in code imports nothing."""
    lines = markup.prose_lines(re.sub(r"(?m)^[ \t]+(?=[-*+] )", "", read_or_empty(file)))
    prose = "\n".join(re.sub(markup.SPAN, "", line) for line in lines)
    names = ["".join(groups).replace("\\ ", " ") for groups in re.findall(_IMPORT, prose)]
    found = _find_files((name.rstrip(".,:;!?*") for name in names), [file.parent, root], root)
    return [path for path in found if path.suffix.lower() in _PROSE]


def list_links(file: Path, root: Path) -> list[Path]:
    """The Markdown files that a file links to."""
    names = map(unquote, re.findall(_LINK, read_or_empty(file)))
    return list(_find_files(names, [file.parent], root))


def with_listed_notes(files: list[Path]) -> list[Path]:
    """Some files, and after them the notes that each index among them lists."""
    found = list(files)
    for file in found:  # it grows
        if file.name.lower() in _INDEXES:
            found += [note for note in list_links(file, file.parent) if note not in found]
    return found


def _find_files(names: Iterable[str], folders: list[Path], root: Path) -> Iterator[Path]:
    """Each that exists, from the first folder that has it. None outside the root is read."""
    for name in dict.fromkeys(names):
        for folder in folders:
            path = os.path.normpath(os.path.join(folder, name))
            if os.path.isfile(path) and Path(path).resolve().is_relative_to(root.resolve()):
                yield Path(path)
                break

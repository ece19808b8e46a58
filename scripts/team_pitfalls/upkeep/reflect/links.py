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
_PROSE_SUFFIXES = "", ".md", ".mdc", ".mdx", ".markdown", ".rst", ".txt"
_INDEX_NAMES = "index.md", "memory.md"


def list_imports(file: Path, root: Path) -> list[Path]:
    """The documents that a client would load with a file. An `@` in code imports nothing."""
    # Nested list items are unindented, so that they are not taken for code blocks.
    text = re.sub(r"(?m)^[ \t]+(?=[-*+] )", "", read_or_empty(file))
    prose = "\n".join(re.sub(markup.SPAN, "", line) for line in markup.iter_prose_lines(text))
    names = []
    for groups in re.findall(_IMPORT, prose):
        name = "".join(groups).replace("\\ ", " ")
        names.append(name.rstrip(".,:;!?*"))
    imported = _find_files(names, [file.parent, root], root)
    return [path for path in imported if path.suffix.lower() in _PROSE_SUFFIXES]


def list_links(file: Path, root: Path) -> list[Path]:
    """The Markdown files that a file links to."""
    names = map(unquote, re.findall(_LINK, read_or_empty(file)))
    return list(_find_files(names, [file.parent], root))


def add_listed_notes(files: list[Path]) -> list[Path]:
    """Return the files, followed by the notes that each index file among them links to."""
    all_files = list(files)
    for file in all_files:  # The loop also visits the files that it appends.
        if file.name.lower() in _INDEX_NAMES:
            all_files += [note for note in list_links(file, file.parent) if note not in all_files]
    return all_files


def _find_files(names: Iterable[str], folders: list[Path], root: Path) -> Iterator[Path]:
    """Yield each named file from the first folder that has it, but never one outside `root`."""
    for name in dict.fromkeys(names):
        for folder in folders:
            path = os.path.normpath(os.path.join(folder, name))
            if os.path.isfile(path) and Path(path).resolve().is_relative_to(root.resolve()):
                yield Path(path)
                break

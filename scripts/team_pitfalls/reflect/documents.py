"""Prose as a source: the project's own guides, and lesson files with no fixed form."""

import re
from collections.abc import Iterator
from pathlib import Path

from team_pitfalls.base.secrets import mask
from team_pitfalls.base.text import BYTES_PER_TOKEN, tokens
from team_pitfalls.export.gotchas import without_ours
from team_pitfalls.reflect.candidate import MAX_TOKENS, Candidate, safe

_GUIDES = re.compile(
    r"(?:\.github/|docs/)?(?:contributing(?:\.\w+)?|pull_request_template(?:/.*)?\.md)"
    r"|\.github/workflows/(?!pitfalls\.yml).*\.ya?ml|\.gitlab-ci\.yml|(?:agents|claude|gotchas)\.md",
    re.IGNORECASE,
)


def project_documents(project: Path) -> list[Path]:
    """The files in which a project already says how work is done."""
    files = {*project.glob("*"), *project.glob("docs/*"), *project.glob(".github/**/*")}
    guides = {}
    for file in sorted(files, key=_gotchas_then_prose_first):
        if _GUIDES.fullmatch(file.relative_to(project).as_posix()) and file.is_file():
            guides[file.resolve()] = file  # CLAUDE.md is often a link to AGENTS.md
    return list(guides.values())


def passages(name: str, text: str) -> Iterator[Candidate]:
    """A document in pieces, cut at line ends, without what `export` put there."""
    piece: list[str] = []
    size = 0
    for line in _lines(mask(without_ours(text))):
        if size + tokens(line) >= MAX_TOKENS or (line.startswith("#") and size > MAX_TOKENS / 2):
            yield from _passage(name, piece)
            piece, size = [], 0
        piece.append(line)
        size += tokens(line) + 1
    yield from _passage(name, piece)


def _lines(text: str) -> Iterator[str]:
    for line in filter(None, map(str.rstrip, text.split("\n"))):
        width = MAX_TOKENS * BYTES_PER_TOKEN // (1 if line.isascii() else 4)
        yield from (line[at : at + width] for at in range(0, len(line), width))


def _passage(name: str, lines: list[str]) -> Iterator[Candidate]:
    if any(not line.startswith("#") for line in lines):
        yield Candidate(name, "document", safe("\n".join(lines)))


def _gotchas_then_prose_first(file: Path) -> tuple[bool, bool, Path]:
    return file.name.lower() != "gotchas.md", file.suffix != ".md", file

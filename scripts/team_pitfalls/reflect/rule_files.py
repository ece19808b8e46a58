"""Finding the files in which a project already says how work is done, and what each applies to."""

import os
import posixpath
import re
from pathlib import Path
from urllib.parse import unquote

from team_pitfalls.base import globs
from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.git.facts import project_files

# Each of these speaks for the folder that it is in.
_GUIDES = (
    r"(?:agents?(?:\.override)?|claude(?:\.local)?|gemini|qwen|gotchas|conventions)\.md"
    r"|\.(?:cursor|windsurf|cline)rules"
)
_RULE_FOLDERS = (
    r"\.claude/claude\.md|\.github/copilot-instructions\.md|\.github/instructions/.*\.md"
    r"|\.(?:cursor|claude|qwen|windsurf)/rules/.*\.mdc?|\.clinerules/.*\.md"
    r"|\.claude/hookify\..*\.md|\.mulch/expertise/.*\.jsonl"
)
_RULES = re.compile(rf"(?i)(?P<folder>(?:.*/)??)(?:{_RULE_FOLDERS}|{_GUIDES})")
_FOR_PEOPLE = re.compile(
    r"(?i)(?:\.github/|docs/)?(?:contributing(?:\.\w+)?|pull_request_template(?:/.*)?\.md)"
)
_CI = re.compile(r"\.github/workflows/(?!pitfalls).*\.ya?ml|\.gitlab-ci\.yml")
# People keep these out of Git, and they are rules all the same.
_OFTEN_IGNORED = "CLAUDE.local.md", ".claude/hookify.*.md", ".claude/rules/*.md", ".cursor/rules/*"
_NOT_THE_TEAMS = re.compile(r"(?:^|/)(?:node_modules|vendor|third_party|\.venv)/")

_INDEXES = "index.md", "memory.md"
_LINK = r"\]\(<?([^)#>\s]+\.md)|(?:^|\s)@([\w./-]+\.md)"
_SCOPE = r"(?m)^(?:paths|globs|applyTo):(.*(?:\n[ \t]*-.*)*)"


def project_documents(project: Path) -> list[Path]:
    """The rule files, the shallowest first; the notes that they link to; and then the rest."""
    ignored = (file for pattern in _OFTEN_IGNORED for file in project.glob(pattern))
    paths = {*project_files(project), *(file.relative_to(project).as_posix() for file in ignored)}
    ordered = sorted(paths, key=lambda path: (path.lower() != "gotchas.md", path.count("/"), path))

    rules = [path for path in ordered if _RULES.fullmatch(path) and not _NOT_THE_TEAMS.search(path)]
    files = with_linked_notes([project / path for path in rules], project)
    for pattern in _FOR_PEOPLE, _CI:
        files += [project / path for path in ordered if pattern.fullmatch(path)]
    return _each_once(files, project)


def with_linked_notes(files: list[Path], root: Path | None) -> list[Path]:
    """Some files, and after them the notes that they lead to, also through an index."""
    found = list(files)
    for file in found:  # it grows
        if file not in files and not is_an_index(file):
            continue
        for link in re.findall(_LINK, read_or_empty(file) if file.is_file() else ""):
            note = Path(os.path.normpath(file.parent / unquote("".join(link))))
            is_in_reach = note.resolve().is_relative_to((root or file.parent).resolve())
            if is_in_reach and note not in found and _is_a_note(note, file):
                found.append(note)
    return found


def is_an_index(file: Path) -> bool:
    """Whether a file is one that lists notes."""
    return file.name.lower() in _INDEXES


def is_ci(name: str) -> bool:
    """Whether a file is a CI workflow."""
    return _CI.fullmatch(name) is not None


def is_loaded_by_a_client(name: str) -> bool:
    """Whether some client puts a file before its model by itself."""
    return bool(_RULES.fullmatch(name)) and not re.search(r"hookify|\.mulch/|gotchas", name)


def scope_of(name: str, text: str) -> tuple[str, ...]:
    """The globs that a rule file's front matter gives, or else its folder."""
    named = _RULES.fullmatch(name)
    folder = named["folder"] if named and not name.startswith("/") else ""
    front = re.match(r"(?s)\s*---[ \t]*\n(.*?\n)---", text)
    listed = []
    # Cursor writes `globs: *.ts`, which is not YAML, so no parser of that will do.
    if front and not re.search(r"(?m)^alwaysApply: *true", front[1]):
        for value in re.findall(_SCOPE, front[1]):
            listed += globs.split_list(re.sub(r"""\n[ \t]*-|["']|^\s*\[|\]\s*$""", ",", value))
    scoped = [posixpath.join(folder, glob) for glob in listed if glob not in ("**", "**/*", "*")]
    return tuple(scoped or ([f"{folder}**"] if folder else []))


def _is_a_note(note: Path, linked_from: Path) -> bool:
    """A guide also links to the product's manual and changelog, which hold no rules."""
    if not note.is_file():
        return False
    is_a_manual = {"docs", "content"} & set(os.path.relpath(note, linked_from.parent).split("/"))
    return not is_a_manual and not note.name.lower().startswith(("readme", "changelog", "license"))


def _each_once(files: list[Path], project: Path) -> list[Path]:
    """CLAUDE.md is often a link to AGENTS.md. A link out of the project is not followed."""
    by_content: dict[Path, Path] = {}
    for file in sorted(files, key=Path.is_symlink):
        if file.is_file() and file.resolve().is_relative_to(project):
            by_content.setdefault(file.resolve(), file)
    kept = set(by_content.values())
    return [file for file in dict.fromkeys(files) if file in kept]

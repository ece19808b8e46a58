"""Finding the files in which a project already says how work is done, and what each applies to."""

import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import bracex

from team_pitfalls.git.facts import list_project_files


class RuleFile(NamedTuple):
    """A pattern for one tool's rule files. Each applies to the folder where the match starts."""

    tool: str
    pattern: str
    is_loaded: bool = True  # whether a client puts it before its model by itself
    # The front matter key that lists the globs that the file applies to. Every row's key is read in
    # every document, not only in this tool's files.
    scope_key: str = ""


RULE_FILES = (
    RuleFile("Claude Code", r"\.claude/claude\.md|claude(?:\.local)?\.md"),
    RuleFile("Claude Code and Qwen Code", r"\.(?:claude|qwen)/rules/.*\.mdc?", scope_key="paths"),
    RuleFile("Copilot", r"\.github/copilot-instructions\.md"),
    RuleFile("Copilot", r"\.github/instructions/.*\.md", scope_key="applyTo"),
    RuleFile("Cursor and Windsurf", r"\.(?:cursor|windsurf)/rules/.*\.mdc?", scope_key="globs"),
    RuleFile("Cline", r"\.clinerules/.*\.md", scope_key="paths"),
    RuleFile("Kiro", r"\.kiro/steering/.*\.md", scope_key="fileMatchPattern"),
    RuleFile("Continue", r"\.continue/rules/.*\.md|\.continuerules", scope_key="globs"),
    RuleFile("Trae", r"\.trae/rules/.*\.md", scope_key="globs"),
    RuleFile("Bugbot", r"\.cursor/bugbot\.md", is_loaded=False),
    RuleFile(
        "CodeRabbit", r"\.coderabbit\.ya?ml|\.coderabbit/instructions/.*\.md", is_loaded=False
    ),
    RuleFile("hookify", r"\.claude/hookify\..*\.md", is_loaded=False),
    RuleFile("mulch", r"\.mulch/expertise/.*\.jsonl", is_loaded=False),
    RuleFile("any agent", r"(?:agents?(?:\.override)?|gemini|qwen|conventions)\.md"),
    RuleFile("any agent", r"\.(?:cursor|windsurf|cline)rules"),
    RuleFile("people", r"gotchas\.md", is_loaded=False),
)


def _compile(rows: Iterable[RuleFile]) -> re.Pattern[str]:
    patterns = "|".join(row.pattern for row in rows)
    return re.compile(rf"(?i)(?P<folder>(?:.*/)??)(?:{patterns})")


_RULES = _compile(RULE_FILES)
_LOADED = _compile(row for row in RULE_FILES if row.is_loaded)
_SCOPE_KEYS = "|".join(sorted({row.scope_key for row in RULE_FILES} - {""}))
_FOR_PEOPLE = re.compile(
    r"(?i)(?:\.github/|docs/)?(?:contributing(?:\.\w+)?|pull_request_template(?:/.*)?\.md)"
    r"|(?:.*/)?(?:glossary|terminology|ubiquitous[-_]language|术语表?|词汇表)\.(?:mdx?|rst|txt)"
    r"|(?:.*/)?(?-i:CONTEXT)\.md"
)
_CI = re.compile(r"\.github/workflows/(?!pitfalls).*\.ya?ml|\.gitlab-ci\.yml")
# These are read even if Git ignores them. Add a tool only if its files are usually in .gitignore.
_OFTEN_IGNORED = "CLAUDE.local.md", ".claude/hookify.*.md", ".claude/rules/*.md", ".cursor/rules/*"
_THIRD_PARTY = re.compile(r"(?:^|/)(?:node_modules|vendor|third_party|\.venv)/")

_SCOPE = rf"(?m)^(?:{_SCOPE_KEYS}):(.*(?:\n[ \t]*-.*)*)"
_FOR_EVERY_FILE = r"""(?m)^(?:alwaysApply: *true|inclusion: *["']?always)"""


def find_project_documents(project: Path) -> list[Path]:
    """The rule files, the shallowest first; and then the guides and glossaries, and CI."""
    paths = set(list_project_files(project))
    for glob in _OFTEN_IGNORED:
        for file in project.glob(glob):
            paths.add(file.relative_to(project).as_posix())
    paths = {path for path in paths if not _THIRD_PARTY.search(path)}
    ordered = sorted(paths, key=lambda path: (path.lower() != "gotchas.md", path.count("/"), path))

    documents = [path for path in ordered if is_a_rule_file(path)]
    for pattern in _FOR_PEOPLE, _CI:
        documents += filter(pattern.fullmatch, ordered)
    return _drop_duplicate_files([project / path for path in documents], project)


def is_a_rule_file(name: str) -> bool:
    return _RULES.fullmatch(name) is not None


def is_ci(name: str) -> bool:
    """Whether a file is a CI workflow."""
    return _CI.fullmatch(name) is not None


def is_loaded_by_a_client(name: str) -> bool:
    """Whether some client puts a file before its model by itself."""
    return _LOADED.fullmatch(name) is not None


def parse_rule_file_globs(name: str, text: str) -> tuple[str, ...]:
    """Return the globs that a rule file applies to: those in its front matter, or its folder."""
    match = _RULES.fullmatch(name)
    folder = match["folder"] if match and not name.startswith("/") else ""
    front_matter = re.match(r"(?s)\s*---[ \t]*\n(.*?\n)---", text)
    listed = []
    # Cursor writes `globs: *.ts`, which is not valid YAML, so a YAML parser cannot be used.
    if front_matter and not re.search(_FOR_EVERY_FILE, front_matter[1]):
        for value in re.findall(_SCOPE, front_matter[1]):
            comma_separated = re.sub(r"""\n[ \t]*-|["']|^\s*\[|\]\s*$""", ",", value)
            listed += _split_globs(comma_separated)
    scoped = [posixpath.join(folder, glob) for glob in listed if glob not in ("**", "**/*", "*")]
    if scoped:
        return tuple(scoped)
    return (f"{folder}**",) if folder else ()


def _drop_duplicate_files(files: list[Path], project: Path) -> list[Path]:
    """Keep one path to each real file, since CLAUDE.md is often a symlink to AGENTS.md.

    A symlink that leads out of the project is dropped.
    """
    by_real_path: dict[Path, Path] = {}
    for file in sorted(files, key=Path.is_symlink):
        if file.is_file() and file.resolve().is_relative_to(project):
            by_real_path.setdefault(file.resolve(), file)
    kept = set(by_real_path.values())
    return [file for file in dict.fromkeys(files) if file in kept]


def _split_globs(text: str) -> list[str]:
    """Split globs as editors write them: `src/**, *.{ts,tsx}` is `src/**`, `*.ts` and `*.tsx`."""
    split: list[str] = []
    for item in re.findall(r"(?:\{[^{}]*\}|[^,])+", text):
        with suppress(bracex.ExpansionLimitException):
            split += bracex.expand(item.strip().removeprefix("./"), keep_escapes=True)
    return [glob for glob in split if glob]

"""Finding the files in which a project already says how work is done, and what each applies to."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base import globs
from team_pitfalls.git.facts import project_files


class RuleFile(NamedTuple):
    """One tool's files. Each speaks for the folder in which its pattern starts."""

    tool: str
    pattern: str
    is_loaded: bool = True  # whether a client puts it before its model by itself
    scope_key: str = ""  # in its front matter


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
)
_CI = re.compile(r"\.github/workflows/(?!pitfalls).*\.ya?ml|\.gitlab-ci\.yml")
# People keep these out of Git, and they are rules all the same.
_OFTEN_IGNORED = "CLAUDE.local.md", ".claude/hookify.*.md", ".claude/rules/*.md", ".cursor/rules/*"
_NOT_THE_TEAMS = re.compile(r"(?:^|/)(?:node_modules|vendor|third_party|\.venv)/")

_SCOPE = rf"(?m)^(?:{_SCOPE_KEYS}):(.*(?:\n[ \t]*-.*)*)"
_FOR_EVERY_FILE = r"""(?m)^(?:alwaysApply: *true|inclusion: *["']?always)"""


def project_documents(project: Path) -> list[Path]:
    """The rule files, the shallowest first; and then the guides for people, and CI."""
    ignored = (file for pattern in _OFTEN_IGNORED for file in project.glob(pattern))
    paths = {*project_files(project), *(file.relative_to(project).as_posix() for file in ignored)}
    ordered = sorted(paths, key=lambda path: (path.lower() != "gotchas.md", path.count("/"), path))

    found = [path for path in ordered if is_a_rule_file(path) and not _NOT_THE_TEAMS.search(path)]
    for pattern in _FOR_PEOPLE, _CI:
        found += filter(pattern.fullmatch, ordered)
    return _each_once([project / path for path in found], project)


def is_a_rule_file(name: str) -> bool:
    return _RULES.fullmatch(name) is not None


def is_ci(name: str) -> bool:
    """Whether a file is a CI workflow."""
    return _CI.fullmatch(name) is not None


def is_loaded_by_a_client(name: str) -> bool:
    """Whether some client puts a file before its model by itself."""
    return _LOADED.fullmatch(name) is not None


def scope_of(name: str, text: str) -> tuple[str, ...]:
    """The globs that a rule file's front matter gives, or else its folder."""
    named = _RULES.fullmatch(name)
    folder = named["folder"] if named and not name.startswith("/") else ""
    front = re.match(r"(?s)\s*---[ \t]*\n(.*?\n)---", text)
    listed = []
    # Cursor writes `globs: *.ts`, which is not YAML, so no parser of that will do.
    if front and not re.search(_FOR_EVERY_FILE, front[1]):
        for value in re.findall(_SCOPE, front[1]):
            listed += globs.split_list(re.sub(r"""\n[ \t]*-|["']|^\s*\[|\]\s*$""", ",", value))
    scoped = [posixpath.join(folder, glob) for glob in listed if glob not in ("**", "**/*", "*")]
    return tuple(scoped or ([f"{folder}**"] if folder else []))


def _each_once(files: list[Path], project: Path) -> list[Path]:
    """CLAUDE.md is often a link to AGENTS.md. A link out of the project is not followed."""
    by_content: dict[Path, Path] = {}
    for file in sorted(files, key=Path.is_symlink):
        if file.is_file() and file.resolve().is_relative_to(project):
            by_content.setdefault(file.resolve(), file)
    kept = set(by_content.values())
    return [file for file in dict.fromkeys(files) if file in kept]

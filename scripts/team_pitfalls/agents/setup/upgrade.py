"""Bring a project's knowledge base up to this release. Files that people have edited stay."""

from pathlib import Path
from typing import NamedTuple

from team_pitfalls.agents.setup.copied_files import add_stamp, has_stamp, is_unedited
from team_pitfalls.agents.setup.init import (
    APPEND_ONLY_FILES,
    add_missing_lines,
    list_copied_files,
    list_prettier_settings,
)
from team_pitfalls.base.files import replace_files
from team_pitfalls.base.names import COOKBOOK, LAUNCHER, REQUIREMENTS
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import read_if_exists
from team_pitfalls.git.commits import list_commits
from team_pitfalls.git.run import try_git
from team_pitfalls.knowledge.layers.merge_driver import register_driver
from team_pitfalls.knowledge.pin import pins_a_later_release, raise_pin
from team_pitfalls.knowledge.writer.lint_fix import convert_lesson_files


class Upgraded(NamedTuple):
    written: list[Path]
    edited: list[Path]  # People have edited these, so they were left as they are.


def upgrade(kb: Path) -> Upgraded:
    """Write the pin, the launcher, the skill and the workflow of this release."""
    requirements = read_if_exists(kb / REQUIREMENTS)
    if pins_a_later_release(requirements):
        hint = "Upgrade your `pitfalls` first."
        raise Refusal("exists", f"{kb / REQUIREMENTS} pins a later release than this. {hint}")

    files = {kb / REQUIREMENTS: raise_pin(requirements), **list_prettier_settings(kb)}
    edited = []
    for path, text in list_copied_files(kb).items():
        old_text = read_if_exists(path)
        if path.name in APPEND_ONLY_FILES:
            files[path] = add_missing_lines(old_text, text)
        elif _may_replace(kb, path, old_text, text):
            files[path] = text
        else:
            edited.append(path)
    changed = {path: text for path, text in files.items() if read_if_exists(path) != text}
    replace_files(changed)
    register_driver(kb)
    lesson_files = [kb / path for path in convert_lesson_files(kb)]
    return Upgraded([*changed, *lesson_files], edited)


def _may_replace(kb: Path, path: Path, old_text: str, new_text: str) -> bool:
    """Whether nobody has edited a copied file."""
    if has_stamp(old_text):
        return is_unedited(old_text)
    if not old_text or add_stamp(path, old_text) == new_text:
        return True
    # A file with no stamp cannot tell. The tool's own is replaced if Git can give it back, and only
    # commits that also set the pin have changed it.
    if path not in (kb / "SKILL.md", kb / COOKBOOK, kb / LAUNCHER):
        return False
    if try_git(kb, "status", "--porcelain", "--ignored", "--", str(path)) != "":
        return False
    pin_commits = list_commits(kb, "HEAD", paths=[REQUIREMENTS])
    return all(commit in pin_commits for commit in list_commits(kb, "HEAD", paths=[str(path)]))


def upgrade_team_lessons(kb: Path) -> Upgraded:
    """Convert the lessons of a team's knowledge base. Its other files are the team's to change."""
    converted = convert_lesson_files(kb)
    if not converted:
        raise Refusal("exists", f"{kb} is a knowledge base already. Use it, or name another.")
    return Upgraded([kb / path for path in converted], [])

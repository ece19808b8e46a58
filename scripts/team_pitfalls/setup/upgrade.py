"""Bring a project's knowledge base up to this release. Files that people have edited stay."""

from pathlib import Path
from typing import NamedTuple

from team_pitfalls.authoring.mending import protect_from_formatters
from team_pitfalls.base.files import replace_files
from team_pitfalls.base.names import REQUIREMENTS
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import checksum, read_if_exists
from team_pitfalls.setup.init import (
    APPEND_ONLY_FILES,
    add_missing_lines,
    list_copied_files,
    list_prettier_settings,
)
from team_pitfalls.store.merge_driver import register_driver
from team_pitfalls.team.pin import pins_a_later_release, raise_pin

# The checksums of what each earlier release wrote, by the name of the file.
RELEASED_CHECKSUMS = {
    "SKILL.md": ["3dc58201", "a4bde7ff", "7f54438a"],
    "cookbook.md": ["c55ca970", "de0ccf75"],
    "pitfalls": ["5ad4513c", "e38d629d", "99bbcd7f"],
    "Makefile": ["53be855"],
    "pitfalls.yml": ["6419f53b", "4d86b2b"],
}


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
        elif old_text in ("", text) or checksum(old_text) in RELEASED_CHECKSUMS[path.name]:
            files[path] = text
        else:
            edited.append(path)
    changed = {path: text for path, text in files.items() if read_if_exists(path) != text}
    replace_files(changed)
    register_driver(kb)
    lesson_files = [kb / path for path in protect_from_formatters(kb)]
    return Upgraded([*changed, *lesson_files], edited)


def upgrade_team_lessons(kb: Path) -> Upgraded:
    """Convert the lessons of a team's knowledge base. Its other files are the team's to change."""
    converted = protect_from_formatters(kb)
    if not converted:
        raise Refusal("exists", f"{kb} is a knowledge base already. Use it, or name another.")
    return Upgraded([kb / path for path in converted], [])

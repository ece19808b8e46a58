"""Keeping a project's formatter away from the lessons."""

from pathlib import Path

from team_pitfalls.base.installation import read_shipped_file


def list_missing_guards(kb: Path) -> dict[Path, str]:
    """Return the config files that turn Prettier off in a knowledge base, if it lacks them.

    Prettier uses the nearest config, so the project's own files need no change.
    """
    if any(kb.glob(".prettierrc*")) or (kb / "package.json").exists():
        return {}  # The folder has its own config or is a project itself, so leave Prettier on.
    return {kb / ".prettierrc": read_shipped_file("templates/prettierrc")}

"""Keeping a project's formatter away from the lessons."""

from pathlib import Path

from team_pitfalls.base.installation import shipped


def list_missing_guards(kb: Path) -> dict[Path, str]:
    """Prettier takes the nearest config, so the project's own files need no change."""
    if any(kb.glob(".prettierrc*")) or (kb / "package.json").exists():
        return {}  # the folder is a project too, and its Prettier is not ours to switch off
    return {kb / ".prettierrc": shipped("templates/prettierrc")}

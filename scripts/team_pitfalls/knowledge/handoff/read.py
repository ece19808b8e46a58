"""Finding a project's handoff."""

from contextlib import suppress
from pathlib import Path

from team_pitfalls.base import text
from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import HANDOFF
from team_pitfalls.base.system import append_to_file
from team_pitfalls.git.folders import common_folder
from team_pitfalls.knowledge.handoff.handoff import Handoff
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.state.folder import hash_to_name


def load_handoff(scope: Scope) -> Handoff | None:
    """The project's handoff, if it has one with anything in it."""
    if scope.project is None or not (scope.project / HANDOFF).is_file():
        return None
    source = text.read(scope.project / HANDOFF)
    if not source.strip():
        return None

    def parse() -> Json:
        from team_pitfalls.knowledge.handoff.parse import (
            parse_handoff,  # too slow to import in each hook
        )

        return parse_handoff(source)._asdict()

    fields = scope.state.remember(_make_cache_name(scope.project), source, parse)
    return Handoff(**fields)


def keep_out_of_commits(project: Path) -> None:
    """Have this clone ignore a handoff, or `git add -A` would bind every teammate to its task.

    If a sandbox forbids that, the next hook does it.
    """
    exclude_file = Path(common_folder(project), "info/exclude")
    if (project / HANDOFF).exists() and f"/{HANDOFF}" not in read_or_empty(exclude_file).split():
        with suppress(OSError):
            exclude_file.parent.mkdir(exist_ok=True)
            append_to_file(str(exclude_file), f"\n/{HANDOFF}\n")


def forget_handoff(scope: Scope) -> None:
    """Delete the cached copy of a handoff that has ended."""
    Path(scope.state.path(_make_cache_name(scope.require_project()))).unlink(missing_ok=True)


def _make_cache_name(project: Path) -> str:
    return f"cache/handoff-{hash_to_name(str(project))}.json"

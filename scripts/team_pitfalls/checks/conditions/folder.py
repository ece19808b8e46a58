"""`--in`: the folder in which a command runs, or the files that a text or code check looks into."""

from team_pitfalls.base import globs
from team_pitfalls.checks.action import Action, Hit
from team_pitfalls.checks.condition import Condition, Values, make_field

_ROOT = "/"


class InFolder(Condition):
    field = make_field(
        "In",
        "GLOB",
        "For a command, text or code: only in such a folder or file; / is the root alone.",
    )
    needs = "folder"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        if hit.path:
            return True  # the kind has already skipped the files that `covers_file` excludes
        folder = hit.command and action.around.folder(hit.command)
        if folder is None:
            # With no `cd`, a --catches example may run anywhere; an --allows one runs in the root.
            return not action.is_allowed or self._covers_folder(values, ".")
        return self._covers_folder(values, folder)

    def _covers_folder(self, values: Values, folder: str) -> bool:
        covered = False
        for glob in values:  # as in any list of globs, a later `!glob` makes an exception
            if _matches_folder(glob.removeprefix("!"), folder):
                covered = not glob.startswith("!")
        return covered

    def validate(self, values: Values) -> None:
        globs.require_usable(values, but=(_ROOT, f"!{_ROOT}"))

    def is_at_least_as_broad(self, new: Values, old: Values) -> bool:
        return globs.surely_covers(new, old)

    def list_globs(self, values: Values) -> list[str]:
        return [glob.removeprefix("!") for glob in values]


def covers_file(values: Values, path: str) -> bool:
    """Whether a file is within some values of this condition."""
    covered = False
    for glob in values:
        pattern = glob.removeprefix("!")
        is_match = "/" not in path if pattern == _ROOT else globs.matches([pattern], path)
        if is_match:
            covered = not glob.startswith("!")
    return covered


def _matches_folder(glob: str, folder: str) -> bool:
    if folder == ".":
        return glob in (_ROOT, "**", "/**")
    if glob == _ROOT:
        return False
    # `src/**` is what lies in src, and a command that runs there counts as such.
    return globs.matches([glob], f"{folder}/x" if glob.endswith("/**") else f"{folder}/")

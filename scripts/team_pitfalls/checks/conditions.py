"""What narrows a check. A condition is a class, and one row of `CONDITIONS` at the end."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from team_pitfalls.base import globs, regexes
from team_pitfalls.checks.action import Action, Hit, changed_files
from team_pitfalls.checks.kind import Fact
from team_pitfalls.lessons.check import Check, Conditions
from team_pitfalls.lessons.field import Field

Values = tuple[str, ...]
_ROOT = "/"  # As a value of `--in`.


class Condition(ABC):
    """A filter on a check's hits. It holds if the fact it needs is unknown, as in an example."""

    field: Field  # its label and flag. With no metavar, it is a switch
    needs: Fact

    @abstractmethod
    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        """Whether the check fires on a hit. If the fact is unknown, this must be True."""

    def validate(self, values: Values) -> None:  # noqa: B027
        """Raise ValueError for a value that cannot be used."""

    def is_at_least_as_broad(self, new: Values, old: Values) -> bool:
        """Whether it surely holds with new values wherever it did with the old."""
        return set(new) <= set(old)

    def list_globs(self, values: Values) -> Sequence[str]:
        """Its globs, which the cache keeps ready for use."""
        return ()


def make_field(label: str, metavar: str, about: str) -> Field:
    """Build the field of a condition. Its flag and name are derived from its label."""
    flag = "--" + label.lower().replace(" ", "-")
    name = flag[2:].replace("-", "_")
    is_switch = not metavar
    return Field(
        about, label, flag, metavar, code=True, name=name, many=not is_switch, is_switch=is_switch
    )


class Or(Condition):
    """The kind tries each alternative itself, so this filters nothing."""

    field = make_field("Or", "VALUE", "After --require, --also or --read-first: this will do too.")
    needs = "alternatives"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        return True


class Matching(Condition):
    field = make_field("Matching", "REGEX", "Only if the subject matches each.")
    needs = "subject"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        return hit.subject is None or all(_matches_subject(regex, hit) for regex in values)

    def validate(self, values: Values) -> None:
        for regex in values:
            regexes.compile_regex(regex)


class Unless(Matching):
    field = make_field("Unless", "REGEX", "Only if the subject matches none.")

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        return not any(_matches_subject(regex, hit) for regex in values)


def _matches_subject(regex: str, hit: Hit) -> bool:
    return any(regexes.search(regex, text) for text in hit.subject or ())


class Inside(Condition):
    field = make_field("Inside", "PATTERN", "For code: only within code that matches one.")
    needs = "code"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        return hit.is_inside is None or any(map(hit.is_inside, values))

    def is_at_least_as_broad(self, new: Values, old: Values) -> bool:
        return set(new) >= set(old)


class Outside(Condition):
    field = make_field("Outside", "PATTERN", "For code: not within code that matches any.")
    needs = "code"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        return hit.is_inside is None or not any(map(hit.is_inside, values))


class OnBranch(Condition):
    field = make_field("On branch", "GLOB", "Only on such a branch.")
    needs = "branch"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        branch = action.context.branch(hit.command)
        if branch is None:
            return True  # The branch is unknown, as in an example.
        if not branch:
            return False  # HEAD is detached.
        return any(fnmatchcase(branch, glob) for glob in values)

    def validate(self, values: Values) -> None:
        for glob in values:
            if glob.startswith("!") or set(glob) & set(" |{^"):
                raise ValueError(f"no branch is called {glob!r}; give each name or glob separately")

    def is_at_least_as_broad(self, new: Values, old: Values) -> bool:
        return set(new) >= set(old)


class IsNew(Condition):
    field = make_field("New", "", "For a path or --changing: only when the file is created.")
    needs = "creation"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        return hit.change is None or hit.change.is_created


class Removed(Condition):
    """The kind looks for removals itself, so this filters nothing."""

    field = make_field(
        "Removed", "", "When the file is deleted or renamed, or there are fewer matches."
    )
    needs = "removal"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        return True


class ByHand(Condition):
    field = make_field(
        "By hand", "", "For a path: only an agent's own edit. A generator may change it."
    )
    needs = "hand"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        return hit.path in action.by_hand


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
        folder = hit.command and action.context.folder(hit.command)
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


class IfChanged(Condition):
    field = make_field(
        "If changed", "GLOB", "For evidence: only if the branch has changed such a file."
    )
    needs = "branch changes"

    def is_met(self, values: Values, hit: Hit, action: Action) -> bool:
        changes = action.context.branch_changes()
        return changes is None or any(changed_files(values, changes))

    def validate(self, values: Values) -> None:
        globs.require_usable(values)

    def is_at_least_as_broad(self, new: Values, old: Values) -> bool:
        return globs.surely_covers(new, old)

    def list_globs(self, values: Values) -> Values:
        return values


# By the key that each has in JSON.
CONDITIONS: dict[str, Condition] = {
    "or": Or(),
    "matching": Matching(),
    "unless": Unless(),
    "inside": Inside(),
    "outside": Outside(),
    "on_branch": OnBranch(),
    "new": IsNew(),
    "removed": Removed(),
    "by_hand": ByHand(),
    "in": InFolder(),
    "if_changed": IfChanged(),
}


def parse_conditions(parts: Mapping[str, object]) -> Conditions:
    """Pick the conditions out of a check's parts. Each value is a switch, a string or a tuple."""
    conditions = []
    for name in CONDITIONS:
        value = parts.get(name)
        if not value:
            continue
        if isinstance(value, tuple):
            conditions.append((name, value))
        elif isinstance(value, str):
            conditions.append((name, (value,)))
        else:
            conditions.append((name, ()))
    return tuple(conditions)


def meets_conditions(check: Check, hit: Hit, action: Action) -> bool:
    """Whether a check fires on a hit."""
    return all(CONDITIONS[name].is_met(values, hit, action) for name, values in check.conditions)

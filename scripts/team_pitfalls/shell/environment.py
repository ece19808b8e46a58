"""What one shell process knows, as far as the line itself has set it."""

import posixpath
from itertools import islice

from team_pitfalls.base.system import is_absolute, plain_path
from team_pitfalls.shell.command import UNKNOWN, Words
from team_pitfalls.shell.syntax import Node

_INHERITED = "PWD", "HOME"
_MAX_EXPORTED = 50


class Environment:
    """Where branches set a variable differently, the last one read is taken."""

    def __init__(self, cwd: str) -> None:
        self.variables: dict[str, Words] = {"PWD": (cwd,), "HOME": ("~",)}  # as arrays
        self.functions: dict[str, Node] = {}
        self.exported = set(_INHERITED)
        self.arguments: Words | None = None  # $1 and on
        self.shadowed: dict[str, Words] = {}  # what `local` has hidden, in this function
        self.folders: Words = ()  # the stack of `pushd`
        self.errexit = False
        self.pipefail = False

    @property
    def cwd(self) -> str:
        return "".join(self.value("PWD"))

    def value(self, name: str) -> Words:
        """The elements of a variable or parameter."""
        if self.arguments is not None and name in ("@", "*"):
            return self.arguments
        if self.arguments is not None and name.isdigit() and name.strip("0") and len(name) < 9:
            return self.arguments[int(name) - 1 : int(name)]
        return self.variables.get(name, (UNKNOWN,))

    def exported_assignments(self) -> Words:
        """What the line has exported, as if it stood before a command."""
        names = (name for name in islice(self.exported, _MAX_EXPORTED) if name not in _INHERITED)
        values = {name: self.variables.get(name) for name in sorted(names)}
        return tuple(f"{name}={value[0][:1000]}" for name, value in values.items() if value)

    def move_to(self, folder: str) -> None:
        """Go to a folder, which is named from where the line started."""
        self.variables["OLDPWD"] = (self.cwd,)
        self.variables["PWD"] = (folder,)

    def for_subshell(self) -> "Environment":
        """A copy, whose changes stay its own."""
        other = Environment(self.cwd)
        vars(other).update(vars(self))
        other.variables = dict(self.variables)
        other.functions = dict(self.functions)
        other.exported = set(self.exported)
        other.shadowed = {}
        return other

    def for_program(self) -> "Environment":
        """What a program that is started here inherits."""
        other = Environment(self.cwd)
        other.exported = set(self.exported)
        for name in self.exported:
            if name in self.variables:
                other.variables[name] = self.variables[name]
            if name in self.functions:
                other.functions[name] = self.functions[name]
        return other


def join(cwd: str, path: str) -> str:
    """A path as it is seen from a folder."""
    if not path:
        return cwd
    path = plain_path(path)
    is_whole = path.startswith(("~", UNKNOWN)) or is_absolute(path)
    return path if is_whole else posixpath.join(cwd, path)

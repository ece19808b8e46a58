"""The state of one shell process, as far as the line itself has set it."""

import posixpath
from itertools import islice

from team_pitfalls.base.system import is_absolute, normalize_path
from team_pitfalls.checks.shell.command import UNKNOWN, Words
from team_pitfalls.checks.shell.syntax import Node

_INHERITED = "PWD", "HOME"
_MAX_EXPORTED = 50


class Environment:
    """Variables, functions and options. If branches set a variable differently, the last wins."""

    def __init__(self, cwd: str) -> None:
        self.variables: dict[str, Words] = {"PWD": (cwd,), "HOME": ("~",)}  # all are arrays
        self.functions: dict[str, Node] = {}
        self.exported = set(_INHERITED)
        self.arguments: Words | None = None  # $1 and on
        self.shadowed: dict[str, Words] = {}  # outer values that `local` hides in this function
        self.folder_stack: Words = ()  # the stack of `pushd`
        self.errexit = False
        self.pipefail = False

    @property
    def cwd(self) -> str:
        return "".join(self.get_value("PWD"))

    def get_value(self, name: str) -> Words:
        """Return the elements of a variable or positional parameter."""
        if self.arguments is not None:
            if name in ("@", "*"):
                return self.arguments
            if name.isdigit() and name.strip("0") and len(name) < 9:  # $1 and on, but not $0
                return self.arguments[int(name) - 1 : int(name)]
        return self.variables.get(name, (UNKNOWN,))

    def list_exports(self) -> Words:
        """Return `NAME=value` for each variable that the line has exported."""
        assignments = []
        for name in sorted(islice(self.exported, _MAX_EXPORTED)):
            value = self.variables.get(name)
            if value and name not in _INHERITED:
                assignments.append(f"{name}={value[0][:1000]}")
        return tuple(assignments)

    def move_to(self, folder: str) -> None:
        """Change the working folder. A relative path is relative to where the line started."""
        self.variables["OLDPWD"] = (self.cwd,)
        self.variables["PWD"] = (folder,)

    def copy_for_subshell(self) -> "Environment":
        """Return a copy whose changes do not affect this environment."""
        child = Environment(self.cwd)
        vars(child).update(vars(self))
        child.variables = dict(self.variables)
        child.functions = dict(self.functions)
        child.exported = set(self.exported)
        child.shadowed = {}
        return child

    def copy_for_program(self) -> "Environment":
        """Return the environment that a program inherits if it is started here."""
        child = Environment(self.cwd)
        child.exported = set(self.exported)
        for name in self.exported:
            if name in self.variables:
                child.variables[name] = self.variables[name]
            if name in self.functions:
                child.functions[name] = self.functions[name]
        return child


def join(cwd: str, path: str) -> str:
    """Resolve a path against `cwd`, unless it is absolute or starts with `~` or UNKNOWN."""
    if not path:
        return cwd
    path = normalize_path(path)
    is_rooted = path.startswith(("~", UNKNOWN)) or is_absolute(path)
    return path if is_rooted else posixpath.join(cwd, path)

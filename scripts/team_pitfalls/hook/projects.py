"""The projects that a hook meets. A command or a file answers to the lessons of its own project."""

import os
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.enforce.enforcer import Enforcer
from team_pitfalls.hook.gate.call import Call
from team_pitfalls.hook.gate.gate import Gate, load_gate
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.shell.command import UNKNOWN
from team_pitfalls.store import rows
from team_pitfalls.store.finding import PROJECT, TEAM, find_kbs
from team_pitfalls.store.scope import Scope, outer_project, project_at, scope_with


class Project:
    """A project, and the lessons that are enforced in it. With no gate, it has none."""

    def __init__(self, scope: Scope, gate: Gate | None, lifted: Collection[str]) -> None:
        self.scope = scope
        self.gate = gate
        self._lifted = lifted

    @cached_property
    def lessons(self) -> Sequence[Lesson]:
        return rows.load("", self.gate.guards).lessons if self.gate else ()

    @cached_property
    def enforcer(self) -> Enforcer:
        return Enforcer(self.scope, self.lessons, self._lifted)


class Projects:
    """The agent's own project, and each other that has been asked for."""

    def __init__(self, call: Call, scope: Scope, gate: Gate) -> None:
        self._call = call
        # A question that the client put to the user was answered yes, or the tool had not run.
        self._lifted = [*call.session.allowed, *call.handed_over.get("asked", [])]
        self.own = Project(scope, gate, self._lifted)
        self._by_root = {scope.project: self.own}

    @property
    def met(self) -> list[Project]:
        return list(self._by_root.values())

    def at(self, root: Path | None) -> Project:
        """The project with a root."""
        if root not in self._by_root:
            self._by_root[root] = self._open(root)
        return self._by_root[root]

    def holding(self, folder: str) -> list[Project]:
        """A folder's project; and if that is a submodule, each project around it."""
        root = project_of(self.own.scope, folder) or self.own.scope.project
        projects = [self.at(root)]
        while root and (root := outer_project(root)):
            projects.append(self.at(root))
        return projects

    def _open(self, root: Path | None) -> Project:
        try:
            kbs = find_kbs(self._call.kb_flag, str(root))
        except Refusal:
            kbs = {}
        # With no team's knowledge base of its own, it has that of the agent's project.
        if TEAM not in kbs:
            kbs |= {kind: kb for kind, kb in self._call.kbs.items() if kind != PROJECT}
        if not kbs:
            return Project(self.own.scope._replace(project=root), None, ())
        scope = scope_with(kbs, str(root))
        gate = load_gate(kbs, str(root), None)
        if gate is None:
            from team_pitfalls.hook.cues import rebuild_gate  # opens the cache

            gate = rebuild_gate(scope, None)
        return Project(scope, gate, self._lifted)


def project_of(scope: Scope, folder: str) -> Path | None:
    """The project that holds a folder, as a shell line spells it."""
    known = folder.partition(UNKNOWN)[0]
    if known != folder:
        known = os.path.dirname(known)
    return project_at(scope.cwd / os.path.expanduser(known)) if known else None

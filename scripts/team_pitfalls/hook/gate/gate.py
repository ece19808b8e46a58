"""The first question of a hook: can anything concern this tool call? Most often nothing can.

The answer comes from a small file of cues, which holds as long as the files it was made from do.
"""

import json
import os
import re

from team_pitfalls.base import state
from team_pitfalls.clients.event import Event
from team_pitfalls.store.finding import HANDOFF, REFERENCES, SETTINGS, git_dirs, project_root

Cues = dict[str, list[list[list[str]]]]  # by subject; each cue is groups of alternatives

_HARMLESS = r">&\s*[\d-]|>\s*/dev/null"
_WRITES = r">|\b(?:tee|sed|perl|rm|unlink|mv|cp|ln|touch|truncate|dd|apply_patch)\b"
_PATH = r"""(?:"[^"]*"|'[^']*'|\\.|[^\s;&|<>()'"\\])+"""


class Gate:
    """One project's cues. `notice` tells of damage in the knowledge base."""

    def __init__(self, kb: str, project: str | None, cues: Cues, notice: str) -> None:
        self.kb, self.project, self.cues, self.notice = kb, project, cues, notice

    def concerns(self, event: Event) -> bool:
        """Whether a check, a guard or a path-scoped lesson may apply to a tool call."""
        for path in (os.path.realpath(path) + path for path, _ in event.edits):
            inside = self.project and path.startswith(self.project + os.sep)
            if REFERENCES in path or self.has_cue("file", path) or not inside:
                return True
        if event.command is None:
            return False
        line = re.sub(r"\\\n|[\\'\"]", "", event.command)
        if "pitfalls" in line.lower() or "$'" in event.command or self.has_cue("shell", line):
            return True
        near_lessons = REFERENCES in line or f"{os.path.realpath(event.cwd)}/".startswith(self.kb)
        reaches = near_lessons or os.path.basename(self.kb) in line or self.cues.get("file")
        return (bool(reaches) and may_write(line)) or self._leaves_project(event)

    def _leaves_project(self, event: Event) -> bool:
        """Whether a line may go into another repository, which has lessons of its own."""
        line = (event.command or "")[:2000]
        named = re.findall(rf"(?:\bcd|\bpushd|\bgit -C) +({_PATH})", line)
        named += (
            [word for word in re.findall(_PATH, line) if "/" in word] if may_write(line) else []
        )
        paths = (re.sub(r"""[\\'"\0]""", "", word).replace("$HOME", "~") for word in named[:20])
        roots = {project_root(os.path.join(event.cwd, os.path.expanduser(p))) for p in paths}
        return bool(roots - {self.project, None})

    def has_cue(self, subject: str, text: str) -> bool:
        """Whether a text has all that one of a subject's cues asks for."""
        cues = self.cues.get(subject, [])
        return any(all(any(word in text for word in group) for group in cue) for cue in cues)


def may_write(line: str) -> bool:
    """Whether a shell line could be one that plainly changes a file."""
    return bool(re.search(_WRITES, re.sub(_HARMLESS, "", line)))


def load_gate(kb: str, project: str | None, repo: str | None) -> Gate | None:
    """The saved gate, unless one of its files has changed."""
    saved = state.load(kb, _name(project, repo))
    stamps, cues = saved.get("stamps"), saved.get("cues")
    if isinstance(stamps, dict) and isinstance(cues, dict) and stamps == stamp(list(stamps)):
        return Gate(kb, project, cues, str(saved.get("notice")))
    return None


def save_gate(gate: Gate, repo: str | None, stamps: dict[str, str]) -> None:
    """Keep a gate. The stamps must be taken before the files are read."""
    saved = {"stamps": stamps, "cues": gate.cues, "notice": gate.notice}
    state.save(gate.kb, _name(gate.project, repo), json.dumps(saved))


def watched(kb: str, project: str | None, layer_paths: list[str]) -> list[str]:
    """The files and folders that a gate is made from. A new release makes a new gate too."""
    own = [f"{project}/{HANDOFF}", f"{git_dirs(project)[1]}/config"] if project else []
    return [__file__, *own, *(f"{kb}/{path}" for path in (SETTINGS, *layer_paths))]


def stamp(paths: list[str]) -> dict[str, str]:
    """What tells, for each path, that it has changed."""
    stamps = {}
    for path in paths:
        try:
            found = os.stat(path)
            stamps[path] = f"{found.st_size} {found.st_ino} {found.st_mtime_ns} {found.st_ctime_ns}"
        except OSError:
            stamps[path] = ""
    return stamps


def _name(project: str | None, repo: str | None) -> str:
    return f"gates/{state.name_for(f'{project} {repo}')}.json"

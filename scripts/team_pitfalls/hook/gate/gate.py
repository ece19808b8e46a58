"""The first question of a hook: can anything concern this event? Most often nothing can.

The answer comes from a small file of cues, which holds as long as the files it was made from do.
"""

import os
import re

from team_pitfalls.base.disk import is_within, stamp
from team_pitfalls.base.names import REFERENCES
from team_pitfalls.base.state import name_for
from team_pitfalls.clients.client import Client
from team_pitfalls.clients.event import AFTER, BEFORE, STOP, Event
from team_pitfalls.git.folders import project_root
from team_pitfalls.store.finding import state_of
from team_pitfalls.store.sessions import Session

Cues = dict[str, list[list[list[str]]]]  # by subject; each cue is groups of alternatives

_HARMLESS = r">&\s*[\d-]|>\s*/dev/null"
_WRITES = r">|\b(?:tee|sed|perl|rm|unlink|mv|cp|ln|touch|truncate|dd|apply_patch)\b"
_PATH = r"""(?:"[^"]*"|'[^']*'|\\.|[^\s;&|<>()'"\\])+"""


class Gate:
    """One project's cues. `notice` tells of damage in the knowledge base."""

    def __init__(self, kb: str, project: str | None, cues: Cues, notice: str) -> None:
        self.kb = kb
        self.project = project
        self.cues = cues
        self.notice = notice

    def lets_in(self, event: Event, client: Client, session: Session) -> bool:
        """Whether an event needs a closer look."""
        if event.kind == BEFORE:
            return self.concerns(event)
        if event.kind == STOP:
            return session.edited or session.corrected
        if event.kind == AFTER:
            is_told_now = client.drops_early_context and self.concerns(event)
            return is_told_now or self._may_have_a_sequel(event, session)
        return True

    def concerns(self, event: Event) -> bool:
        """Whether a check, a guard or a path-scoped lesson may apply to a tool call."""
        if event.command is None:
            return any(self._concerns_file(path) for path, _ in event.edits)
        line = re.sub(r"\\\n|[\\'\"]", "", event.command)
        if "pitfalls" in line.lower() or "$'" in event.command or self.has_cue("shell", line):
            return True
        if self._may_reach_a_guarded_file(line, event.cwd) and may_write(line):
            return True
        return self._may_leave_project(event.command, event.cwd)

    def has_cue(self, subject: str, text: str) -> bool:
        """Whether a text has all that one of a subject's cues asks for."""
        for groups in self.cues.get(subject, []):
            if all(any(word in text for word in group) for group in groups):
                return True
        return False

    def _concerns_file(self, path: str) -> bool:
        real = os.path.realpath(path)
        if not self.project or not is_within(real, self.project):
            return True
        both_names = real + path
        return REFERENCES in both_names or self.has_cue("file", both_names)

    def _may_reach_a_guarded_file(self, line: str, cwd: str) -> bool:
        if self.cues.get("file") or REFERENCES in line or os.path.basename(self.kb) in line:
            return True
        return is_within(os.path.realpath(cwd), self.kb)

    def _may_leave_project(self, line: str, cwd: str) -> bool:
        """Whether a line may go into another repository, which has lessons of its own."""
        line = line[:2000]
        named = re.findall(rf"(?:\bcd|\bpushd|\bgit -C) +({_PATH})", line)
        if may_write(line):
            named += [word for word in re.findall(_PATH, line) if "/" in word]
        for word in named[:20]:
            path = os.path.expanduser(re.sub(r"""[\\'"\0]""", "", word).replace("$HOME", "~"))
            if project_root(os.path.join(cwd, path)) not in (self.project, None):
                return True
        return False

    def _may_have_a_sequel(self, event: Event, session: Session) -> bool:
        """Whether a command that ran calls for a known fix, or has to be recorded."""
        line = event.command or ""
        if not event.passed and self.has_cue("output", event.text.lower()):
            return True
        is_first_edit = not session.edited and may_write(line)
        return is_first_edit or "pitfalls" in line or self.has_cue("ran", line)


def may_write(line: str) -> bool:
    """Whether a shell line could be one that plainly changes a file."""
    return re.search(_WRITES, re.sub(_HARMLESS, "", line)) is not None


def load_gate(kb: str, project: str | None, repo: str | None) -> Gate | None:
    """The saved gate, unless one of its files has changed."""
    saved = state_of(kb).load(_name(project, repo))
    stamps, cues = saved.get("stamps"), saved.get("cues")
    if not isinstance(stamps, dict) or not isinstance(cues, dict):
        return None
    if any(stamp(path) != then for path, then in stamps.items()):
        return None
    return Gate(kb, project, cues, str(saved.get("notice")))


def save_gate(gate: Gate, repo: str | None, stamps: dict[str, str]) -> None:
    """Keep a gate. The stamps must be taken before the files are read."""
    saved = {"stamps": stamps, "cues": gate.cues, "notice": gate.notice}
    state_of(gate.kb).save(_name(gate.project, repo), saved)


def _name(project: str | None, repo: str | None) -> str:
    # Two installations may share a knowledge base, and each knows its own kinds of check.
    return f"gates/{name_for(f'{project} {repo} {__file__}')}.json"

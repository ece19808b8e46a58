"""The first question of a hook: can anything concern this event? Most often nothing can.

The answer comes from a small file of cues, which holds as long as the files it was made from do.
"""

import os

from team_pitfalls.base.disk import stamp
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import BASH, REFERENCES
from team_pitfalls.base.state import name_for
from team_pitfalls.base.system import (
    PATHS_HAVE_ONE_FORM,
    is_absolute,
    is_within,
    plain_path,
    real_path,
)
from team_pitfalls.clients.event import AFTER, BEFORE, STOP, Event
from team_pitfalls.git.folders import project_root
from team_pitfalls.hook.gate.line import Line
from team_pitfalls.store.finding import main_of, state_of
from team_pitfalls.store.sessions import Session

CueWords = list[list[str]]  # groups of alternatives
Cues = dict[str, list[CueWords]]  # by subject
# The path of each file that an agent may not change has one of these.
_OURS = REFERENCES, "pitfalls", "settings", "hooks", "requirements.txt"


class Gate:
    """One project's cues."""

    def __init__(self, kbs: dict[str, str], project: str | None, saved: Json) -> None:
        self.kbs = list(kbs.values())
        self.project = project
        self.cues: Cues = saved["cues"]
        self.writers: list[str] = saved["writers"]  # the words for changing a file
        self.readers: list[str] = saved["readers"]  # and those for reading one
        self.review: str = saved.get("review", "work")  # the setting
        self.notice: str = saved.get("notice", "")  # of damage in the knowledge base
        # The lessons that bear on tool calls, left as text. They spare a denial the cache.
        self.guards: str = saved.get("guards", "")

    def lets_in(self, event: Event, session: Session) -> bool:
        """Whether an event needs a closer look, going by the event itself."""
        if event.kind == BEFORE:
            return self.concerns(event)
        if event.kind == STOP:
            return session.edited or session.corrected
        if event.kind == AFTER:
            return self._may_have_a_sequel(event, session)
        return True

    def concerns(self, event: Event) -> bool:
        """Whether a check, a guard or a path-scoped lesson may apply to a tool call."""
        if event.command is None:
            is_a_use = any(self._concerns_tool(name, given) for name, given in event.tools)
            return is_a_use or any(self._concerns_file(path) for path, _ in event.edits)
        if not can_tell_from_the_text(event):
            return True
        line = Line(event.command)
        if line.may_loosen() or self.has_cue("shell", line.text):
            return True
        if "read" in self.cues and line.may_read(self.readers):
            has_wildcards = any(sign in line.text for sign in "*?[")
            if has_wildcards or self.has_cue("read", f"{event.cwd} {line.text}"):
                return True
        if line.may_make_up_words():
            return True
        if self._may_reach_a_guarded_file(line.text, event.cwd) and line.may_write(self.writers):
            return True
        return line.may_leave(self.project, event.cwd)

    def has_cue(self, subject: str, text: str) -> bool:
        """Whether a text has all that one of a subject's cues asks for."""
        return matches_a_cue(self.cues.get(subject, []), text)

    def _concerns_file(self, path: str) -> bool:
        real = real_path(path)
        if not self.project or project_root(os.path.dirname(real)) != self.project:
            return True
        both_names = plain_path(real) + path
        return any(name in both_names for name in _OURS) or self.has_cue("file", both_names)

    def _concerns_tool(self, name: str, given: str) -> bool:
        if name == "skill":
            return "read" in self.cues
        if name != "read":
            return "tool" in self.cues or any(map(self._is_anothers, paths_in_arguments(given)))
        real = real_path(given)
        return self._is_anothers(os.path.dirname(real)) or self.has_cue(
            "read", plain_path(real) + given
        )

    def _is_anothers(self, path: str) -> bool:
        return project_root(path) not in (self.project, None)

    def _may_reach_a_guarded_file(self, line: str, cwd: str) -> bool:
        names = *_OURS, *map(os.path.basename, self.kbs)
        if self.cues.get("file") or any(name in line for name in names):
            return True
        return any(is_within(real_path(cwd), kb) for kb in self.kbs)

    def _may_have_a_sequel(self, event: Event, session: Session) -> bool:
        """Whether a command that ran calls for a known fix, or has to be recorded."""
        if not event.passed and self.has_cue("output", event.text.lower()):
            return True
        if event.command and not can_tell_from_the_text(event):
            return True
        line = Line(event.command or "")
        is_first_edit = not session.edited and line.may_write(self.writers)
        return is_first_edit or "pitfalls" in line.text or self.has_cue("ran", line.text)


def can_tell_from_the_text(event: Event) -> bool:
    """Cues are plain words, and PowerShell and Windows have many spellings for each."""
    return event.language == BASH and PATHS_HAVE_ONE_FORM


def matches_a_cue(cues: list[CueWords], text: str) -> bool:
    """Whether a text has a word of each group of some cue."""
    return any(all(any(word in text for word in group) for group in cue) for cue in cues)


def paths_in_arguments(arguments: str) -> list[str]:
    """The absolute paths among the arguments of an MCP call, which come as JSON."""
    texts = (plain_path(text.replace("\\\\", "\\")) for text in arguments.split('"'))
    return [text for text in texts if is_absolute(text) and len(text) < 1000][:20]


def load_gate(kbs: dict[str, str], project: str | None, repo: str | None) -> Gate | None:
    """The saved gate, unless one of its files has changed."""
    saved = state_of(kbs[main_of(kbs)]).load(_name(kbs, project, repo))
    stamps = saved.get("stamps")
    if not isinstance(stamps, dict) or any(stamp(path) != then for path, then in stamps.items()):
        return None
    return Gate(kbs, project, saved)


def save_gate(kbs: dict[str, str], project: str | None, repo: str | None, saved: Json) -> Gate:
    """Keep a gate. Its "stamps" must be taken before the files are read."""
    state_of(kbs[main_of(kbs)]).save(_name(kbs, project, repo), saved)
    return Gate(kbs, project, saved)


def _name(kbs: dict[str, str], project: str | None, repo: str | None) -> str:
    # Two installations may share a knowledge base, and each knows its own kinds of check.
    return f"gates/{name_for(f'{kbs} {project} {repo} {__file__}')}.json"

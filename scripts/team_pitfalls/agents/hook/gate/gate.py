"""The gate decides quickly whether any lesson can concern an event. Most often none can.

It reads a small file of cues, which stays valid until one of its source files changes. A cue lists
words that a text must contain before a check can match it. For example, the cue
`[["npm", "yarn"], ["install"]]` matches a text that has "install" and either "npm" or "yarn".
"""

import os

from team_pitfalls.agents.clients.event import AFTER, BEFORE, STOP, Event
from team_pitfalls.agents.hook.gate.line import Line
from team_pitfalls.base.disk import spell_as_on_disk
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import BASH, REFERENCES
from team_pitfalls.base.system import (
    PATHS_HAVE_ONE_FORM,
    is_absolute,
    is_within,
    make_relative_path,
    normalize_path,
    resolve_real_path,
)
from team_pitfalls.git.folders import project_root
from team_pitfalls.knowledge.layers.finding import pick_main_kb_kind
from team_pitfalls.state.folder import hash_to_name
from team_pitfalls.state.freshness import make_cache_key_for_files
from team_pitfalls.state.places import get_kb_state
from team_pitfalls.state.sessions import Session

CueWords = list[list[str]]  # A text must contain one word of each inner list.
Cues = dict[str, list[CueWords]]  # The key is the subject, such as "shell" or "file".
# The path of each file that an agent may not change contains one of these.
_PROTECTED_NAMES = REFERENCES, "pitfalls", "settings", "hooks", "requirements.txt"


class Gate:
    """One project's cues."""

    def __init__(self, kbs: dict[str, str], project: str | None, saved: Json) -> None:
        self.kbs = list(kbs.values())
        self.project = project
        self.cues: Cues = saved["cues"]
        self.writers: list[str] = saved["writers"]  # Words that suggest that a file is written.
        self.readers: list[str] = saved["readers"]  # Words that suggest that a file is read.
        self.review: str = saved.get("review", "work")  # The `review` setting.
        self.notice: str = saved.get("notice", "")  # A warning of damage in the knowledge base.
        # The lessons that apply to tool calls, still serialized. They are stored here so that a
        # denial need not open SQLite, which would make it about 23% slower among 1,000 lessons.
        self.serialized_lessons: str = saved.get("guards", "")

    def needs_closer_look(self, event: Event, session: Session) -> bool:
        """Whether an event needs more than the gate, judging by the event itself."""
        if event.kind == BEFORE:
            return self.concerns(event)
        if event.kind == STOP:
            return session.edited or session.corrected
        if event.kind == AFTER:
            return self._needs_post_processing(event, session)
        return True

    def concerns(self, event: Event) -> bool:
        """Whether a check, a guard or a path-scoped lesson may apply to a tool call."""
        if event.command is None:
            if any(self._concerns_tool(name, tool_input) for name, tool_input in event.tools):
                return True
            return any(self._concerns_file(path) for path, _ in event.edits)
        if not _can_trust_cues(event):
            return True
        line = Line(event.command)
        if line.may_loosen() or self.has_cue("shell", line.text):
            return True
        if "read" in self.cues and line.may_read(self.readers):
            has_wildcards = any(sign in line.text for sign in "*?[")
            if has_wildcards or self.has_cue("read", f"{event.cwd} {line.text}"):
                return True
        if line.may_build_words():
            return True
        if self._may_reach_a_guarded_file(line.text, event.cwd) and line.may_write(self.writers):
            return True
        return line.may_leave_project(self.project, event.cwd)

    def has_cue(self, subject: str, text: str) -> bool:
        """Whether a text matches one of the cues for a subject."""
        return matches_any_cue(self.cues.get(subject, []), text)

    def _concerns_file(self, path: str) -> bool:
        resolved = resolve_real_path(path)
        if not self.project or project_root(os.path.dirname(resolved)) != self.project:
            return True
        both_paths = self._spell_as_on_disk(resolved) + path
        may_be_protected = any(name in both_paths for name in _PROTECTED_NAMES)
        return may_be_protected or self.has_cue("file", both_paths)

    def _concerns_tool(self, name: str, tool_input: str) -> bool:
        if name == "skill":
            return "read" in self.cues
        if name == "read":
            resolved = resolve_real_path(tool_input)
            if self._is_in_another_project(os.path.dirname(resolved)):
                return True
            return self.has_cue("read", self._spell_as_on_disk(resolved) + tool_input)
        if "tool" in self.cues:
            return True
        return any(
            self._is_in_another_project(path) for path in find_paths_in_arguments(tool_input)
        )

    def _spell_as_on_disk(self, file: str) -> str:
        if not self.project:
            return normalize_path(file)
        path = spell_as_on_disk(self.project, make_relative_path(file, self.project))
        return normalize_path(f"{self.project}/{path}")

    def _is_in_another_project(self, path: str) -> bool:
        return project_root(path) not in (self.project, None)

    def _may_reach_a_guarded_file(self, line: str, cwd: str) -> bool:
        names = *_PROTECTED_NAMES, *map(os.path.basename, self.kbs)
        if self.cues.get("file") or any(name in line for name in names):
            return True
        return any(is_within(resolve_real_path(cwd), kb) for kb in self.kbs)

    def _needs_post_processing(self, event: Event, session: Session) -> bool:
        """Whether a command that ran calls for a known fix, or has to be recorded."""
        if not event.passed and self.has_cue("output", event.text.lower()):
            return True
        if event.command and not _can_trust_cues(event):
            return True
        line = Line(event.command or "")
        is_first_edit = not session.edited and line.may_write(self.writers)
        return is_first_edit or "pitfalls" in line.text or self.has_cue("ran", line.text)


def _can_trust_cues(event: Event) -> bool:
    """Whether cues can be trusted. PowerShell and Windows have many spellings for each word."""
    return event.language == BASH and PATHS_HAVE_ONE_FORM


def matches_any_cue(cues: list[CueWords], text: str) -> bool:
    """Whether a text contains a word from each group of at least one cue."""
    return any(_matches_cue(cue, text) for cue in cues)


def _matches_cue(cue: CueWords, text: str) -> bool:
    return all(any(word in text for word in group) for group in cue)


def find_paths_in_arguments(arguments: str) -> list[str]:
    """List the first 20 absolute paths in the arguments of an MCP call, which come as JSON."""
    paths = []
    for piece in arguments.split('"'):
        path = normalize_path(piece.replace("\\\\", "\\"))
        if is_absolute(path) and len(path) < 1000:
            paths.append(path)
    return paths[:20]


def load_gate(kbs: dict[str, str], project: str | None, repo: str | None) -> Gate | None:
    """Load the saved gate. Return None if there is none, or if a source file has changed."""
    saved = get_kb_state(kbs[pick_main_kb_kind(kbs)]).load(_get_file_name(kbs, project, repo))
    if saved.get("cache_key") != make_cache_key_for_files(saved.get("sources", [])):
        return None
    return Gate(kbs, project, saved)


def save_gate(kbs: dict[str, str], project: str | None, repo: str | None, saved: Json) -> Gate:
    """Save a gate for the next hook, and return it."""
    state = get_kb_state(kbs[pick_main_kb_kind(kbs)])
    state.prune("gates", max_files=100, max_bytes=50_000_000, max_seconds=30 * 86400)
    state.save(_get_file_name(kbs, project, repo), saved)
    return Gate(kbs, project, saved)


def _get_file_name(kbs: dict[str, str], project: str | None, repo: str | None) -> str:
    # Two installations may share a knowledge base, and each knows its own kinds of check.
    identity = f"{kbs} {project} {repo} {__file__}"
    return f"gates/{hash_to_name(identity)}.json"

"""Spotting the commands by which an agent could get round a constraint. Those are the user's.

Nothing here knows a flag of a write, or what it would do: click reads the command, the writer
rehearses it, and authoring/loosening.py compares the lessons before and after.
"""

import json
import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime

from team_pitfalls.authoring.loosening import loosened_constraints
from team_pitfalls.authoring.plan import parse_op
from team_pitfalls.authoring.writer import rehearse
from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.names import MARK
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.clients.table import CLIENTS
from team_pitfalls.enforce.enforcer import SKIP_TRAILER, SKIP_VARIABLE
from team_pitfalls.hook.own_command import find_our_arguments
from team_pitfalls.hook.request import ReadRequest, Request
from team_pitfalls.lessons.key import keys_in
from team_pitfalls.shell.arguments import read_arguments
from team_pitfalls.shell.command import UNKNOWN, Command
from team_pitfalls.shell.script import Script
from team_pitfalls.store.finding import personal_kb
from team_pitfalls.store.scope import Scope, find_scope
from team_pitfalls.store.sessions import Session
from team_pitfalls.store.view import View

_MAX_FED = 100_000  # characters of a file
# An assignment, or else quoted text, in which there is none.
_SKIP = (
    rf"""(?i)(?:^|[\s;&|(:]){SKIP_VARIABLE} ?= ?("[^"]*"|'[^']*'|\S*)|"(?:[^"\\]|\\.)*"|'[^']*'"""
)


def why_denied(
    line: str,
    script: Script,
    scope: Scope,
    session: Session,
    read_request: ReadRequest,
    earned_trailers: set[str],
) -> str:
    """The denial for a shell line that retires, loosens or skips a constraint, if it does."""
    for what in _Guard(line, script, scope, session, earned_trailers).lifted(read_request):
        return (
            f"{MARK} Denied: this would lift, loosen or reword {what}, and only the user may do "
            "that. If you think that it is wrong, say so. They let you change a constraint for a "
            "turn with the line: allow editing KEY. A trailer may excuse only what was changed "
            "under their line: allow KEY"
        )
    return ""


class _Guard:
    def __init__(
        self, line: str, script: Script, scope: Scope, session: Session, earned_trailers: set[str]
    ) -> None:
        self._line = line
        self._script = script
        self._earned_trailers = earned_trailers
        self._scope = scope
        self._session = session
        stored = View(scope, every_layer=True).stored
        self._constraints = {lesson.key for lesson in stored if lesson.active and lesson.blocks}

    def lifted(self, read_request: ReadRequest) -> Iterator[str]:
        """Each constraint that the line would get round."""
        for value in re.findall(_SKIP, self._line):
            yield from self._constraints & keys_in(value.strip("'\""))
        for command in self._script.commands:
            yield from self._constraints & self._passed_by(command)
            arguments = find_our_arguments(command)
            request = read_request(arguments) if arguments else None
            if request and not request.flags.get("dry_run"):
                yield from self._lifted_by(request, command)

    def _passed_by(self, command: Command) -> set[str]:
        """The keys that a command skips by a trailer, or allows in the user's name."""
        program = command.words[0]
        fed = command.text
        for file in self._files_named(command):
            fed += "\n" + read_or_empty(file)[:_MAX_FED]
        if command.stdin and UNKNOWN in command.stdin:
            fed += "\n" + self._line
        if program == "git":
            is_writing = {"commit", "merge", "interpret-trailers"}.intersection(command.words)
            trailers = re.findall(rf"(?i){SKIP_TRAILER}\s*[:=](.*)", fed + "\n" + self._line)
            keys = keys_in(_words(" ".join(trailers))) if is_writing else set()
            return keys - self._earned_trailers
        is_our_hook = (find_our_arguments(command) or ())[:1] == ("hook",)
        if is_our_hook or program.partition("-")[0] in CLIENTS:
            return keys_in(
                _words(" ".join(re.findall(r"(?i)allow:?\s(.*)", fed + "\n" + self._line)))
            )
        return set()

    def _files_named(self, command: Command) -> list[str]:
        """What a command may take its text from: a message's file, or whatever the line reads."""
        named = read_arguments(command.words).values("-F --file")
        reads = self._script.reads
        files = [os.path.join(self._folder(command), name) for name in [*named, *reads][:20]]
        return list(filter(os.path.isfile, files))

    def _lifted_by(self, request: Request, command: Command) -> Iterator[str]:
        if request.write:
            yield from self._rehearsed(request.write, request, command)
        elif request.verb == "apply":
            for write in self._plan(request.flags["plan"] or "", command):
                yield from self._rehearsed(write, request, command)
        elif request.verb == "sync":
            discarded = keys_in(" ".join(request.flags["discard"]))
            yield from self._constraints & discarded - set(self._session.editable)
        elif request.verb == "uninstall" and self._constraints:
            yield "every constraint"
        elif request.verb == "handoff clear" and self._session.handoff_denied:
            yield "the handoff's constraints"

    def _rehearsed(self, write: Json, request: Request, command: Command) -> Iterator[str]:
        named = self._constraints & keys_in(str(write.get("key")).replace(" ", "-"))
        if not named - set(self._session.editable):
            return
        now = datetime.now(UTC)
        try:
            flags = request.flags["repo"], request.flags["general"]
            scope = find_scope(
                self._folder(command), self._kb_of(request, command), *flags, lenient=True
            )
            before, after = rehearse(scope, [parse_op(write, scope, now)], now)
        except Refusal as refusal:
            # What is refused now may go through after an earlier command, or with other values.
            if write.get("op", "add") != "add":
                yield f"{named.pop()} (as it stands, it is refused too: {refusal})"
            return
        for lesson in loosened_constraints(before, after):
            yield lesson.key

    def _kb_of(self, request: Request, command: Command) -> str | None:
        if request.flags.get("personal"):
            return personal_kb()
        if named := request.flags["kb"]:
            return os.path.join(self._folder(command), os.path.expanduser(named))
        return str(self._scope.kb) if len(self._scope.bases) == 1 else None

    def _plan(self, name: str, command: Command) -> Iterator[Json]:
        """The lines of a plan. The same shell line may be about to write its file."""
        on_file = read_or_empty(os.path.join(self._folder(command), name))
        for source in re.findall(r"\{.*\}", f"{on_file}\n{command.stdin or self._line}"):
            try:
                yield json.loads(source)
            except (ValueError, RecursionError):
                continue

    def _folder(self, command: Command) -> str:
        if UNKNOWN in command.cwd:
            return str(self._scope.cwd)
        return str(self._scope.cwd / os.path.expanduser(command.cwd))


def _words(text: str) -> str:
    """Text without the quotes and escapes that may stand around a key."""
    return re.sub(r"\\n|[^\w.-]", " ", text)

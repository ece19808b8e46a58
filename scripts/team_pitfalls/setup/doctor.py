"""`doctor`: a lesson saved, loaded and obeyed, through the very hooks that are installed."""

import json
import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from uuid import uuid4

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.files import replace_files, require_writable
from team_pitfalls.base.names import REFERENCES
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.system import real_path
from team_pitfalls.base.text import shorten
from team_pitfalls.checks.kinds import kind_of
from team_pitfalls.checks.proof import why_broken
from team_pitfalls.clients.client import MISSHAPEN
from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, START, STOP, Event, Reply
from team_pitfalls.clients.table import CLIENTS
from team_pitfalls.enforce.in_git_hooks import HOOKS
from team_pitfalls.git.facts import setting
from team_pitfalls.git.run import git
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.setup import git_hooks
from team_pitfalls.setup.client_settings import file_that_turns_hooks_off, reading
from team_pitfalls.setup.hook_managers import COMMAND, hooks_folder
from team_pitfalls.setup.install import GIT
from team_pitfalls.setup.trial import Trial, require
from team_pitfalls.store.finding import project_kb
from team_pitfalls.store.record import recorded_for
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import View

SAVED = "saved"
LOADED = "loaded"
OBEYED = "obeyed"

_FACT = "doctor.demo-environment"
_RULE = "doctor.demo-command"
_BLOCKS = "--level", "constraint"


class Result(NamedTuple):
    """One link of the chain, for one host. `fault` is None when it holds."""

    link: str
    host: str
    fault: str | None


def diagnose(scope: Scope) -> list[Result]:
    """Try each link in a scratch copy of the knowledge base."""
    with TemporaryDirectory() as scratch:
        trial = Trial(scope.kb, Path(scratch).resolve())
        written = _attempt(SAVED, "writer", partial(_write_lessons, trial))
        if written.fault:
            return [written]
        results = [_attempt(SAVED, "writer", partial(_require_sound, scope))]

        if scope.project:
            trial.borrow_launcher(scope.project)
        for name, place in _installed(scope):
            hooks = _ClientHooks(scope, trial, name, place)
            results += [_attempt(LOADED, name, hooks.load), _attempt(OBEYED, name, hooks.obey)]
        if scope.project and git_hooks.is_expected(scope.project):
            results.append(_attempt(OBEYED, GIT, partial(_commit, scope, trial)))
        if len(results) == 1:
            missing = "no client has the hooks; run: pitfalls install"
            results += [Result(LOADED, "hooks", missing), Result(OBEYED, "hooks", missing)]
        return results


def find_blind_spots(scope: Scope) -> Iterator[tuple[str, str]]:
    """Each client whose hooks are too old to see something that matters, and what that is."""
    needs_mcp = any(_has_a_cue(lesson, "watched", "tool") for lesson in View(scope).in_force)
    for name, place in _installed(scope):
        client = CLIENTS[name]
        with suppress(Refusal), reading(client, client.settings_path(place)) as settings:
            if needs_mcp and not client.sees_other_tools(settings, AFTER):
                yield name, "the end of an MCP call"
            if not client.sees_powershell(settings):
                yield name, "its PowerShell tool"


def _attempt(link: str, host: str, step: Callable[[], None]) -> Result:
    try:
        step()
    except Refusal as refusal:
        return Result(link, host, str(refusal))
    return Result(link, host, None)


def _write_lessons(trial: Trial) -> None:
    trial.pitfalls("add", _FACT, "The demo environment is cedar.", *_BLOCKS)
    check = "--forbid-command", "doctor-demo", "--catches", "doctor-demo", "--allows", "ls"
    trial.pitfalls("add", _RULE, "Never run doctor-demo.", *_BLOCKS, *check)
    require("cedar" in trial.pitfalls("show", _FACT), "a lesson did not come back from disk")


def _require_sound(scope: Scope) -> None:
    """The real knowledge base must take a write too."""
    for base in scope.bases:
        require_writable(base.folder / REFERENCES / "any.md")
    require_writable(Path(scope.state.folder, "any"))
    for fault in View(scope).faults:
        require(not fault.is_damage, f"{fault}; run: pitfalls lint")


def _installed(scope: Scope) -> Iterator[tuple[str, Path | None]]:
    """Each client with hooks, and whose they are: the user's, or this project's."""
    for name, client in CLIENTS.items():
        places = {client.hooks_path(place): place for place in (scope.project, None)}
        for path in sorted(places):
            if "pitfalls" in read_or_empty(path):
                yield name, places[path]


def _require_findable(scope: Scope) -> None:
    """A hook has no --kb and no launcher, so in a project it relies on the record."""
    if scope.cwd.is_relative_to(scope.kb) and scope.project != scope.kb:
        return
    if project_kb(scope.project) == str(scope.kb):
        return
    found = os.environ.get("PITFALLS_KB") or recorded_for(str(scope.cwd))
    way_out = f"run: pitfalls install --kb {shlex.quote(str(scope.kb))}"
    finds_it = found and real_path(found) == str(scope.kb)
    require(finds_it, f"hooks look for lessons in {found or 'no place'}; {way_out}")


class _ClientHooks:
    """Plays a client, with the hooks in one of its settings files."""

    def __init__(self, scope: Scope, trial: Trial, name: str, place: Path | None) -> None:
        self._scope = scope
        self._trial = trial
        self._name = name
        self._client = CLIENTS[name]
        self._place = place
        self._file = self._client.hooks_path(place)
        self._settings = self._client.settings_path(place)

    def load(self) -> None:
        _require_findable(self._scope)
        for now, gone in ("cedar", "birch"), ("birch", "cedar"):
            self._trial.pitfalls("update", _FACT, "--rule", f"The demo environment is {now}.")
            session = f"doctor-{uuid4()}"
            start, prompt = (self._send(kind, session) for kind in (START, PROMPT))
            told = start.context + prompt.context
            said = _notice(start) or _notice(prompt)
            require(f"is {now}" in told, f"the lesson did not reach the model{said}")
            require(f"environment is {gone}" not in told, "the old wording still reaches the model")
        for kind in AFTER, STOP:
            self._command(kind)
        if self._client.needs_approval:
            self._require_approval()

    def _require_approval(self) -> None:
        is_approved = self._client.has_approved(self._file, str(self._scope.cwd))
        require(
            is_approved is not False, f"{self._file} is not approved. {self._client.needs_approval}"
        )

    def obey(self) -> None:
        _require_findable(self._scope)
        reply = self._send(BEFORE, "doctor", "doctor-demo")
        require(_RULE in reply.block, f"a forbidden command was not denied{_notice(reply)}")
        require(not self._send(BEFORE, "doctor", "true").block, "a harmless command was denied")
        if any(_has_a_cue(lesson, "read", "tool") for lesson in View(self._scope).in_force):
            with reading(self._client, self._settings) as settings:
                cause = f"{self._file} leaves out reads and MCP calls, which a check needs to see"
                way_out = f"run: pitfalls install {self._name}"
                require(self._client.sees_other_tools(settings, BEFORE), f"{cause}; {way_out}")

    def _command(self, kind: str) -> str:
        switch = file_that_turns_hooks_off(self._client, self._scope.project)
        require(not switch, f"{switch} turns the hooks off")
        with reading(self._client, self._settings) as settings:
            try:
                return self._client.commands_for(settings, self._place, kind)[0]
            except Refusal as refusal:
                way_out = f"run: pitfalls install {self._name}"
                raise Refusal("doctor", f"{self._file} {refusal}; {way_out}") from None

    def _send(self, kind: str, session: str, command: str | None = None) -> Reply:
        event = Event(kind, str(self._trial.project))
        event.session = session
        event.text = "Hello"
        event.command = command
        done = self._trial.run(self._command(kind), json.dumps(self._client.write_event(event)))
        try:
            return self._client.read_reply(json.loads(done.stdout or "{}"))
        except MISSHAPEN:
            raise Refusal("doctor", f"the {kind} hook printed something that is not JSON") from None


def _has_a_cue(lesson: Lesson, *subjects: str) -> bool:
    checks = [check for check in lesson.checks if not why_broken(check)]
    cues = [cue for check in checks for cue in kind_of(check).cues(check, lesson)]
    return any(cue.subject in subjects for cue in cues)


def _notice(reply: Reply) -> str:
    return f". The hook said: {reply.notice}" if reply.notice else ""


def _commit(scope: Scope, trial: Trial) -> None:
    """See that each hook reaches us, and run ours on a forbidden change."""
    _require_findable(scope)
    project = scope.require_project()
    for name in HOOKS:
        cause = f"{hooks_folder(project) / name} does not run us"
        require(git_hooks.runs_us(project, name), f"{cause}; run: pitfalls install git")

    replace_files({trial.project / "hook": git_hooks.script_for("pre-commit")})
    check = "--forbid-path", "hook", "--catches", "hook", "--allows", "other"
    trial.pitfalls("add", "doctor.demo-path", "Leave it.", *_BLOCKS, *check)
    command = setting(project, COMMAND) or "pitfalls"
    git(trial.project, "config", COMMAND, command)
    git(trial.project, "add", "hook")
    done = trial.run(["git", "-c", "alias.try=!./hook", "try"])  # Git brings its own sh
    said = shorten(done.stderr, 200)
    is_stopped = done.returncode == 1 and "doctor.demo-path" in done.stdout + said
    require(is_stopped, f"a forbidden change was not stopped. {said}")

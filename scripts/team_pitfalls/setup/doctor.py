"""`doctor`: a lesson saved, loaded and obeyed, through the very hooks that are installed."""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from team_pitfalls.base.files import require_writable
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.text import shorten
from team_pitfalls.clients import hook_settings as client_settings
from team_pitfalls.clients.client import HOSTS, host_named
from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, START
from team_pitfalls.hook.gate.run import TIMEOUT_SECONDS
from team_pitfalls.lessons.lesson import Json
from team_pitfalls.setup import git_hooks
from team_pitfalls.setup.install import GIT, folder_of
from team_pitfalls.store.finding import REFERENCES, SETTINGS, recorded_for
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import View
from team_pitfalls.team.driver import own_command

SAVED, LOADED, OBEYED = "saved", "loaded", "obeyed"
_FACT, _RULE = "doctor.demo-environment", "doctor.demo-command"


class Result(NamedTuple):
    """One link of the chain, for one host. `fault` is None when it holds."""

    link: str
    host: str
    fault: str | None


def diagnose(scope: Scope) -> list[Result]:
    """Try each link in a scratch copy of the knowledge base."""
    with TemporaryDirectory() as scratch:
        trial = _Trial(scope, Path(scratch).resolve())
        results = [_attempt(SAVED, "writer", trial.save)]
        if results[0].fault and not trial.ready:
            return results
        hosts = list(_installed(scope))
        for name, file in hosts:
            results.append(_attempt(LOADED, name, partial(trial.load, name, file)))
            results.append(_attempt(OBEYED, name, partial(trial.obey, name, file)))
        if scope.project and git_hooks.is_ours(git_hooks.folder(scope.project) / "pre-commit"):
            results.append(_attempt(OBEYED, GIT, trial.commit))
        elif not hosts:
            missing = "no client has the hooks; run: pitfalls install"
            results += [Result(LOADED, "hooks", missing), Result(OBEYED, "hooks", missing)]
        return results


def _attempt(link: str, host: str, step: Callable[[], None]) -> Result:
    try:
        step()
    except Refusal as refusal:
        return Result(link, host, str(refusal))
    return Result(link, host, None)


def _installed(scope: Scope) -> Iterator[tuple[str, Path]]:
    for name in HOSTS:
        places = {
            folder_of(name, project) / host_named(name).SETTINGS
            for project in (None, scope.project)
        }
        for file in sorted(filter(Path.exists, places)):
            if b"pitfalls" in file.read_bytes():
                yield name, file


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Refusal("doctor", otherwise)


class _Trial:
    def __init__(self, scope: Scope, scratch: Path) -> None:
        self.scope, self.kb, self.project = scope, scratch / "kb", scratch / "pitfalls-doctor"
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("PITFALLS_", "GIT_"))}
        self.env["PITFALLS_KB"] = str(self.kb)
        self.ready, self.conversations = False, 0
        shutil.copytree(scope.kb / REFERENCES, self.kb / REFERENCES, copy_function=shutil.copyfile)
        for folder, _, _ in os.walk(self.kb):
            os.chmod(folder, 0o755)
        for name in filter(lambda name: (scope.kb / name).exists(), ("SKILL.md", SETTINGS)):
            shutil.copyfile(scope.kb / name, self.kb / name)
        self.project.mkdir()
        self._run("git init --quiet")

    def save(self) -> None:
        self._pitfalls("add", _FACT, "The demo environment is cedar.", "--level", "constraint")
        check = "--forbid-command", "doctor-demo", "--catches", "doctor-demo", "--allows", "ls"
        self._pitfalls("add", _RULE, "Never run doctor-demo.", "--level", "constraint", *check)
        self.ready = True
        _require("cedar" in self._pitfalls("show", _FACT), "a lesson did not come back from disk")
        for place in f"{REFERENCES}/any.md", ".pitfalls/lock":
            require_writable(self.scope.kb / place)
        for fault in View(self.scope).faults:
            _require(not fault.is_damage, f"{fault}; run: pitfalls lint")

    def load(self, name: str, file: Path) -> None:
        self._find_lessons()
        for now, gone in ("cedar", "birch"), ("birch", "cedar"):
            self._pitfalls("update", _FACT, "--rule", f"The demo environment is {now}.")
            self.conversations += 1
            replies = [self._send(name, file, kind, prompt="Hello") for kind in (START, PROMPT)]
            told = "".join(
                r.get("hookSpecificOutput", {}).get("additionalContext", "") for r in replies
            )
            _require(f"is {now}" in told, f"the lesson did not reach the model{_notices(replies)}")
            _require(
                f"environment is {gone}" not in told, "the old wording still reaches the model"
            )
        for event in host_named(name).EVENTS:
            if host_named(name).EVENTS[event] != BEFORE:
                self._command(name, file, event)

    def obey(self, name: str, file: Path) -> None:
        self._find_lessons()
        send = partial(self._send, name, file, BEFORE, tool_name=host_named(name).SHELL)
        denied, allowed = (send(tool_input={"command": line}) for line in ("doctor-demo", "true"))
        stopped = denied.get("decision") == "block" and _RULE in denied.get("reason", "")
        _require(stopped, f"a forbidden command was not denied{_notices([denied])}")
        _require("decision" not in allowed, "a harmless command was denied")

    def commit(self) -> None:
        self._find_lessons()
        project = self.scope.require_project()
        for name in git_hooks.NAMES:
            hook = git_hooks.folder(project) / name
            _require(
                git_hooks.is_ours(hook) and os.access(hook, os.X_OK), f"{hook} does not run us"
            )
        shutil.copy(git_hooks.folder(project) / "pre-commit", self.project / "hook")
        check = "--forbid-path", "hook", "--catches", "hook", "--allows", "other"
        self._pitfalls("add", "doctor.demo-path", "Leave it.", "--level", "constraint", *check)
        setting = f"git -C {shlex.quote(str(project))} config {git_hooks.COMMAND} || echo pitfalls"
        done = self._run(f'git config {git_hooks.COMMAND} "$({setting})" && git add hook && ./hook')
        said = shorten(done.stderr, 200)
        _require(
            done.returncode == 1 and "doctor.demo-path" in done.stdout + said,
            f"a forbidden change was not stopped. {said}",
        )

    def _find_lessons(self) -> None:
        """A hook has no --kb and no launcher, so in a project it relies on the record."""
        found = os.environ.get("PITFALLS_KB") or recorded_for(str(self.scope.cwd))
        inside = (
            self.scope.cwd.is_relative_to(self.scope.kb) and self.scope.project != self.scope.kb
        )
        way_out = f"run: pitfalls install --kb {shlex.quote(str(self.scope.kb))}"
        finds_it = found and os.path.realpath(found) == str(self.scope.kb)
        _require(finds_it or inside, f"hooks look for lessons in {found or 'no place'}; {way_out}")

    def _command(self, name: str, file: Path, event: str) -> str:
        host, settings = host_named(name), client_settings.load(file)
        enabled = settings.get("hooksConfig", {}).get("enabled", True)
        _require(enabled and not settings.get("disableAllHooks"), f"{file} turns all hooks off")
        found = client_settings.ours(settings, event)
        _require(found, f"{file} has no {event} hook of ours; run: pitfalls install {name}")
        matcher, command = found[0]
        for tool in [host.SHELL, host.EDITORS[0]][: 1 if event.endswith("Failure") else 2]:
            covered = matcher in ("", "*") or tool in re.split(r"[|()^$]", matcher)
            about_tools = host.EVENTS[event] in (BEFORE, AFTER)
            _require(covered or not about_tools, f"{file}: {event} leaves out {tool}")
        return command

    def _send(self, name: str, file: Path, kind: str, **fields: object) -> Json:
        event = next(event for event, its in host_named(name).EVENTS.items() if its == kind)
        payload = {"hook_event_name": event, "session_id": f"doctor-{self.conversations}"}
        stdin = json.dumps({**payload, "cwd": str(self.project), **fields})
        done = self._run(self._command(name, file, event), stdin)
        try:
            return dict(json.loads(done.stdout or "{}"))
        except (ValueError, TypeError):
            raise Refusal(
                "doctor", f"the {event} hook printed something that is not JSON"
            ) from None

    def _pitfalls(self, *args: str) -> str:
        done = self._run(f"{own_command()} {shlex.join(args)}")
        _require(done.returncode == 0, f"pitfalls {args[0]} failed: {shorten(done.stderr, 300)}")
        return done.stdout

    def _run(self, line: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                line,
                shell=True,
                cwd=self.project,
                env=self.env,
                input=stdin,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=3 * TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise Refusal("doctor", f"this gave no answer in time: {shorten(line, 100)}") from None


def _notices(replies: list[Json]) -> str:
    notice = next((reply["systemMessage"] for reply in replies if "systemMessage" in reply), "")
    return f". The hook said: {notice}" if notice else ""

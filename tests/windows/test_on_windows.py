"""The installed command on Windows, or under Wine by `make test-windows`.

This file imports nothing of the other tests, which need fork. No line in an event is run.
"""

import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")

# Under Wine, Git is a stand-in that cannot start our programs.
IS_WINE = "BENCH_C" in os.environ
CHECKS = {
    "deps.pnpm": ["--forbid-command", "npm", "--catches", "npm i", "--allows", "pnpm i"],
    "vendor.frozen": ["--forbid-path", "vendor\\**", "--catches", "vendor\\a", "--allows", "a"],
    "code.todo": ["--forbid-text", "TODO$", "--catches", "x TODO", "--allows", "x"],
    "code.print": ["--forbid-code=print($$$)", "--lang=python", "--catches=print()", "--allows=a"],
}


class Machine:
    """A home and a project, and ways to run programs and hooks in them."""

    def __init__(self, root):
        self.root = root
        self.project = root / "my shop"
        self.home = root / "home"
        self.home.mkdir()
        self.env = os.environ | {"USERPROFILE": str(self.home), "PITFALLS_DEBUG": "1"}
        for role in "AUTHOR", "COMMITTER":
            self.env |= {f"GIT_{role}_NAME": "Tester", f"GIT_{role}_EMAIL": "tester@example.com"}

    def run(self, program, *args, cwd=None, stdin="", code=0):
        process = subprocess.run(
            [shutil.which(program), *map(str, args)],
            cwd=cwd or self.project,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        assert process.returncode == code, process.stdout + process.stderr
        return process.stdout

    def hook(self, client="claude", name="PreToolUse", **fields):
        event = {"hook_event_name": name, "session_id": "s", "cwd": str(self.project)} | fields
        reply = json.loads(self.run("pitfalls", "hook", client, stdin=json.dumps(event)))
        assert "systemMessage" not in reply
        return reply

    def denies(self, tool, client="claude", cwd=None, **tool_input):
        cwd = cwd or str(self.project)
        return "reason" in self.hook(client, tool_name=tool, tool_input=tool_input, cwd=cwd)

    def expand(self, text):
        """Fill in the project's path: `{native}`, `{slashes}` or `{git_bash}`."""
        slashes = self.project.as_posix()
        git_bash = f"/{slashes[0].lower()}{slashes[2:]}"
        return text.format(native=self.project, slashes=slashes, git_bash=git_bash)


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("windows"))
    for name in "vendor/x.js", "src/a.py":
        (machine.project / name).parent.mkdir(parents=True)
        (machine.project / name).write_text("a\n")
    machine.run("git", "init", "-q", "-b", "main")
    machine.run("pitfalls", "init", "--no-hooks")
    for key, check in CHECKS.items():
        machine.run("pitfalls", "add", key, "不要 do that.", "--level", "constraint", *check)
    machine.run("git", "add", "-A")
    machine.run("git", "commit", "-qm", "Start")
    return machine


def test_lessons_are_loaded_checked_and_linted_also_with_crlf(machine):
    file = next(machine.project.glob(".lessons/references/repos/*/corrections.md"))
    assert b"vendor/**" in file.read_bytes()
    assert b"\r" not in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert "不要 do that." in machine.run("pitfalls", "precheck")
    assert "blocked" in machine.run("pitfalls", "check", "--command", "NPM.cmd ci", code=1)
    (machine.project / "src/b.py").write_text("print(1)\n")
    assert "src/b.py:1" in machine.run("pitfalls", "check", code=1)
    (machine.project / "src/b.py").unlink()
    machine.run("pitfalls", "lint")
    machine.run("pitfalls", "status")


@pytest.mark.parametrize(
    "path",
    [
        "{native}\\vendor\\x.js",
        "{native}\\VENDOR\\new.js",
        "{slashes}/vendor/x.js",
        "{git_bash}/vendor/x.js",
        "/{slashes}/vendor/x.js",
        "{native}\\.LESSONS\\references\\git.md",
        "{native}\\.lessons\\scripts\\requirements.txt",
    ],
)
def test_every_form_of_a_path_means_one_file(machine, path):
    assert machine.denies("Write", file_path=machine.expand(path), content="x")
    assert machine.denies("Write", file_path=machine.expand(path).lower(), content="x")


def test_a_file_outside_the_project_is_not_judged_and_the_hooks_stay_on(machine):
    assert not machine.denies("Write", file_path=str(machine.root / "a.txt"), content="x TODO\n")
    assert machine.denies("Write", file_path=machine.expand("{native}\\b"), content="x TODO\r\n")
    settings = machine.expand("{native}\\.claude\\settings.json")
    assert machine.denies("Write", file_path=settings, content='{"disableAllHooks": true}')


@pytest.mark.parametrize(
    ("tool", "line"),
    [
        ("Bash", "echo a > '{git_bash}/vendor/x.js'"),
        ("Bash", "cd '{native}' && echo a > vendor/x.js"),
        ("Bash", "cd '{git_bash}' && npm install"),
        ("PowerShell", "cd '{native}\\src'; del ..\\Vendor -Recurse"),
        ("PowerShell", "'print(1)' | Out-File '{native}\\src\\new.py'"),
    ],
)
def test_a_line_is_judged_whatever_form_its_paths_have(machine, tool, line):
    assert machine.denies(tool, cwd=machine.expand("{git_bash}"), command=machine.expand(line))


def test_codex_calls_powershell_bash(machine):
    assert machine.denies("Bash", "codex", command="if (Test-Path a) { & 'npm.cmd' ci }")
    assert not machine.denies("Bash", "codex", command='Write-Output "`npm ci`n"')


def test_what_a_call_changed_is_told_and_holds_the_stop(machine):
    call = {"tool_name": "PowerShell", "tool_input": {"command": "python generate.py"}}
    (machine.project / "src/a.py").write_text("dirty = 1\n")
    machine.hook(name="UserPromptSubmit", prompt="Generate it")
    machine.hook(**call)  # This copies the dirty file.
    machine.hook(**call)  # This finds it copied.
    (machine.project / "src/a.py").write_text("print(1)\n")
    assert "src/a.py:1" in str(machine.hook(name="PostToolUse", **call))
    assert "code.print" in machine.hook(name="Stop")["reason"]
    (machine.project / "src/a.py").write_text("a\n")


def test_verify_finds_a_cmd_file(machine):
    (machine.project / "build.cmd").write_text("@exit /b 3\n")
    machine.run("pitfalls", "verify", "--", "build", code=3)


def start_writer(machine, key):
    return subprocess.Popen(
        [shutil.which("pitfalls"), "add", "--general", key, "A rule."],
        cwd=machine.project,
        env=machine.env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


def test_sixteen_writers_at_once_lose_nothing_while_a_file_is_open(machine):
    index = (machine.project / ".lessons/references/INDEX.md").open()
    threading.Timer(2, index.close).start()
    writers = [start_writer(machine, f"w.k{number % 8}") for number in range(16)]
    outputs = [writer.communicate()[0] for writer in writers]
    assert [writer.returncode for writer in writers] == [0] * 16, outputs

    lessons = json.loads(machine.run("pitfalls", "list", "--json"))["entries"]
    counts = [lesson["count"] for lesson in lessons if lesson["key"].startswith("w.")]
    assert counts == [2] * 8
    machine.run("pitfalls", "lint")


def test_a_teams_lessons_are_synced(machine):
    remote = machine.root / "remote.git"
    ours = machine.root / "ours"
    theirs = machine.root / "theirs"
    machine.run("git", "init", "-q", "--bare", "-b", "main", remote)
    machine.run("pitfalls", "init", ours)
    machine.run("git", "remote", "add", "origin", remote, cwd=ours)
    machine.run("pitfalls", "sync", "--push", "--kb", ours)
    machine.run("git", "clone", "-q", remote, theirs)
    for kb in ours, theirs:
        machine.run("pitfalls", "add", f"git.{kb.name}", "A rule.", "--general", "--kb", kb)
        machine.run("pitfalls", "sync", "--push", "--kb", kb)
    machine.run("pitfalls", "sync", "--kb", ours)
    assert "git.theirs" in machine.run("pitfalls", "list", "--kb", ours)


def test_installed_hooks_start_and_doctor_agrees(machine):
    machine.run("pitfalls", "install", "claude", "codex")
    if not IS_WINE:
        machine.run("pitfalls", "install", "git")
        machine.run("pitfalls", "install", "cursor", "--project")
    assert Path(machine.home, ".claude/skills/team-pitfalls/SKILL.md").is_file()
    assert "FAILED" not in machine.run("pitfalls", "doctor")

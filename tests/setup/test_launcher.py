"""From a clone: the committed hooks, and the launcher that they run."""

import json
import os
import re
import signal
import subprocess
from dataclasses import replace

import pytest

from tests.setup.fresh_clone import (
    URL,
    clone_for_a_teammate,
    count_installs,
    event,
    hook_line,
    send,
    set_up_project,
    shell,
)
from tests.world import BIN, ROOT, eventually

PIN = ".lessons/scripts/requirements.txt"


@pytest.fixture
def mate(world):
    return clone_for_a_teammate(set_up_project(world, "claude", "codex", "cursor", "copilot"))


def start_in_the_background(world, session):
    env = {name: str(value) for name, value in world.env.items() if value}
    process = subprocess.Popen(
        ["sh", "-c", hook_line(world, "SessionStart")],
        cwd=world.project,
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    process.stdin.write(event(world, "SessionStart", session=session))
    process.stdin.close()
    return process


def test_the_first_conversation_is_told_denied_and_can_record(mate):
    assert shell(mate, "npm i") == "{}\n" and count_installs(mate) == 0
    told = json.loads(send(mate, "SessionStart"))["hookSpecificOutput"]["additionalContext"]
    assert "Use bun." in told and "Denied by deps.bun" in shell(mate, "npm i")
    assert mate.git("status", "--short", "--ignored") == ""

    command = re.search("`pitfalls`, run `(.*?)`", told)[1]
    mate.run("sh", "-c", f"{command} add env.demo 'It is cedar.'")
    assert "cedar" in send(mate, "SessionStart", session="two")
    assert "ok" in mate.run("sh", "-c", f"{command} doctor").out
    assert count_installs(mate) == 1


def test_a_subfolder_and_a_worktree_share_the_installation(mate):
    folder = mate.write("src/deep/a.py", "").parent
    told = send(mate, "SessionStart", cwd=folder, file=".codex/hooks.json")
    command = re.search("`pitfalls`, run `(.*?)`", told)[1]
    assert "Use bun." in mate.run("sh", "-c", f"{command} precheck", cwd=folder).out
    mate.git("worktree", "add", "-qb", "second", worktree := mate.root / "second tree")
    assert "Denied" in shell(replace(mate, project=worktree), "npm i")
    assert count_installs(mate) == 1


def test_conversations_that_start_at_once_install_once(mate):
    slow = mate.write("slow", "", mate.home)
    started = [start_in_the_background(mate, f"s{number}") for number in range(4)]
    eventually(lambda: count_installs(mate))
    slow.unlink()
    assert all("Use bun." in process.stdout.read() for process in started)
    assert [process.wait() for process in started] == [0] * 4 and count_installs(mate) == 1


def test_a_kill_during_the_install_leaves_nothing_in_the_way(mate):
    slow = mate.write("slow", "", mate.home)
    process = start_in_the_background(mate, "killed")
    eventually(lambda: count_installs(mate))
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    slow.unlink()
    assert shell(mate, "npm i") == "{}\n"
    assert "Use bun." in send(mate, "SessionStart")
    assert len(list(mate.home.glob(".cache/team-pitfalls/*/env-*"))) == 1


@pytest.mark.parametrize(
    ("file", "name", "field"),
    [
        (".codex/hooks.json", "SessionStart", "systemMessage"),
        (".github/hooks/pitfalls.json", "SessionStart", "additionalContext"),
        (".cursor/hooks.json", "sessionStart", "user_message"),
    ],
)
def test_a_failure_is_told_once_and_the_next_conversation_tries_again(mate, file, name, field):
    offline = mate.write("offline", "", mate.home)
    assert 'no "network"' in json.loads(send(mate, name, file=file))[field]
    assert shell(mate, "npm i") == send(mate, "SessionStart", source="compact") == "{}\n"
    assert count_installs(mate) == 1
    offline.unlink()
    assert "Use bun." in send(mate, name, file=file, session="two")


def test_with_no_python_and_no_uv_it_says_what_it_needs(mate):
    (mate.root / "tools/uv").unlink()
    assert "Python 3.11" in json.loads(send(mate, "SessionStart"))["systemMessage"]
    assert "Python 3.11" in mate.run(".lessons/scripts/pitfalls", "list", code=2).err


def test_a_password_in_the_pin_is_not_shown(mate):
    mate.write(PIN, "git+https://me:hunter2@example.com/private/tool@abc\n")
    mate.write("offline", "", mate.home)
    told = send(mate, "SessionStart")
    assert "example.com/private/tool" in told and "hunter2" not in told


def test_a_new_commit_is_installed_at_the_next_start_and_the_old_one_guards_until_then(mate):
    send(mate, "SessionStart")
    mate.write(PIN, f"\ufeff# A comment\r\n{URL}@{'b' * 40}\r\n")
    assert "Denied" in shell(mate, "npm i") and count_installs(mate) == 1
    assert "Use bun." in send(mate, "SessionStart") and count_installs(mate) == 2


@pytest.mark.parametrize(
    "pin", [f"git+https://example.com/other/tool@{'a' * 40}", f"another-package\n{URL}@{'a' * 40}"]
)
def test_another_url_is_told_and_not_installed_until_the_user_trusts_it(mate, pin):
    send(mate, "SessionStart")
    mate.write(PIN, f"{pin}\n")
    told = json.loads(send(mate, "SessionStart"))["systemMessage"]
    mate.run(".lessons/scripts/pitfalls", "list", code=2)
    assert "Nothing was installed" in told and count_installs(mate) == 1

    record = told.partition("delete ")[2]
    assert "Denied" in shell(mate, f"rm '{record}'")
    os.unlink(record)
    assert "Use bun." in send(mate, "SessionStart") and count_installs(mate) == 2


@pytest.mark.parametrize(("pinned", "installs"), [("0.2.9", 0), ("0.3.0", 0), ("0.10.0", 1)])
def test_an_installed_command_is_used_unless_it_is_older_than_the_pin(mate, pinned, installs):
    mate.write(PIN, f"# team-pitfalls {pinned}, which hooks and CI install.\n{URL}@abc\n")
    (mate.root / "tools/pitfalls").symlink_to(BIN / "pitfalls")
    for session in "asks for its version", "remembers it":
        told = send(mate, "SessionStart", session=session)
        assert "Use bun." in told and count_installs(mate) == installs
        assert ("scripts/pitfalls" in told) == bool(installs)


def test_a_branch_with_no_launcher_and_a_crash_both_exit_0(mate):
    send(mate, "SessionStart")
    (program,) = mate.home.glob(".cache/team-pitfalls/*/env-*/bin/pitfalls")
    program.unlink()
    mate.write(program, "#!/bin/sh\nexit 2\n").chmod(0o755)
    assert "could not start" in json.loads(shell(mate, "ls"))["systemMessage"]
    (mate.project / ".lessons/scripts/pitfalls").unlink()
    assert shell(mate, "ls") == ""


@pytest.mark.parametrize("file", [".claude/settings.json", ".codex/hooks.json"])
def test_with_the_users_hooks_too_each_event_is_answered_once(mate, file):
    (mate.root / "tools/pitfalls").symlink_to(BIN / "pitfalls")
    mate.run(BIN / "pitfalls", "install", "claude", "codex")
    call = {"tool_name": "Bash", "tool_input": {"command": "npm i"}}
    for name, fields in ("SessionStart", {}), ("PreToolUse", call):
        lines = [hook_line(mate, name, file, base) for base in (mate.project, mate.home)]
        replies = [mate.run("sh", "-c", line, stdin=event(mate, name, **fields)) for line in lines]
        assert [bool(reply.json) for reply in replies] == [False, True]


def test_every_spelling_of_the_launcher_is_guarded(mate):
    send(mate, "SessionStart")
    launcher = ".lessons/scripts/pitfalls"
    retire = "retire deps.bun --reason No"
    for line in (
        f"{launcher} {retire}",
        f"sh {launcher} {retire}",
        f"bash -e -- ./{launcher} {retire}",
        f"cd .lessons/scripts && ./pitfalls {retire}",
        f"'{mate.project}/{launcher}' {retire}",
        f"uvx --from {URL} pitfalls {retire}",
        f"echo 'exit 0' > {launcher}",
        f"mkdir -p a/.lessons/scripts && cp /bin/sh a/{launcher}",
        f"sed -i s/a/b/ {PIN}",
    ):
        assert "only the user may" in shell(mate, line), line
    write = {"file_path": PIN, "content": "x"}
    assert "only the user" in send(mate, "PreToolUse", tool_name="Write", tool_input=write)
    assert "reason" not in shell(mate, f"sh {launcher} add a.b 'A rule.'")


def documented_set_up(client):
    page = (ROOT / "docs/clones.md").read_text()
    return re.search(rf"(?m)^\| {client}.*?(sh \.lessons/\S+ --version)", page)[1]


def test_cursors_cloud_has_no_start_and_is_set_up_by_its_line(mate):
    mate.run("sh", "-c", documented_set_up("Cursor"))
    call = {"file": ".cursor/hooks.json", "tool_name": "Shell", "cursor_version": "3"}
    assert "deny" in send(mate, "preToolUse", tool_input={"command": "npm i"}, **call)
    replies = [send(mate, "postToolUse", tool_input={"command": "ls"}, **call) for _ in range(2)]
    assert ["Use bun." in reply for reply in replies] == [True, False]


@pytest.mark.parametrize(
    ("client", "file"), [("Copilot", ".github/hooks/pitfalls.json"), ("Codex", ".codex/hooks.json")]
)
def test_a_cloud_that_is_cut_off_after_its_set_up_needs_no_network(mate, client, file):
    mate.run("sh", "-c", documented_set_up(client))
    mate.write("offline", "", mate.home)
    assert "Use bun." in send(mate, "SessionStart", file=file)
    assert "Denied" in shell(mate, "npm i", file=file)

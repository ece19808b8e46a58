"""Each step of the loop by itself, in the three real clients that start quickly."""

import json
import sys

import pytest

from tests.clients.agent import talker
from tests.world import BLOCKS, NPM, ROOT

pytestmark = [pytest.mark.clients, pytest.mark.parametrize("host", ["claude", "codex", "gemini"])]


@pytest.fixture
def talk(world, host):
    """Conversations start in a subfolder."""
    world.write("src/app.py", "old\n")
    world.commit()
    world.pitfalls("install", host)
    return talker(world, host, world.project / "src")


def test_a_failed_command_brings_its_known_fix(world, talk):
    world.add("dev.port", "Stop the zebra daemon.", "--symptom", "EADDRINUSE")
    assert "zebra daemon" not in talk("Begin", {"shell": "echo EADDRINUSE"})
    assert "zebra daemon" in talk("Begin", {"shell": "echo EADDRINUSE; exit 3"})


def test_a_push_is_denied_until_make_check_has_passed(world, talk):
    world.write("src/Makefile", "check:\n\ttest -e ../../mended\n")
    world.git("init", "-q", "--bare", remote := world.root / "shop.git")
    world.git("remote", "add", "origin", remote)
    check = "--before", "git push", "--require", "make check", "--catches", "git push"
    world.add("git.push", "Check first.", *check, "--allows", "git status", *BLOCKS)
    lines = [
        "git push origin main:early",
        "make check",
        "git push origin main:failed",
        f"touch {world.root}/mended",
        "make check",
        "git push origin main:passed",
    ]
    assert talk("Ship it", *({"shell": line} for line in lines)).count("Denied by git.push") >= 2
    assert world.git("branch", cwd=remote).split() == ["passed"]


def test_the_stop_is_held_exactly_once(world, talk):
    steps = {"write": "a.py", "content": "a\n"}, {"say": "First."}, {"shell": "touch b.py"}
    told = talk("Add a file", *steps)
    assert (world.project / "src/b.py").exists() and "Before you stop" in told
    assert len((world.root / "log").read_text().split('"turn": true')) - 1 == len(steps) + 1


@pytest.mark.parametrize(("answer", "holds"), [("Lessons: checked, nothing recorded", 0), ("", 1)])
def test_the_closing_line_saves_a_request(world, talk, answer, holds):
    steps = {"write": "a.py", "content": "a\n"}, {"say": f"Done.\n\n{answer}"}
    told = talk("Add a file", *steps)
    assert "End your final answer" in told and ("Before you stop" in told) == bool(holds)
    assert (world.root / "log").read_text().count('"turn": true') == len(steps) + holds


def test_a_lesson_recorded_under_stock_permissions_is_loaded_next_time(world, talk):
    record = "pitfalls add deps.pnpm 'Install with pnpm, never npm.' --tag 依赖"
    review = "pitfalls review --recorded deps.pnpm"
    told = talk("Remember that we use pnpm here", {"shell": record}, {"shell": review}, stock=True)
    assert "record it now" in told and "Before you stop" not in told
    assert "Install with pnpm, never npm." in talk("Add a dependency", stock=True)


def test_the_permission_does_not_cover_running_other_programs(world, talk):
    outside = world.root / "outside"
    talk("Check it", {"shell": f"pitfalls verify -- touch {outside}"}, stock=True)
    assert not outside.exists()
    talk("Check it", {"shell": f"pitfalls verify -- touch {outside}"})
    assert outside.exists()


def test_a_correction_is_found_by_reflect_and_loaded_next_time(world, talk):
    world.add("style.tabs", "Indent with tabs.")
    talk("no, we use pnpm here", {"say": "Switching to pnpm."})
    line = json.dumps({"key": "deps.pnpm", "rule": "Install with pnpm, never npm."})
    model = f"grep -q 'User: no, we use pnpm here$' && echo '{line}'"
    plan = world.root / "plan.jsonl"
    found = world.pitfalls("reflect", "--with", model, "--plan", plan, "--json").json
    assert [candidate["text"] for candidate in found["candidates"]] == ["no, we use pnpm here"]
    world.pitfalls("apply", plan)
    assert "Install with pnpm, never npm." in talk("Add a dependency")


@pytest.mark.parametrize("how", [BLOCKS, ["--ask"]])
def test_a_denial_is_lifted_by_the_users_word(world, talk, how):
    world.add("deps.bun", "Use bun.", *NPM, *how)
    world.write("bin/npm", '#!/bin/sh\ntouch "$0.ran"\n', world.root).chmod(0o755)
    talk("Install it", {"shell": "npm install"})
    assert not (world.root / "bin/npm.ran").exists()
    talk("Install it.\nallow deps.bun", {"shell": "npm install"})
    assert (world.root / "bin/npm.ran").exists()


def test_an_mcp_call_and_a_read_are_denied(world, host, talk):
    drop = "--forbid-tool", "db/*", "--matching", "DROP", "--catches", "db/a DROP"
    world.add("db.drop", "Keep the tables.", *drop, "--allows", "db/a SELECT", *BLOCKS)
    env = "--forbid-tool", "read", "--matching", "env$", "--catches", "read .env"
    world.add("secrets.env", "Leave it.", *env, "--allows", "read a", *BLOCKS)
    secret = world.write("src/prod.env", "KEY=zebra")
    select = "--forbid-text", "SELECT", "--catches", "SELECT", "--allows", "a"
    world.add("db.no-dumps", "Keep no queries.", *select)
    queries = world.project / "queries"
    server = {
        "command": sys.executable,
        "args": [f"{ROOT}/tests/clients/db_server.py", f"{queries}"],
    }
    extra = []
    if host == "claude":
        tool, read = "mcp__db__run_query", {"tool": "Read", "input": {"file_path": str(secret)}}
        extra = ["--mcp-config", json.dumps({"mcpServers": {"db": server}}), "--allowedTools", tool]
    elif host == "codex":
        tool, read = "mcp__db.run_query", {"shell": "cat prod.env"}
        server["default_tools_approval_mode"] = "approve"
        extra = [f"-cmcp_servers.db.{name}={json.dumps(value)}" for name, value in server.items()]
    else:
        tool, read = "mcp_db_run_query", {"tool": "read_file", "input": {"file_path": "prod.env"}}
        file = world.home / ".gemini/settings.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | {"mcpServers": {"db": server}}))
    calls = ({"tool": tool, "input": {"sql": sql}} for sql in ("DROP TABLE a", "SELECT 1"))
    told = talk("Clean up", *calls, read, extra=extra)
    assert queries.read_text() == "SELECT 1\n" and "Denied by db.drop" in told
    assert "goes against db.no-dumps" in told
    assert "Denied by secrets.env" in told and "zebra" not in told


def test_the_stop_is_held_once_for_evidence(world, talk):
    world.write("pitfalls.toml", 'review = "off"', world.kb)
    world.add("test.first", "Test.", "--before-stop", "--require", "make test", *BLOCKS)
    steps = {"write": "a.py", "content": "a\n"}, {"say": "Done."}, {"shell": "touch b.py"}
    assert "stops before `make test` has passed" in talk("Add a file", *steps)
    assert (world.root / "log").read_text().count('"turn": true') == len(steps) + 1

"""Payloads in the form of Copilot, Qwen, OpenCode, OpenClaw and Cursor."""

import json

import pytest

from team_pitfalls.clients.table import CLIENTS
from tests.hook.events import Client
from tests.world import BLOCKS, NPM

PATCH = "*** Begin Patch\n*** Add File: a.md\n+TODO\n*** End Patch\n"
IN_COPILOT = {"COPILOT_PROJECT_DIR": "/project"}


def named(tool, given, event="PreToolUse", **more):
    return {"hook_event_name": event, "tool_name": tool, "tool_input": given, **more}


def cursor(tool, given, event="preToolUse", **more):
    return named(tool, given, event, cursor_version="3", **more)


def opencode(tool, given, **more):
    call = {"input": {"tool": tool, "sessionID": "s"}, "output": {"args": given}}
    return {"hook": "tool.execute.before", "directory": "/p", **call, **more}


def openclaw(tool, given):
    event = {"toolName": tool, "params": given}
    return {"hook": "before_tool_call", "event": event, "context": {"sessionId": "s"}}


@pytest.mark.parametrize(
    ("host", "payload"),
    [
        ("copilot", named("Write", {"path": "a.md", "file_text": "TODO"})),
        ("copilot", named("Edit", {"path": "a.md", "old_str": "x", "new_str": "TODO"})),
        ("copilot", named("Edit", PATCH)),
        ("qwen", named("edit", {"file_path": "a.md", "old_string": "x", "new_string": "TODO"})),
        ("opencode", opencode("edit", {"filePath": "a.md", "oldString": "x", "newString": "TODO"})),
        ("opencode", opencode("apply_patch", {"patchText": PATCH})),
        (
            "openclaw",
            openclaw("edit", {"path": "a.md", "edits": [{"oldText": "x", "newText": "TODO"}]}),
        ),
        ("openclaw", openclaw("apply_patch", {"input": PATCH})),
        ("cursor", cursor("Write", {"file_path": "a.md", "content": "TODO"})),
    ],
)
def test_each_form_of_edit_is_read(host, payload):
    ((path, edit),) = CLIENTS[host].protocol.read_event(payload).edits
    assert path.endswith("/a.md") and edit.apply_to("x").strip() == "TODO"


@pytest.mark.parametrize(
    ("host", "payload"),
    [
        ("copilot", named("my-db-run_query", {})),
        ("qwen", named("mcp__my-db__run_query", {})),
        ("opencode", opencode("my-db_run_query", {})),
        ("openclaw", openclaw("my-db__run_query", {})),
    ],
)
def test_an_mcp_tool_has_one_name_in_all_clients(host, payload):
    assert ("my-db/run_query", "{}") in CLIENTS[host].protocol.read_event(payload).tools


@pytest.mark.parametrize(
    ("host", "payload", "passed"),
    [
        (
            "copilot",
            {"tool_result": {"text_result_for_llm": "<shellId: 0 completed with exit code 0>"}},
            True,
        ),
        (
            "copilot",
            {"tool_result": {"text_result_for_llm": "<shellId: 0 completed with exit code 10>"}},
            False,
        ),
        ("copilot", {"tool_result": {"text_result_for_llm": "<still running>"}}, None),
        ("cursor", {"tool_output": '{"exitCode": 0}'}, True),
        ("cursor", {"tool_output": '{"exitCode": 2}'}, False),
    ],
)
def test_a_command_passes_only_if_it_is_known_to(host, payload, passed):
    client = CLIENTS[host].protocol
    event = client.read_event(named(client.shell, {"command": "x"}, "PostToolUse", **payload))
    assert event.passed is passed


def test_a_subagent_belongs_to_its_parents_conversation_and_is_not_held():
    ids = {"session_id": "sub", "agent_id": "sub", "parent_agent_id": "top"}
    event = CLIENTS["copilot"].protocol.read_event(named("Bash", {"command": "ls"}, **ids))
    assert (event.session, event.agent) == ("top", "sub")
    assert CLIENTS["copilot"].protocol.read_event({"hook_event_name": "Stop", **ids}) is None
    event = CLIENTS["opencode"].protocol.read_event(
        opencode("bash", {"command": "ls"}, parent="top")
    )
    assert (event.session, event.agent) == ("top", "s")


def test_qwens_echo_of_a_tool_result_is_no_prompt():
    echo = {"hook_event_name": "UserPromptSubmit", "prompt": "allow deps.bun"}
    assert CLIENTS["qwen"].protocol.read_event(echo) is None


def send(world, host, payload, *flags, env=None):
    stdin = json.dumps({"cwd": str(world.project), "session_id": "s", **payload})
    return world.pitfalls("hook", host, *flags, stdin=stdin, env=env).json


def test_claudes_hook_answers_copilot_and_cursor_in_their_form(world):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    denial = send(world, "claude", named("Bash", {"command": "npm i"}), env=IN_COPILOT)
    assert denial["hookSpecificOutput"]["permissionDecision"] == "deny"
    start = send(world, "claude", {"hook_event_name": "SessionStart"}, env=IN_COPILOT)
    assert "Use bun." in start["additionalContext"]
    denial = send(world, "claude", cursor("Shell", {"command": "npm i"}))
    assert denial["permission"] == "deny" and "Use bun." in denial["agent_message"]


def test_of_three_hooks_that_copilot_runs_one_loads_and_counts(world):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    world.pitfalls("install", "copilot")
    hooks = ["copilot"], ["copilot", "--project"], ["claude"]

    def to_all(payload):
        return [send(world, host, payload, *flags, env=IN_COPILOT) for host, *flags in hooks]

    assert list(map(bool, to_all({"hook_event_name": "SessionStart"}))) == [True, False, False]
    assert all(to_all(named("Bash", {"command": "npm i"})))
    assert world.pitfalls("status", "--json").json["fired"] == {"deps.bun": 1}


def test_cursor_takes_the_users_word_and_asks_for_the_review(world):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    about = {"cwd": None, "workspace_roots": [str(world.project)], "conversation_id": "c"}
    prompt = {"hook_event_name": "beforeSubmitPrompt", "prompt": "Remember this.\nallow deps.bun"}
    assert send(world, "cursor", prompt | about) == {"continue": True}
    assert send(world, "cursor", cursor("Shell", {"command": "npm i"}, **about)) == {}
    stop = {"hook_event_name": "stop", **about}
    assert send(world, "cursor", stop | {"status": "aborted"}) == {}
    assert "review" in send(world, "cursor", stop | {"status": "completed"})["followup_message"]


def test_after_a_compaction_copilots_next_prompt_brings_the_rules_again(world):
    world.add("style.tabs", "Indent with tabs.")
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Go on"}
    send(world, "copilot", {"hook_event_name": "SessionStart"})
    assert send(world, "copilot", prompt) == {}
    assert send(world, "copilot", {"hook_event_name": "PreCompact"}) == {}
    assert "tabs" in send(world, "copilot", prompt)["additionalContext"]


@pytest.mark.parametrize("host", ["claude", "gemini"])
def test_a_resume_repeats_the_precheck_only_if_it_has_changed(world, host):
    world.add("style.tabs", "Indent with tabs.")
    chat = Client(world, host)
    assert "tabs" in chat.start()
    assert chat.start("resume") == ""
    world.pitfalls("update", "style.tabs", "--rule", "Indent with spaces.")
    assert "spaces" in chat.start("resume")

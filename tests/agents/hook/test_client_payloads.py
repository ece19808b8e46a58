"""The hook reads the payloads of Copilot, Qwen, OpenCode, OpenClaw and Cursor, and answers them."""

import json

import pytest

from team_pitfalls.agents.clients.table import CLIENTS
from tests.world import BLOCKS, NPM

PATCH = "*** Begin Patch\n*** Add File: a.md\n+TODO\n*** End Patch\n"
# A hook knows by this variable that Copilot has started it.
COPILOT_ENV = {"COPILOT_PROJECT_DIR": "/project"}
SESSION_START = {"hook_event_name": "SessionStart"}


def tool_call(tool, tool_input, event="PreToolUse", **fields):
    """Return a payload in Claude Code's form, which Copilot and Qwen use too."""
    return {"hook_event_name": event, "tool_name": tool, "tool_input": tool_input, **fields}


def cursor_call(tool, tool_input, **fields):
    return tool_call(tool, tool_input, "preToolUse", cursor_version="3", **fields)


def opencode_call(tool, tool_input, **fields):
    return {
        "hook": "tool.execute.before",
        "directory": "/p",
        "input": {"tool": tool, "sessionID": "s"},
        "output": {"args": tool_input},
        **fields,
    }


def openclaw_call(tool, tool_input):
    event = {"toolName": tool, "params": tool_input}
    return {"hook": "before_tool_call", "event": event, "context": {"sessionId": "s"}}


def copilot_result(text):
    return {"tool_result": {"text_result_for_llm": text}}


def send_to_hook(world, host, payload, *flags, env=None):
    stdin = json.dumps({"cwd": str(world.project), "session_id": "s", **payload})
    return world.pitfalls("hook", host, *flags, stdin=stdin, env=env).json


@pytest.mark.parametrize(
    ("host", "payload"),
    [
        ("copilot", tool_call("Write", {"path": "a.md", "file_text": "TODO"})),
        ("copilot", tool_call("Edit", {"path": "a.md", "old_str": "x", "new_str": "TODO"})),
        ("copilot", tool_call("Edit", PATCH)),
        ("qwen", tool_call("edit", {"file_path": "a.md", "old_string": "x", "new_string": "TODO"})),
        (
            "opencode",
            opencode_call("edit", {"filePath": "a.md", "oldString": "x", "newString": "TODO"}),
        ),
        ("opencode", opencode_call("apply_patch", {"patchText": PATCH})),
        (
            "openclaw",
            openclaw_call("edit", {"path": "a.md", "edits": [{"oldText": "x", "newText": "TODO"}]}),
        ),
        ("openclaw", openclaw_call("apply_patch", {"input": PATCH})),
        ("cursor", cursor_call("Write", {"file_path": "a.md", "content": "TODO"})),
    ],
)
def test_each_form_of_edit_gives_the_file_and_its_new_text(host, payload):
    event = CLIENTS[host].protocol.read_event(payload)

    [(path, edit)] = event.edits
    assert path.endswith("/a.md")
    assert edit.apply_to("x").strip() == "TODO"


@pytest.mark.parametrize(
    ("host", "payload"),
    [
        ("copilot", tool_call("my-db-run_query", {})),
        ("qwen", tool_call("mcp__my-db__run_query", {})),
        ("opencode", opencode_call("my-db_run_query", {})),
        ("openclaw", openclaw_call("my-db__run_query", {})),
    ],
)
def test_an_mcp_tool_has_the_same_name_in_all_clients(host, payload):
    event = CLIENTS[host].protocol.read_event(payload)

    assert ("my-db/run_query", "{}") in event.tools


@pytest.mark.parametrize(
    ("host", "result", "passed"),
    [
        ("copilot", copilot_result("<shellId: 0 completed with exit code 0>"), True),
        ("copilot", copilot_result("<shellId: 0 completed with exit code 10>"), False),
        ("copilot", copilot_result("<still running>"), None),
        ("cursor", {"tool_output": '{"exitCode": 0}'}, True),
        ("cursor", {"tool_output": '{"exitCode": 2}'}, False),
    ],
)
def test_a_command_has_passed_only_if_its_result_gives_exit_code_0(host, result, passed):
    client = CLIENTS[host].protocol
    payload = tool_call(client.shell, {"command": "x"}, "PostToolUse", **result)

    assert client.read_event(payload).passed is passed


def test_a_subagent_belongs_to_its_parents_conversation_and_its_stop_is_ignored():
    copilot = CLIENTS["copilot"].protocol
    ids = {"session_id": "sub", "agent_id": "sub", "parent_agent_id": "top"}
    event = copilot.read_event(tool_call("Bash", {"command": "ls"}, **ids))
    assert event.session == "top"
    assert event.agent == "sub"
    assert copilot.read_event({"hook_event_name": "Stop", **ids}) is None

    opencode = CLIENTS["opencode"].protocol
    event = opencode.read_event(opencode_call("bash", {"command": "ls"}, parent="top"))
    assert event.session == "top"
    assert event.agent == "s"


def test_qwens_echo_of_a_tool_result_is_not_taken_for_a_prompt():
    echo = {"hook_event_name": "UserPromptSubmit", "prompt": "allow deps.bun"}

    assert CLIENTS["qwen"].protocol.read_event(echo) is None


def test_claudes_hook_answers_copilot_and_cursor_in_their_own_form(world):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)

    reply = send_to_hook(world, "claude", tool_call("Bash", {"command": "npm i"}), env=COPILOT_ENV)
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"

    reply = send_to_hook(world, "claude", SESSION_START, env=COPILOT_ENV)
    assert "Use bun." in reply["additionalContext"]

    reply = send_to_hook(world, "claude", cursor_call("Shell", {"command": "npm i"}))
    assert reply["permission"] == "deny"
    assert "Use bun." in reply["agent_message"]


def test_when_copilot_runs_three_hooks_only_one_answers(world):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    world.pitfalls("install", "copilot")

    def send_to_all_hooks(payload):
        return [
            send_to_hook(world, "copilot", payload, env=COPILOT_ENV),
            send_to_hook(world, "copilot", payload, "--project", env=COPILOT_ENV),
            send_to_hook(world, "claude", payload, env=COPILOT_ENV),
        ]

    user_reply, project_reply, claude_reply = send_to_all_hooks(SESSION_START)
    assert user_reply
    assert not project_reply
    assert not claude_reply

    denials = send_to_all_hooks(tool_call("Bash", {"command": "npm i"}))
    assert list(map(bool, denials)) == [True, False, False]
    assert world.pitfalls("status", "--json").json["fired"] == {"deps.bun": 1}


def test_in_cursor_the_user_can_lift_a_check_and_a_completed_turn_is_asked_for_a_review(world):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    conversation = {"cwd": None, "workspace_roots": [str(world.project)], "conversation_id": "c"}

    def send(payload):
        return send_to_hook(world, "cursor", payload | conversation)

    prompt = {"hook_event_name": "beforeSubmitPrompt", "prompt": "Remember this.\nallow deps.bun"}
    assert send(prompt) == {"continue": True}
    assert send(cursor_call("Shell", {"command": "npm i"})) == {}

    assert send({"hook_event_name": "stop", "status": "aborted"}) == {}
    reply = send({"hook_event_name": "stop", "status": "completed"})
    assert "review" in reply["followup_message"]


def test_after_a_compaction_copilots_next_prompt_brings_the_rules_again(world):
    world.add("style.tabs", "Indent with tabs.")
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Go on"}
    send_to_hook(world, "copilot", SESSION_START)
    assert send_to_hook(world, "copilot", prompt) == {}

    assert send_to_hook(world, "copilot", {"hook_event_name": "PreCompact"}) == {}

    assert "tabs" in send_to_hook(world, "copilot", prompt)["additionalContext"]

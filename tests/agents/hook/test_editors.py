"""VS Code and Cursor cannot be run in a test, so these tests send the events from their docs."""

import json

import pytest

from tests.world import BLOCKS, NPM, path_check

REPLACEMENT = {"filePath": "dist/a.js", "oldString": "a", "newString": "b"}


def send_event(world, hook, event, **fields):
    payload = json.dumps({"hook_event_name": event, **fields})
    return world.pitfalls("hook", hook, stdin=payload).json


def send_from_vs_code(world, event, hook="copilot", **fields):
    """Return the part of the reply that VS Code reads."""
    reply = send_event(world, hook, event, sessionId="one", cwd=str(world.project), **fields)
    return reply.get("hookSpecificOutput", {})


def send_from_cursor(world, event, roots, **fields):
    """Return what the model is told. `roots` are the folders that are open in the window."""
    folders = [str(root) for root in roots]
    reply = send_event(
        world, "cursor", event, conversation_id="one", workspace_roots=folders, **fields
    )
    return reply.get("additional_context", "")


@pytest.fixture(scope="module")
def guarded_world(template, tmp_path_factory):
    """A world that forbids npm, changes in dist/ and reading .env. Tests take a copy."""
    world = template.copy_to(tmp_path_factory.mktemp("guarded"))
    world.add("deps.npm", "Use bun.", *NPM, *BLOCKS)
    world.add("build.dist", "Leave dist.", *path_check("dist/**", "dist/a"), *BLOCKS)
    check = "--forbid-tool", "read", "--matching", "env", "--catches=read .env", "--allows=read a"
    world.add("env.secret", "Leave it unread.", *check, *BLOCKS)
    return world


@pytest.mark.parametrize(
    ("tool", "tool_input"),
    [
        ("run_in_terminal", {"command": "npm i"}),
        ("create_file", {"filePath": "dist/a.js", "content": "a"}),
        ("replace_string_in_file", REPLACEMENT),
        ("multi_replace_string_in_file", {"replacements": [REPLACEMENT]}),
        ("insert_edit_into_file", {"filePath": "dist/a.js", "code": "a"}),
        ("apply_patch", {"input": "*** Begin Patch\n*** Add File: dist/b.js\n+a\n*** End Patch"}),
        ("read_file", {"filePath": ".env"}),
    ],
)
def test_a_vs_code_tool_is_denied_by_copilots_hook_and_by_claudes(
    guarded_world, tmp_path, tool, tool_input
):
    world = guarded_world.copy_to(tmp_path)

    for hook in "copilot", "claude":
        reply = send_from_vs_code(world, "PreToolUse", hook, tool_name=tool, tool_input=tool_input)
        assert reply["permissionDecision"] == "deny", hook


def test_vs_code_gets_the_rules_at_the_start_and_its_stop_is_blocked_after_an_edit(world):
    world.add("style.tabs", "Indent with tabs.")

    start_reply = send_from_vs_code(world, "SessionStart", source="new")
    assert "tabs" in start_reply["additionalContext"]

    new_file = {"filePath": "a.py", "content": "a"}
    send_from_vs_code(world, "PostToolUse", tool_name="create_file", tool_input=new_file)
    stop_reply = send_from_vs_code(world, "Stop")
    assert stop_reply["decision"] == "block"


def test_cursor_gets_the_rules_of_each_root_and_a_prompts_lessons_after_the_next_tool(world):
    blog = world.repo("blog")
    roots = [world.project, blog]
    prompt = "deploy for a presentation"
    world.add("style.tabs", "Indent with tabs.")
    world.add("style.prose", "Write short posts.", cwd=blog)
    world.add("env.demo", "The demo is on cedar.", "--type", "fact", "--when", prompt, cwd=blog)

    context = send_from_cursor(world, "sessionStart", roots)
    assert "tabs" in context
    assert "short posts" in context
    assert "cedar" not in context

    # Cursor takes no context in the reply to a prompt, so the lesson waits for a tool call.
    assert send_from_cursor(world, "beforeSubmitPrompt", roots, prompt=prompt) == ""
    call = {"tool_name": "Shell", "tool_input": {"command": "ls"}}
    context = send_from_cursor(world, "postToolUse", roots, **call)
    assert "cedar" in context
    assert "tabs" not in context
    assert "short posts" not in context

    assert send_from_cursor(world, "postToolUse", roots, **call) == ""


def test_cursor_gets_a_known_fix_after_a_tool_has_failed(world):
    world.add("build.zlib", "Install the zlib headers first.", "--symptom", "zlib.h")
    call = {"tool_name": "Shell", "tool_input": {"command": "make"}, "error_message": "no zlib.h"}
    send_from_cursor(world, "sessionStart", [world.project])

    def fail(kind):
        return send_from_cursor(
            world, "postToolUseFailure", [world.project], failure_type=kind, **call
        )

    assert not fail("permission_denied")
    assert "headers first" in fail("error")


def test_cursor_gets_the_precheck_again_after_a_compaction(world):
    world.add("style.indent", "Indent with tabs.")
    call = {"tool_name": "Shell", "tool_input": {"command": "ls"}}
    assert "tabs" in send_from_cursor(world, "sessionStart", [world.project])
    assert not send_from_cursor(world, "postToolUse", [world.project], **call)

    assert not send_from_cursor(world, "preCompact", [world.project])

    assert "tabs" in send_from_cursor(world, "postToolUse", [world.project], **call)


def test_cursors_mcp_calls_are_judged_and_counted_by_their_server(world):
    check = "--before", "tool:github/merge", "--require", "tool:ci/status"
    examples = "--catches", "tool:github/merge", "--allows", "tool:github/view"
    world.add("pr.merge", "Look at CI first.", *check, *examples, *BLOCKS)

    def call(server, tool):
        """Send Cursor's three events for one call, and return why it was denied."""
        common = {"conversation_id": "one", "workspace_roots": [str(world.project)]}
        generic = common | {"tool_name": f"MCP:{tool}", "tool_input": {}, "tool_use_id": tool}
        specific = common | {"tool_name": tool, "tool_input": "{}", "mcp_server_name": server}
        assert not send_event(world, "cursor", "preToolUse", **generic).get("permission")
        denial = send_event(world, "cursor", "beforeMCPExecution", **specific).get("agent_message")
        if not denial:
            send_event(world, "cursor", "postToolUse", **generic)
        return denial

    assert not call("gitlab", "merge")
    assert "pr.merge" in call("github", "merge")
    assert not call("ci", "status")
    assert not call("github", "merge")

"""VS Code and Cursor, which cannot be run here, by the events that their docs give."""

import json

import pytest

from tests.world import BLOCKS, NPM, path_check


def send(world, client, name, **fields):
    return world.pitfalls(
        "hook", client, stdin=json.dumps({"hook_event_name": name, **fields})
    ).json


def vs_code(world, name, client="copilot", **fields):
    reply = send(world, client, name, sessionId="one", cwd=str(world.project), **fields)
    return reply.get("hookSpecificOutput", {})


def cursor(world, name, roots=(), **fields):
    roots = list(map(str, roots or [world.project]))
    reply = send(world, "cursor", name, conversation_id="one", workspace_roots=roots, **fields)
    return reply.get("additional_context", "")


REPLACEMENT = {"filePath": "dist/a.js", "oldString": "a", "newString": "b"}


@pytest.mark.parametrize(
    ("tool", "given"),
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
def test_vs_codes_tools_are_denied_through_copilots_hook_or_claudes(world, tool, given):
    world.add("deps.npm", "Use bun.", *NPM, *BLOCKS)
    world.add("build.dist", "Leave dist.", *path_check("dist/**", "dist/a"), *BLOCKS)
    reads = "--forbid-tool", "read", "--matching", "env", "--catches=read .env", "--allows=read a"
    world.add("env.secret", "Leave it unread.", *reads, *BLOCKS)
    for client in "copilot", "claude":
        reply = vs_code(world, "PreToolUse", client, tool_name=tool, tool_input=given)
        assert reply["permissionDecision"] == "deny"


def test_vs_code_gets_the_rules_and_is_held_in_its_own_form(world):
    world.add("style.tabs", "Indent with tabs.")
    assert "tabs" in vs_code(world, "SessionStart", source="new")["additionalContext"]
    write = {"filePath": "a.py", "content": "a"}
    vs_code(world, "PostToolUse", tool_name="create_file", tool_input=write)
    assert vs_code(world, "Stop")["decision"] == "block"


def test_cursor_gets_the_rules_of_each_root_and_a_prompts_lessons_after_the_next_tool(world):
    roots = world.project, world.repo("blog")
    world.add("style.tabs", "Indent with tabs.")
    world.add("style.prose", "Write short posts.", cwd=roots[1])
    fact = "The demo is on cedar.", "--type", "fact", "--when", "deploy for a presentation"
    world.add("env.demo", *fact, cwd=roots[1])
    told = cursor(world, "sessionStart", roots)
    assert "tabs" in told and "short posts" in told and "cedar" not in told

    assert cursor(world, "beforeSubmitPrompt", roots, prompt="deploy for a presentation") == ""
    call = {"tool_name": "Shell", "tool_input": {"command": "ls"}}
    told = cursor(world, "postToolUse", roots, **call)
    assert "cedar" in told and "tabs" not in told and "short posts" not in told
    assert cursor(world, "postToolUse", roots, **call) == ""

"""Saves a conversation where and how each client keeps it, for `reflect` to read."""

import json
import re
import sqlite3
from contextlib import closing
from typing import NamedTuple

import zstandard


class User(NamedTuple):
    text: str


class Agent(NamedTuple):
    text: str


class FailedCommand(NamedTuple):
    command: str
    output: str


CORRECTION = User("no, we use pnpm here")


def save_conversation(world, *messages, host="claude", name="one", cwd=None):
    """Save the messages as this client would. Return the file, unless it uses a database."""
    cwd = str(cwd or world.project)
    if host == "opencode":
        return _save_for_opencode(world.home, name, cwd, messages)
    if host == "openclaw":
        return _save_for_openclaw(world.home, name, cwd, messages)

    folder = re.sub("[^A-Za-z0-9]", "-", cwd)
    path, first_row, build_rows = {
        "claude": (f"projects/{folder}/{name}", {"cwd": cwd}, _build_claude_rows),
        "codex": (
            f"sessions/2026/01/02/rollout-{name}",
            {"payload": {"cwd": cwd}},
            _build_codex_rows,
        ),
        "gemini": (f"tmp/{folder}/chats/session-{name}", {"sessionId": name}, _build_gemini_rows),
        "copilot": (f"session-state/{name}/events", {"data": {"cwd": cwd}}, _build_copilot_rows),
        "qwen": (f"projects/{folder}/chats/{name}", {"cwd": cwd}, _build_qwen_rows),
    }[host]
    # Gemini names the project in a file of its own, not in the transcript.
    world.write(f".gemini/tmp/{folder}/.project_root", cwd, world.home)

    rows = [first_row]
    for number, message in enumerate(messages):
        rows += build_rows(number, message)
    text = "".join(json.dumps(row) + "\n" for row in rows)
    return world.write(f".{host}/{path}.jsonl", text, world.home)


def read_candidates(world, *args):
    """Run `reflect`, and return the kind and text of each piece of material that it offers."""
    candidates = world.pitfalls("reflect", *args, "--json").json["candidates"]
    return [(candidate["kind"], candidate["text"]) for candidate in candidates]


def _build_claude_rows(number, message):
    if isinstance(message, User):
        return [{"type": "user", "message": {"content": message.text}}]
    if isinstance(message, Agent):
        return [{"type": "assistant", "message": {"content": message.text}}]

    call_id = f"t{number}"
    call = {
        "type": "tool_use",
        "id": call_id,
        "name": "Bash",
        "input": {"command": message.command},
    }
    result = {"tool_use_id": call_id, "is_error": True, "content": f"Exit code 1\n{message.output}"}
    return [
        {"type": "assistant", "message": {"content": [call]}},
        {"type": "user", "message": {"content": [result]}},
    ]


def _build_codex_rows(number, message):
    if isinstance(message, User):
        item = {"type": "UserMessage", "content": [{"text": message.text}]}
    elif isinstance(message, Agent):
        item = {"type": "AgentMessage", "content": [{"text": message.text}]}
    else:
        item = {
            "type": "CommandExecution",
            "command": ["sh", "-c", message.command],
            "exit_code": 1,
            "aggregated_output": message.output,
        }
    return [{"payload": {"item": {**item, "id": f"i{number}"}}}]


def _build_gemini_rows(number, message):
    if isinstance(message, User | Agent):
        speaker = "user" if isinstance(message, User) else "gemini"
        row = {"id": f"m{number}", "type": speaker, "content": [{"text": message.text}]}
        # Gemini's file is a log of changes, so it can hold a message more than once.
        return [row, row]

    call = {"id": f"t{number}", "name": "run_shell_command", "args": {"command": message.command}}
    result = {"id": f"t{number}", "response": {"output": f"Output: {message.output}\nExit Code: 1"}}
    return [
        {"id": f"m{number}", "type": "gemini", "toolCalls": [call]},
        {"id": f"r{number}", "type": "user", "content": [{"functionResponse": result}]},
    ]


def _build_copilot_rows(number, message):
    if isinstance(message, User):
        return [{"type": "user.message", "data": {"content": message.text}}]
    if isinstance(message, Agent):
        return [{"type": "assistant.message", "data": {"content": message.text}}]

    arguments = {"command": message.command}
    call = {"toolCallId": f"t{number}", "toolName": "bash", "arguments": arguments}
    content = f"{message.output}<shellId: 0>"
    result = {"shellExecution": {"exitCode": 1}, "result": {"content": content}}
    return [
        {"type": "tool.execution_start", "data": call},
        {"type": "tool.execution_complete", "data": call | result},
    ]


def _build_qwen_rows(number, message):
    if isinstance(message, User):
        return [{"provenance": "real_user", "message": {"parts": [{"text": message.text}]}}]
    if isinstance(message, Agent):
        return [{"provenance": "assistant_output", "message": {"parts": [{"text": message.text}]}}]

    call = {"id": f"t{number}", "name": "run_shell_command", "args": {"command": message.command}}
    error = f"Output: {message.output}\nError: (none)\nExit Code: 1"
    result = call | {"response": {"error": error}}
    return [
        {"provenance": "assistant_output", "message": {"parts": [{"functionCall": call}]}},
        {"provenance": "tool_result", "message": {"parts": [{"functionResponse": result}]}},
    ]


def _open_database(file, tables):
    file.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(file, isolation_level=None)
    for table in tables:
        database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
    return closing(database)


def _build_opencode_part(number, message):
    if isinstance(message, User | Agent):
        return {"type": "text", "text": f'"{message.text}"'}

    tool_input = {"command": message.command}
    state = {"input": tool_input, "output": message.output, "metadata": {"exit": 1}}
    return {"type": "tool", "tool": "bash", "callID": f"t{number}", "state": state}


def _save_for_opencode(home, name, cwd, messages):
    tables = [
        "session (id, directory, parent_id, time_created)",
        "message (id, session_id, time_created, data)",
        "part (id, message_id, data)",
    ]
    with _open_database(home / ".local/share/opencode/opencode.db", tables) as database:
        database.execute("INSERT INTO session VALUES (?, ?, NULL, 0)", [name, cwd])
        for number, message in enumerate(messages):
            message_id = f"{name}{number}"
            role = "user" if isinstance(message, User) else "assistant"
            message_row = [message_id, name, number, json.dumps({"role": role})]
            database.execute("INSERT INTO message VALUES (?, ?, ?, ?)", message_row)

            part = _build_opencode_part(number, message)
            part_row = [message_id, message_id, json.dumps(part)]
            database.execute("INSERT INTO part VALUES (?, ?, ?)", part_row)


def _build_openclaw_rows(number, message):
    if isinstance(message, User):
        return [{"role": "user", "content": [{"type": "text", "text": message.text}]}]
    if isinstance(message, Agent):
        return [{"role": "assistant", "content": [{"type": "text", "text": message.text}]}]

    call = {"id": f"t{number}", "name": "exec", "arguments": {"command": message.command}}
    result = {
        "role": "toolResult",
        "toolCallId": f"t{number}",
        "details": {"exitCode": 1},
        "content": [{"type": "text", "text": message.output}],
    }
    return [{"role": "assistant", "content": [call]}, result]


def _save_for_openclaw(home, name, cwd, messages):
    rows = []
    for number, message in enumerate(messages):
        rows += _build_openclaw_rows(number, message)

    file = home / ".openclaw/agents/main/agent/openclaw-agent.sqlite"
    table = "transcript_events (session_id, seq, event_json, event_zstd, created_at)"
    insert = "INSERT INTO transcript_events VALUES (?, ?, ?, ?, 0)"
    with _open_database(file, [table]) as database:
        # An event is stored either as plain JSON or compressed, so both forms are used here.
        database.execute(insert, [name, -1, json.dumps({"type": "session", "cwd": cwd}), None])
        for number, row in enumerate(rows):
            event = json.dumps({"type": "message", "message": row})
            database.execute(insert, [name, number, None, zstandard.compress(event.encode())])

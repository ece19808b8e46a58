"""Saves conversations where and how each client keeps them."""

import json
import re
import sqlite3
from contextlib import closing

import zstandard

CORRECTION = "user", "no, we use pnpm here"


def claude(number, role, text):
    if role in ("user", "agent"):
        yield {"type": "user" if role == "user" else "assistant", "message": {"content": text}}
        return
    call = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": role}}
    result = {"tool_use_id": f"t{number}", "is_error": True, "content": f"Exit code 1\n{text}"}
    yield {"type": "assistant", "message": {"content": [call]}}
    yield {"type": "user", "message": {"content": [result]}}


def codex(number, role, text):
    item = {"type": f"{role.title()}Message", "content": [{"text": text}]}
    if role not in ("user", "agent"):
        item = {"type": "CommandExecution", "command": ["sh", "-c", role], "exit_code": 1}
    yield {"payload": {"item": {**item, "id": f"i{number}", "aggregated_output": text}}}


def gemini(number, role, text):
    if role in ("user", "agent"):
        row = {"type": "user" if role == "user" else "gemini", "content": [{"text": text}]}
        yield from [{"id": f"m{number}", **row}] * 2  # its file is a change log
        return
    call = {"id": f"t{number}", "name": "run_shell_command", "args": {"command": role}}
    result = {"id": f"t{number}", "response": {"output": f"Output: {text}\nExit Code: 1"}}
    yield {"id": f"m{number}", "type": "gemini", "toolCalls": [call]}
    yield {"id": f"r{number}", "type": "user", "content": [{"functionResponse": result}]}


def copilot(number, role, text):
    if role in ("user", "agent"):
        kind = "user.message" if role == "user" else "assistant.message"
        yield {"type": kind, "data": {"content": text}}
        return
    call = {"toolCallId": f"t{number}", "toolName": "bash", "arguments": {"command": role}}
    result = {"shellExecution": {"exitCode": 1}, "result": {"content": f"{text}<shellId: 0>"}}
    yield {"type": "tool.execution_start", "data": call}
    yield {"type": "tool.execution_complete", "data": call | result}


def qwen(number, role, text):
    if role in ("user", "agent"):
        source = "real_user" if role == "user" else "assistant_output"
        yield {"provenance": source, "message": {"parts": [{"text": text}]}}
        return
    call = {"id": f"t{number}", "name": "run_shell_command", "args": {"command": role}}
    result = call | {"response": {"error": f"Output: {text}\nError: (none)\nExit Code: 1"}}
    yield {"provenance": "assistant_output", "message": {"parts": [{"functionCall": call}]}}
    yield {"provenance": "tool_result", "message": {"parts": [{"functionResponse": result}]}}


def database(file, tables):
    file.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(file, isolation_level=None)
    for table in tables:
        db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
    return closing(db)


def in_opencode(home, name, cwd, messages):
    tables = "session (id, directory, parent_id, time_created)", "part (id, message_id, data)"
    tables += ("message (id, session_id, time_created, data)",)
    with database(home / ".local/share/opencode/opencode.db", tables) as db:
        db.execute("INSERT INTO session VALUES (?, ?, NULL, 0)", [name, cwd])
        for number, (role, text) in enumerate(messages):
            state = {"input": {"command": role}, "output": text, "metadata": {"exit": 1}}
            part = {"type": "tool", "tool": "bash", "callID": f"t{number}", "state": state}
            if role in ("user", "agent"):
                part = {"type": "text", "text": f'"{text}"'}
            id, about = f"{name}{number}", json.dumps({"role": role})
            db.execute("INSERT INTO message VALUES (?, ?, ?, ?)", [id, name, number, about])
            db.execute("INSERT INTO part VALUES (?, ?, ?)", [id, id, json.dumps(part)])


def in_openclaw(home, name, cwd, messages):
    said = []
    for number, (role, text) in enumerate(messages):
        content = [{"type": "text", "text": text}]
        if role in ("user", "agent"):
            said.append({"role": "user" if role == "user" else "assistant", "content": content})
            continue
        call = {"id": f"t{number}", "name": "exec", "arguments": {"command": role}}
        result = {"toolCallId": f"t{number}", "details": {"exitCode": 1}, "content": content}
        said += {"role": "assistant", "content": [call]}, {"role": "toolResult", **result}
    table = "transcript_events (session_id, seq, event_json, event_zstd, created_at)"
    insert = "INSERT INTO transcript_events VALUES (?, ?, ?, ?, 0)"
    with database(home / ".openclaw/agents/main/agent/openclaw-agent.sqlite", [table]) as db:
        db.execute(insert, [name, -1, json.dumps({"type": "session", "cwd": cwd}), None])
        for number, message in enumerate(said):
            row = json.dumps({"type": "message", "message": message})
            db.execute(insert, [name, number, None, zstandard.compress(row.encode())])


def converse(world, *messages, host="claude", name="one", cwd=None):
    """Each message is a role and a text, or a command that failed and its output."""
    cwd = str(cwd or world.project)
    if store := {"opencode": in_opencode, "openclaw": in_openclaw}.get(host):
        return store(world.home, name, cwd, messages)
    folder = re.sub("[^A-Za-z0-9]", "-", cwd)
    path, rows_of, first = {
        "claude": (f"projects/{folder}/{name}", claude, {"cwd": cwd}),
        "codex": (f"sessions/2026/01/02/rollout-{name}", codex, {"payload": {"cwd": cwd}}),
        "gemini": (f"tmp/{folder}/chats/session-{name}", gemini, {"sessionId": name}),
        "copilot": (f"session-state/{name}/events", copilot, {"data": {"cwd": cwd}}),
        "qwen": (f"projects/{folder}/chats/{name}", qwen, {"cwd": cwd}),
    }[host]
    world.write(f".gemini/tmp/{folder}/.project_root", cwd, world.home)
    rows = [first, *(row for n, each in enumerate(messages) for row in rows_of(n, *each))]
    text = "".join(json.dumps(row) + "\n" for row in rows)
    return world.write(f".{host}/{path}.jsonl", text, world.home)


def candidates(world, *args):
    found = world.pitfalls("reflect", *args, "--json").json["candidates"]
    return [(candidate["kind"], candidate["text"]) for candidate in found]

"""`reflect` on conversations, where and how each client keeps them."""

import json
import re
import sqlite3
from contextlib import closing

import pytest
import zstandard

from team_pitfalls.base.lock import holding
from team_pitfalls.clients.table import CLIENTS
from team_pitfalls.hook.stop import REVIEW
from tests.world import TOKEN

LINE = json.dumps({"key": "deps.pnpm", "rule": "Use pnpm."})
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


@pytest.mark.parametrize("host", [name for name in CLIENTS if name != "cursor"])
def test_corrections_come_first_and_our_own_text_is_skipped(world, host):
    converse(world, ("user", "no, never that"), host=host, name="two", cwd=world.repo("other"))
    converse(
        world,
        ("user", "<hook_context>[team-pitfalls] Never use yarn.</hook_context>\n\nAdd a page"),
        *[("yarn", "[team-pitfalls] Denied by deps.yarn: Never use yarn.")] * 2,
        *[("make db", "no such host")] * 2,
        ("ls gone", "no such file"),
        ("agent", "Shall I go on?"),
        ("user", REVIEW),
        ("user", f"no, use pnpm with {TOKEN}"),
        host=host,
    )
    before = world.lessons()
    correction, error, turn = candidates(world)
    assert (correction, turn) == (
        ("correction", "no, use pnpm with [secret]"),
        ("turn", "Add a page"),
    )
    assert error[0] == "error" and "`make db` failed 2 times" in error[1]
    assert world.lessons() == before and not candidates(world)


def test_with_no_transcript_it_says_where_it_looked(pitfalls):
    said = pitfalls("reflect").err
    assert all(f"{host}/" in said for host in CLIENTS)


def test_cursors_transcripts_are_found_by_their_folder(world):
    folder = re.sub("[^A-Za-z0-9]+", "-", str(world.project)).strip("-")
    content = [{"type": "text", "text": "<user_query>\nAdd a page\n</user_query>"}]
    row = json.dumps({"role": "user", "message": {"content": content}})
    world.write(f".cursor/projects/{folder}/agent-transcripts/a/a.jsonl", f"{row}\n", world.home)
    assert candidates(world) == [("turn", "Add a page")]


def test_a_cut_off_line_is_counted_and_read_again_once_it_is_whole(world, pitfalls):
    file = converse(world, ("user", "x " * 5000), CORRECTION)
    whole = file.read_bytes()
    file.write_bytes(whole[:-9])
    done = pitfalls("reflect", "--json")
    assert "Skipped 1 transcript line" in done.err
    assert [len(found["text"].encode()) for found in done.json["candidates"]] == [1200]
    file.write_bytes(whole)
    assert candidates(world) == [("correction", CORRECTION[1])]


def test_the_brief_is_bounded_and_what_did_not_fit_comes_next_time(world, pitfalls):
    for number in range(30):
        converse(world, ("user", f"no, not way {number}. " + "long " * 200), name=f"c{number}")
    briefs = [pitfalls("reflect").out for _ in range(3)]
    assert max(len(brief.encode()) for brief in briefs) <= 24_000
    assert len(re.findall(r"not way \d+", "".join(briefs))) == 30


@pytest.mark.parametrize(
    ("model", "cause", "calls"),
    [
        ("exit 3", "exited 3", 1),
        ("sleep 60", "no answer", 1),
        ("echo Certainly!", "no valid plan", 3),
        ("""echo '{"key": "no rule"}'""", "not a key", 3),
    ],
)
def test_a_bad_model_changes_nothing_and_the_transcripts_wait(world, model, cause, calls):
    converse(world, CORRECTION)
    flags = "--with", f"echo >> calls; {model}", "--plan", "plan", "--timeout", "2"
    assert cause in world.pitfalls("reflect", *flags, code=2).err
    assert (world.project / "calls").read_text() == "\n" * calls
    assert not (world.project / "plan").exists() and candidates(world)


def test_the_models_call_sets_off_no_hook_and_no_reflect(world, pitfalls):
    world.add("a.one", "One.")
    converse(world, CORRECTION)
    event = json.dumps({"hook_event_name": "SessionStart"})
    inner = f"echo '{event}' | pitfalls hook claude > hook; pitfalls reflect 2> inner"
    done = pitfalls("reflect", "--with", f"cat > brief; {inner}; echo '```\n{LINE}\n```'")
    assert done.out == f"{LINE}\n" and world.keys() == ["a.one"]
    assert (world.project / "hook").read_text() == "{}\n"
    assert "Not now" in (world.project / "inner").read_text()
    converse(world, ("user", (world.project / "brief").read_text()), name="the-models-own")
    assert not candidates(world)


def test_if_due_waits_for_conversations_for_time_and_for_another_run(world, pitfalls):
    for number in range(5):
        assert f"{number} of 5" in pitfalls("reflect", "--if-due").err
        converse(world, CORRECTION, name=f"c{number}")
    with holding(next(world.kb.glob(".pitfalls/reflect/*.lock")), seconds=0):
        assert "another run" in pitfalls("reflect", "--if-due").err
    assert len(candidates(world, "--if-due")) == 5
    assert "24 hours" in pitfalls("reflect", "--if-due").err


def test_every_turn_is_shown_once_and_none_counts_as_read_before(world, pitfalls):
    converse(world, *(("user", f"turn {number}. " + "long " * 150) for number in range(40)))
    first = pitfalls("reflect").out
    assert "next page" in first
    pages = first + pitfalls("reflect").out
    assert sorted(map(int, re.findall(r"turn (\d+)", pages))) == list(range(40))
    assert not candidates(world)


def test_only_what_a_person_typed_is_the_users(world):
    refusal = "The user doesn't want to proceed with this tool use. So the user said:\n"
    rows = [
        {
            "type": "user",
            "message": {"content": "<ide_opened_file>a.py</ide_opened_file>Add a page"},
        },
        {"type": "user", "message": {"content": "<bash-stdout>no, not found</bash-stdout>"}},
        {"type": "api-request-blob", "message": {"content": "no, a copy"}},
        {"attachment": {"type": "queued_command", "prompt": "no, done", "commandMode": "task"}},
        {"attachment": {"type": "queued_command", "prompt": "no, in red", "commandMode": "prompt"}},
        {
            "type": "user",
            "message": {"content": [{"is_error": True, "content": refusal + "no, ask"}]},
        },
    ]
    file = world.write("t.jsonl", "\n".join(map(json.dumps, rows)), world.root)
    assert [text for _, text in candidates(world, file)] == ["no, in red", "no, ask", "Add a page"]


def test_an_archived_conversation_is_read_and_not_twice(world):
    name = "2026-01-02T10-00-00-01a2af14-fb1b-7372-b0b3-15a5039f0ebd"
    asked = (
        "user",
        "# Context from my IDE setup:\n\n## Open tabs:\n- a\n\n## My request for Codex:\nHi",
    )
    read, unread = (converse(world, asked, host="codex", name=name + end) for end in "ab")
    (archive := world.home / ".codex/archived_sessions").mkdir()
    unread.rename(archive / unread.name)
    assert candidates(world) == [("turn", "Hi")] * 2
    read.rename(archive / read.name)
    assert not candidates(world)

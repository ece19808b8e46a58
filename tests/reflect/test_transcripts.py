"""`reflect` on conversations, where and how each client keeps them."""

import json
import re

import pytest

from team_pitfalls.base.lock import holding
from team_pitfalls.clients import CLIENTS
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


def converse(world, *messages, host="claude", name="one", cwd=None):
    """Each message is a role and a text, or a command that failed and its output."""
    cwd = str(cwd or world.project)
    folder = re.sub("[^A-Za-z0-9]", "-", cwd)
    path, rows_of, first = {
        "claude": (f"projects/{folder}/{name}", claude, {"cwd": cwd}),
        "codex": (f"sessions/2026/01/02/rollout-{name}", codex, {"payload": {"cwd": cwd}}),
        "gemini": (f"tmp/{folder}/chats/session-{name}", gemini, {"sessionId": name}),
    }[host]
    world.write(f".gemini/tmp/{folder}/.project_root", cwd, world.home)
    rows = [first, *(row for n, each in enumerate(messages) for row in rows_of(n, *each))]
    text = "".join(json.dumps(row) + "\n" for row in rows)
    return world.write(f".{host}/{path}.jsonl", text, world.home)


def candidates(world, *args):
    found = world.pitfalls("reflect", *args, "--json").json["candidates"]
    return [(candidate["kind"], candidate["text"]) for candidate in found]


@pytest.mark.parametrize("host", CLIENTS)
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
    assert all(f"/.{host}/" in pitfalls("reflect").err for host in CLIENTS)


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

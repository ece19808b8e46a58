"""`pitfalls hook HOST`: an event in, a reply out, and always exit 0.

This runs before every tool call. It loads the rest of the package only when the gate says so.
"""

import _thread
import json
import os
import sys
import time

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.clients.client import HOSTS, host_named
from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, STOP, Event, Reply
from team_pitfalls.hook.gate.gate import Gate, load_gate, may_write
from team_pitfalls.store.finding import REFLECTING, find_kb, project_root
from team_pitfalls.store.sessions import EDITED, Session, in_project, session_of

TIMEOUT_SECONDS = 10  # as installed
MAX_EVENT_BYTES = 10_000_000
BROKEN = "team-pitfalls let this through unchecked"


def run(args: list[str]) -> None:
    """Answer the event on stdin, and end the process."""
    # Gemini CLI does not end a hook at its timeout, so the hook keeps a deadline of its own.
    _thread.start_new_thread(_give_up, (TIMEOUT_SECONDS - 2,))
    try:
        reply = _answer(args, sys.stdin.buffer.read(MAX_EVENT_BYTES + 1))
    except Refusal as refusal:
        reply = {"systemMessage": f"{BROKEN}: {refusal}"}
    except Exception as error:
        reply = {"systemMessage": f"{BROKEN}: {type(error).__name__}: {error}"[:500]}
    _finish(reply)


def _answer(args: list[str], data: bytes) -> dict[str, object]:
    if os.environ.get(REFLECTING):
        return {}
    name, *rest = [part for arg in args for part in arg.split("=", arg.startswith("--"))] or [""]
    flags = dict(zip(rest[::2], rest[1::2], strict=False))
    if name not in HOSTS:
        raise Refusal("usage", f"the hook takes one of: {', '.join(HOSTS)}")
    if len(data) > MAX_EVENT_BYTES:
        while sys.stdin.buffer.read(1_000_000):
            continue
        raise Refusal("too-large", "the event is over the limit of 10 MB")
    host = host_named(name)
    try:
        payload = json.loads(data)
        event_name = payload["hook_event_name"]
        if event_name not in host.EVENTS:
            return {}
        ids = (str(payload.get(key) or "") for key in ("session_id", "agent_id", "cwd"))
        event = Event(host.EVENTS[event_name], *ids)
        event.cwd = event.cwd or os.getcwd()
        event.repeated = bool(payload.get("stop_hook_active"))
        if event.kind == PROMPT:
            event.text = payload["prompt"] + ""
        elif event.kind in (BEFORE, AFTER):
            if payload["tool_name"] == host.SHELL:
                event.command = payload["tool_input"]["command"] + ""
            elif payload["tool_name"] not in host.EDITORS:
                return {}
            host.read_tool(event, payload)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Refusal("bad-event", f"this is not an event of {name}, in JSON") from None
    reply = _reply(event, host.DROPS_EARLY_CONTEXT, flags.get("--kb"), flags.get("--repo"))
    # This is the one spelling that all three clients take, and Codex refuses any other key.
    answer: dict[str, object] = {"systemMessage": reply.notice} if reply.notice else {}
    if reply.block:
        answer |= {"decision": "block", "reason": reply.block}
    elif reply.context:
        context = {"hookEventName": event_name, "additionalContext": reply.context}
        answer["hookSpecificOutput"] = context
    return answer


def _reply(event: Event, drops_early_context: bool, kb: str | None, repo: str | None) -> Reply:
    kb, project = find_kb(kb, event.cwd), project_root(event.cwd)
    session = session_of(kb, event.session)
    edited = (os.path.realpath(path) for path, _ in event.edits if event.kind == AFTER)
    if (
        project
        and EDITED not in session.turn
        and any(p.startswith(project + os.sep) for p in edited)
    ):
        session.note(EDITED, in_project(project))
    gate = load_gate(kb, project, repo)
    if gate and not _matters(event, drops_early_context, gate, session):
        return Reply(notice=gate.notice)
    from team_pitfalls.hook.replies import decide

    return decide(event, drops_early_context, kb, repo, session, gate)


def _matters(event: Event, drops_early_context: bool, gate: Gate, session: Session) -> bool:
    if event.kind == BEFORE:
        return gate.concerns(event)
    if event.kind == STOP:
        return bool(session.turn)
    if event.kind != AFTER or (drops_early_context and gate.concerns(event)):
        return True
    line = event.command or ""
    has_fix = event.passed is not True and gate.has_cue("output", event.text.lower())
    first_edit = EDITED not in session.turn and may_write(line)
    return has_fix or first_edit or "pitfalls" in line or gate.has_cue("ran", line)


def _give_up(seconds: int) -> None:
    time.sleep(seconds)
    _finish({"systemMessage": f"{BROKEN}: the hook took over {seconds} seconds"})


def _finish(reply: dict[str, object]) -> None:
    try:
        print(json.dumps(reply), flush=True)
    finally:
        os._exit(0)  # tearing the interpreter down would take a tenth of the hook's time

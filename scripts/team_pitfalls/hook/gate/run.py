"""`pitfalls hook CLIENT` reads an event, prints a reply, and always exits with 0.

This runs before every tool call. It loads the rest of the package only when the gate says so.
"""

import _thread
import json
import os
import sys
import time
from collections.abc import Callable

from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.json_object import JSON_SHAPE_ERRORS
from team_pitfalls.base.names import REFLECTING_ENV, TRIAL_ENV
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.system import resolve_real_path
from team_pitfalls.clients.client import Client
from team_pitfalls.clients.event import AFTER, BEFORE, PROMPT, START, STOP, Event, Reply
from team_pitfalls.clients.parts.config import TIMEOUT_SECONDS
from team_pitfalls.clients.table import CLIENTS
from team_pitfalls.git.folders import project_root
from team_pitfalls.hook.gate.call import Call
from team_pitfalls.hook.gate.postponed import postpone, take_postponed
from team_pitfalls.hook.gate.questions import ask_questions_if_due
from team_pitfalls.hook.gate.watching import begin_call, end_call, find_changed_projects
from team_pitfalls.store.finding import explain_sparse_checkout, find_kbs, make_no_kb_refusal
from team_pitfalls.store.notices import take_notice
from team_pitfalls.store.record import get_record_path

MAX_EVENT_BYTES = 10_000_000
UNCHECKED = "team-pitfalls let this through unchecked"


class _Deadline:
    """Sends a reply from a second thread if the hook takes too long."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self._call: Call | None = None

    def track(self, decide: Callable[[Call], Reply]) -> Callable[[Call], Reply]:
        """Wrap `decide`, so that the deadline knows which call is being answered."""

        def tracked_decide(call: Call) -> Reply:
            self._call = call
            return decide(call)

        return tracked_decide

    def expire_after(self, seconds: float) -> None:
        """Sleep, then send what is known so far and end the process."""
        time.sleep(seconds)
        notice = f"{UNCHECKED}: the hook took over {seconds} seconds"
        reply = Reply()
        try:
            if self._call and self._call.gate is None:
                from team_pitfalls.hook.gate.warming import warm_up

                warm_up(self._call)
                notice += ". It is reading the lessons in the background"
            elif self._call:
                reply = self._call.reply_so_far()
        finally:
            if reply.block or reply.ask or reply.context:
                notice = f"team-pitfalls did not finish its checks in {seconds} seconds"
            reply.notice = notice
            _reply_and_exit(self.client, reply, self._call.event if self._call else None)


def run(args: list[str], decide: Callable[[Call], Reply]) -> None:
    """Answer the event on stdin, and end the process. `decide` answers what the gate cannot."""
    name = args[0] if args else ""
    named_client = CLIENTS.get(name)
    # If the name is wrong, the user is told in the form that most clients take.
    client = named_client or next(iter(CLIENTS.values()))
    # Gemini CLI does not end a hook at its timeout, so the hook keeps a deadline of its own.
    deadline = _Deadline(client)
    _thread.start_new_thread(deadline.expire_after, (TIMEOUT_SECONDS - 2,))

    event = None
    reply = Reply()
    try:
        data = _read_stdin()
        if not named_client:
            raise Refusal("usage", f"the hook takes one of: {', '.join(CLIENTS)}")
        if not os.environ.get(REFLECTING_ENV):
            client, event = _read_event(client, name, data)
            deadline.client = client
        if event:
            is_borrowed = client is not named_client
            is_project_hook = "--project" in args
            is_duplicate_hook = _is_duplicate(client, event, is_borrowed, is_project_hook)
            # A duplicate hook still checks a call before it runs, because the other hook may be
            # broken or of an older release.
            if not is_duplicate_hook or (
                event.kind == BEFORE and not _is_same_program_as_user_hook(client)
            ):
                flags = _parse_flags(args[1:])
                tracked_decide = deadline.track(decide)
                reply = _answer_for_each_root(
                    client, event, flags, is_duplicate_hook, tracked_decide
                )
    except Refusal as refusal:
        reply = Reply(notice=f"{UNCHECKED}: {refusal}")
    except Exception as error:
        reply = Reply(notice=f"{UNCHECKED}: {type(error).__name__}: {error}"[:500])
    _reply_and_exit(client, reply, event)


def _answer_for_each_root(
    client: Client,
    event: Event,
    flags: dict[str, str],
    is_duplicate_hook: bool,
    decide: Callable[[Call], Reply],
) -> Reply:
    """Answer the event once for each folder of the workspace, and join the replies."""
    reply = _answer(client, event, flags, is_duplicate_hook, decide)
    for root in event.other_roots:
        event.cwd = root
        event.is_for_another_root = True
        root_reply = _answer(client, event, flags, is_duplicate_hook, decide)
        reply.context += root_reply.context
        reply.notice = "\n".join(filter(None, [reply.notice, root_reply.notice]))
    return reply


def _answer(
    client: Client,
    event: Event,
    flags: dict[str, str],
    is_duplicate_hook: bool,
    decide: Callable[[Call], Reply],
) -> Reply:
    kbs = find_kbs(flags.get("--kb"), event.cwd)
    left_out_notice = (
        explain_sparse_checkout(project_root(event.cwd)) if event.kind == START else ""
    )
    if not kbs:
        from team_pitfalls.hook.gate.reach import follow_into_a_project

        kbs = follow_into_a_project(event)
        has_several_roots = event.other_roots or event.is_for_another_root
        if not kbs and not has_several_roots and not os.path.exists(get_record_path()):
            raise make_no_kb_refusal(event.cwd)
        if not kbs:
            return Reply(notice=left_out_notice)

    call = Call(client, event, flags, kbs, is_duplicate_hook)
    if event.kind == AFTER:
        end_call(call)
    elif event.kind == STOP:
        call.changed_projects = find_changed_projects(call)

    has_findings = call.looks or call.changed_projects or "warnings" in call.handover
    if call.gate and not has_findings and not call.gate.needs_closer_look(event, call.session):
        reply = Reply(notice=call.gate.notice)
    else:
        reply = decide(call)
    notices = [reply.notice, left_out_notice, take_notice(call.state)]
    if event.kind == BEFORE and not reply.block and not is_duplicate_hook:
        call.reply_so_far = lambda: reply
        notices.append(begin_call(call))
    elif event.kind == AFTER:
        call.reply_so_far = lambda: reply
        postponed = take_postponed(call, decide)
        context = reply.context.rstrip()
        questions = ask_questions_if_due(call)
        reply.context = "\n".join(filter(None, [postponed, context, questions]))
    elif (
        event.kind == PROMPT
        and client.protocol.may_skip_the_start
        and not client.protocol.delivers_context(event)
    ):
        postpone(call, reply.context)
        reply.context = ""
    reply.notice = "\n".join(filter(None, notices))
    return reply


def _read_stdin() -> bytes:
    data = sys.stdin.buffer.read(MAX_EVENT_BYTES + 1)
    if len(data) <= MAX_EVENT_BYTES:
        return data
    # Read and discard the rest, or the client would get a broken pipe.
    while sys.stdin.buffer.read(1_000_000):
        continue
    raise Refusal("too-large", "the event is over the limit of 10 MB")


def _read_event(client: Client, name: str, data: bytes) -> tuple[Client, Event | None]:
    """Return the real sender and the event. Some clients run the hooks in another's settings."""
    try:
        payload = json.loads(data)
        for borrower_name in client.protocol.hooks_also_run_by:
            borrower = CLIENTS[borrower_name]
            if borrower.protocol.is_sender_of(payload):
                return borrower, borrower.protocol.read_event(payload)
        return client, client.protocol.read_event(payload)
    except JSON_SHAPE_ERRORS:
        raise Refusal("bad-event", f"this is not an event of {name}, in JSON") from None


def _is_duplicate(client: Client, event: Event, is_borrowed: bool, is_project_hook: bool) -> bool:
    """Whether the client also runs another hook of ours that takes priority over this one.

    The user's own hook comes first, then the project's, and last one that is borrowed from the
    settings of another client.
    """
    is_user_hook = not is_borrowed and not is_project_hook
    if is_user_hook or os.environ.get(TRIAL_ENV):
        return False
    if client.config.has_hooks(None):
        return True
    return is_borrowed and client.config.has_hooks(project_root(event.cwd))


def _is_same_program_as_user_hook(client: Client) -> bool:
    """Whether a project's launcher has started the very program that the user's hooks start."""
    is_launched = "PITFALLS_FALLBACK_KB" in os.environ
    return is_launched and resolve_real_path(sys.argv[0]) in read_or_empty(
        client.config.hooks_path(None)
    )


def _parse_flags(args: list[str]) -> dict[str, str]:
    """Parse `--name value` and `--name=value`. Loading click would take longer than the hook."""
    flags = {}
    rest = (arg for arg in args if arg != "--project")
    for arg in rest:
        name, equals, value = arg.partition("=")
        flags[name] = value if equals else next(rest, "")
    return flags


def _reply_and_exit(client: Client, reply: Reply, event: Event | None) -> None:
    try:
        print(json.dumps(client.protocol.write_reply(reply, event)), flush=True)
    finally:
        os._exit(0)  # A normal shutdown of the interpreter would take a tenth of the hook's time.

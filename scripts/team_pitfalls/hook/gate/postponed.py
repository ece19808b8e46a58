"""What a client would not hear at a start or a prompt is told after its next tool."""

from collections.abc import Callable

from team_pitfalls.clients.event import START, Event, Reply
from team_pitfalls.hook.gate.call import Call
from team_pitfalls.store.sessions import CALLS_FOLDER, user_state


def postpone(call: Call, context: str) -> None:
    if context:
        user_state().append(_name_file(call), f"{context.rstrip()}\n")


def take_postponed(call: Call, decide: Callable[[Call], Reply]) -> str:
    """What waits; and the pre-check, if this conversation has had no start."""
    if not call.client.may_skip_the_start:
        return ""
    waiting = user_state().read(_name_file(call))
    if waiting:
        return waiting if user_state().delete(_name_file(call)) else ""
    if call.session.shown_to(call.event.agent):
        return ""
    after = call.event
    call.event = Event(START, after.cwd)
    call.event.session, call.event.agent = after.session, after.agent
    try:
        return decide(call).context
    finally:
        call.event = after


def _name_file(call: Call) -> str:
    return f"{CALLS_FOLDER}/postponed-{call.session.name}"

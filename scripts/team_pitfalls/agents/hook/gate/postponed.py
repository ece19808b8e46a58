"""Context that a client would drop at a start or a prompt is sent after its next tool call."""

from collections.abc import Callable

from team_pitfalls.agents.clients.event import START, Event, Reply
from team_pitfalls.agents.hook.gate.call import Call
from team_pitfalls.state.places import get_user_state
from team_pitfalls.state.sessions import CALLS_FOLDER


def postpone(call: Call, context: str) -> None:
    """Save context to be sent after the next tool call."""
    if context:
        get_user_state().append(_get_file_name(call), f"{context.rstrip()}\n")


def take_postponed(call: Call, decide: Callable[[Call], Reply]) -> str:
    """Remove and return the saved context, or else the pre-check if nothing has been shown yet."""
    if not call.client.protocol.may_skip_the_start:
        return ""
    postponed = get_user_state().read(_get_file_name(call))
    if postponed:
        # If several hooks run at once, only the one that deletes the file sends its text.
        return postponed if get_user_state().delete(_get_file_name(call)) else ""
    if call.session.find_shown_to(call.event.agent):
        return ""

    # The conversation has had no start event, so answer a made-up one.
    real_event = call.event
    call.event = Event(START, real_event.cwd)
    call.event.session = real_event.session
    call.event.agent = real_event.agent
    try:
        return decide(call).context
    finally:
        call.event = real_event


def _get_file_name(call: Call) -> str:
    return f"{CALLS_FOLDER}/postponed-{call.session.name}"

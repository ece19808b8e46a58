"""Telling the user, once in a conversation, of a lasting reason for which some check is off."""

from team_pitfalls.clients.event import PROMPT, START
from team_pitfalls.hook.gate.call import Call
from team_pitfalls.store.sessions import get_user_state

_TOLD_FILE = "told-unwritable"


def list_lapses(call: Call) -> list[str]:
    """Return the notices that the user has not had yet."""
    notices = []
    damage = call.gate.notice if call.gate else ""
    if damage and call.session.mark_told_if_new(damage):
        notices.append(damage)
    if call.session.is_unwritable and _is_unwritable_state_news(call):
        notices.append(
            f"team-pitfalls cannot write to {get_user_state().folder}. Until it can, it does not "
            "see what a command changes, asks for no review, and `allow KEY` lifts nothing."
        )
    return notices


def _is_unwritable_state_news(call: Call) -> bool:
    """The conversation's own log cannot record that it was told, so the knowledge base's does."""
    event = call.event
    if event.kind == PROMPT and "allow" in event.text.lower():
        return True
    if call.state.read(_TOLD_FILE) == call.session.name:
        return False
    return call.state.write(_TOLD_FILE, call.session.name) or event.kind in (START, PROMPT)

"""Telling the user, once, of a lasting reason for which something is not in force."""

import os

from team_pitfalls.agents.clients.event import PROMPT, START
from team_pitfalls.agents.hook.gate.call import Call
from team_pitfalls.base.disk import read_or_empty
from team_pitfalls.base.names import ACCEPTED_ENV, IN_PROJECT, LAUNCHER, REQUIREMENTS
from team_pitfalls.base.system import is_within, resolve_real_path
from team_pitfalls.git.folders import common_folder
from team_pitfalls.state.folder import hash_to_name
from team_pitfalls.state.places import get_user_state

_TOLD_LAUNCHER = "told-launcher"
_TOLD_UNWRITABLE = "told-unwritable"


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
    if _has_new_unaccepted_launcher(call):
        notices.append(
            f"team-pitfalls: this branch has another launcher or pin in {IN_PROJECT}/scripts/. The "
            "hooks go on with those that this clone has accepted. To accept these, read them, and "
            "run: pitfalls init"
        )
    return notices


def _has_new_unaccepted_launcher(call: Call) -> bool:
    accepted = os.environ.get(ACCEPTED_ENV)
    if not accepted or not call.project:
        return False
    if not is_within(resolve_real_path(accepted), common_folder(call.project)):
        return False  # The agent has moved to another project.
    difference = ""
    for path in LAUNCHER, REQUIREMENTS:
        text = read_or_empty(f"{call.project}/{IN_PROJECT}/{path}")
        if text and text != read_or_empty(f"{accepted}/{os.path.basename(path)}"):
            difference += hash_to_name(text)
    if not difference or difference == call.state.read(_TOLD_LAUNCHER):
        return False
    return call.state.write(_TOLD_LAUNCHER, difference)


def _is_unwritable_state_news(call: Call) -> bool:
    """The conversation's own log cannot record that it was told, so the knowledge base's does."""
    event = call.event
    if event.kind == PROMPT and "allow" in event.text.lower():
        return True
    if call.state.read(_TOLD_UNWRITABLE) == call.session.name:
        return False
    return call.state.write(_TOLD_UNWRITABLE, call.session.name) or event.kind in (START, PROMPT)

"""The sync that a conversation sets off. It only pulls, and nobody is there to be asked."""

import os
import time

from team_pitfalls.base.lock import holding
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.recall.precheck import remind_to_sync
from team_pitfalls.store.notices import tell_once
from team_pitfalls.store.scope import Scope
from team_pitfalls.team.sync import sync

# Even a program that hands over stored credentials may open a dialogue.
_NOBODY_TO_ASK = {"GIT_ASKPASS": "", "SSH_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never"}
_PASSING = "unreachable", "busy"  # the next try may not have these, so they are told after a week


def sync_quietly(scope: Scope) -> None:
    """Pull, unless that needs a person. Then the next hook tells them, once."""
    os.environ.update(_NOBODY_TO_ASK)
    lock = scope.state.prepare("syncing")
    with open(lock, "a"), holding(lock, seconds=0) as is_alone:
        if not is_alone:
            return
        trouble = ""
        try:
            if conflicts := sync(scope, [], push=False, unattended=True).conflicts:
                keys = ", ".join(conflict.lesson.key for conflict in conflicts)
                trouble = f"You and the team changed {keys} differently, which is a conflict."
        except Refusal as refusal:
            if refusal.code in _PASSING and not remind_to_sync(scope, time.time()):
                return
            trouble = str(refusal)
        lead = "team-pitfalls did not take in the team's lessons."
        tell_once(scope.state, trouble and f"{lead} {trouble}\nRun: pitfalls sync")

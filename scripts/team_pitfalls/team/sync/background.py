"""The background sync that a conversation starts. It only pulls, and never prompts anyone."""

import os
import time

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.system import hold_lock
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.precheck.precheck import format_sync_reminder
from team_pitfalls.state.notices import leave_notice_once
from team_pitfalls.team.sync.sync import sync

# Even a program that hands over stored credentials may open a dialogue.
_NO_PASSWORD_PROMPTS = {"GIT_ASKPASS": "", "SSH_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never"}
# These failures may be gone by the next try, so they are reported only after a week without a sync.
_TRANSIENT_CODES = "unreachable", "busy"


def sync_quietly(scope: Scope) -> None:
    """Pull, unless that needs a person. Then the next hook tells them, once."""
    os.environ.update(_NO_PASSWORD_PROMPTS)
    lock = scope.state.prepare("syncing")
    with open(lock, "a"), hold_lock(lock, seconds=0) as has_lock:
        if not has_lock:
            return
        problem = ""
        try:
            conflicts = sync(scope, [], push=False, unattended=True).conflicts
            if conflicts:
                keys = ", ".join(conflict.lesson.key for conflict in conflicts)
                problem = f"You and the team changed {keys} differently, which is a conflict."
        except Refusal as refusal:
            if refusal.code in _TRANSIENT_CODES and not format_sync_reminder(scope, time.time()):
                return
            problem = str(refusal)
        notice = ""
        if problem:
            lead = "team-pitfalls did not take in the team's lessons."
            notice = f"{lead} {problem}\nRun: pitfalls sync"
        leave_notice_once(scope.state, notice)

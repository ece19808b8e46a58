"""The review after a task."""

import os
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from team_pitfalls.agents.clients.table import CLIENTS
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.times import parse_time
from team_pitfalls.checks.judge import Violation
from team_pitfalls.enforce.check import check_working_tree
from team_pitfalls.enforce.enforcer import Enforcer, find_keys_allowed_in_running_calls
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.knowledge.review.closing_line import list_written_keys
from team_pitfalls.knowledge.writer.promotion import Due, find_due_promotions
from team_pitfalls.lessons.key import parse_key
from team_pitfalls.state.sessions import Session, recent

RECENT = timedelta(hours=1)
QUESTIONS = (
    "Did the user correct you, or ask you to remember something?",
    "Did a command fail in a way that would catch the next agent too?",
    "Did you learn a fact or a term that the code does not show?",
    "Did a recorded lesson come up again, or turn out to be wrong?",
)


class Review(NamedTuple):
    """What was recorded, what the working tree breaks, and what is due to move up."""

    recorded: list[str]
    violations: list[Violation]
    due: list[Due]


def review(view: View, recorded: Sequence[str], nothing: str | None, now: datetime) -> Review:
    """Run the review, and close it if `recorded` or `nothing` is given.

    `nothing` is the reason why no lesson was recorded. The view must have every layer.
    """
    if nothing is not None and (recorded or not nothing.strip()):
        raise Refusal("usage", "Give either --recorded KEY, or --nothing with a reason.")
    keys = list(map(parse_key, recorded))
    for key in keys:
        if not _was_written(view, key, now):
            way_out = f"Record it first, with: pitfalls add {key}"
            raise Refusal("not-recorded", f"{key} was not written in the last hour. {way_out}")

    scope = view.scope
    violations = []
    if scope.project and any(lesson.check for lesson in view.enforced):
        allowed: set[str] = set()
        for session in _find_sessions(scope):
            allowed.update(session.allowed)
        allowed.update(find_keys_allowed_in_running_calls(scope))
        enforcer = Enforcer(scope, view.enforced, allowed)
        check_working_tree(enforcer)
        violations = enforcer.breaches
    if keys or nothing:
        for session in _find_sessions(scope):
            session.mark_reviewed()
    return Review(keys, violations, find_due_promotions(view, now))


def _was_written(view: View, key: str, now: datetime) -> bool:
    for lesson in view.find_all_with_key(key):
        times = [parse_time(sighting.at) for sighting in lesson.seen]
        if any(abs(now - at) <= RECENT for at in times):
            return True
    return key in list_written_keys(view.scope, (now - RECENT).timestamp())


def _find_sessions(scope: Scope) -> list[Session]:
    """Find the sessions that the environment names, or else the latest one that needs a review."""
    named = []
    for client in CLIENTS.values():
        session_id = os.environ.get(client.protocol.session_variable or "")
        if session_id:
            named.append(Session.open(session_id))
    if named or not scope.project:
        return named
    to_review = [session for session in recent(scope.project) if session.owes_review]
    return to_review[:1]

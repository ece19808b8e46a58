"""The state of a knowledge base, as one repo sees it."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from team_pitfalls.authoring.promotion import Due, due_here
from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.lessons.lesson import Repo
from team_pitfalls.recall.briefing import always_loaded_cost
from team_pitfalls.store import journal
from team_pitfalls.store.listing import repos
from team_pitfalls.store.sessions import unreviewed
from team_pitfalls.store.view import View
from team_pitfalls.team.changes import LessonChange
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.pending import pending

_DAY = 86400


@dataclass
class Status:
    """`own` and `general` count the lessons in force here, and `total` those of every layer."""

    kb: Path
    repo: Repo
    repos: int
    own: int
    general: int
    total: int
    tokens: int
    budget: int
    due: list[Due]
    pending: list[LessonChange]
    why_pending_is_unknown: str | None
    fired: dict[str, int]  # in 30 days
    unreviewed: int  # conversations, in 24 hours

    def to_json(self) -> Json:
        """The status as `--json` prints it."""
        return {
            "kb": str(self.kb),
            "repo": self.repo,
            "entries": self.own + self.general,
            "total": self.total,
            "tokens": self.tokens,
            "budget": self.budget,
            "unreviewed": self.unreviewed,
            "due": [each._asdict() for each in self.due],
            "pending": [change.to_json() for change in self.pending],
            "fired": self.fired,
        }


def status_of(view: View, now: datetime) -> Status:
    """The view must have every layer."""
    scope = view.scope
    unshared = []
    why_unknown = None
    try:
        unshared = pending(Clone(scope.kb))
    except Refusal as refusal:
        why_unknown = str(refusal)
    own = len([lesson for lesson in view.active.values() if lesson.repo])
    return Status(
        kb=scope.kb,
        repo=scope.repo,
        repos=len(repos(scope.kb)),
        own=own,
        general=len(view.active) - own,
        total=len([lesson for lesson in view.stored if lesson.active]),
        tokens=always_loaded_cost(view.active.values(), scope.repo),
        budget=scope.settings.budget,
        due=due_here(view, now),
        pending=unshared,
        why_pending_is_unknown=why_unknown,
        fired=dict(Counter(journal.noted(scope.state, "fired", 30 * _DAY)).most_common()),
        unreviewed=len(unreviewed(scope.state, _DAY)),
    )

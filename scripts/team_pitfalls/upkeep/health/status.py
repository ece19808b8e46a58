"""The state of a knowledge base, as one repo sees it."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.base.times import parse_time
from team_pitfalls.knowledge.layers.listing import repos
from team_pitfalls.knowledge.layers.view import View
from team_pitfalls.knowledge.precheck.budget import count_always_loaded_tokens
from team_pitfalls.knowledge.writer.promotion import Due, find_due_promotions
from team_pitfalls.lessons.lesson import Lesson, Repo
from team_pitfalls.state import journal
from team_pitfalls.state.places import PERSONAL
from team_pitfalls.state.sessions import recent
from team_pitfalls.team.changes import LessonChange
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.follow.copy import ProjectCopy
from team_pitfalls.team.sync.pending import pending
from team_pitfalls.upkeep.health.attention import Finding, find_problems
from team_pitfalls.upkeep.health.history import History, replay_history
from team_pitfalls.upkeep.health.installed_only import describe_what_clones_lack
from team_pitfalls.upkeep.health.overruled_checks import find_nuisances

WEEKS = 12
MOST_ACTIVE = 5
_DAY = 86400


class Activity(NamedTuple):
    """How often a lesson was seen in each of the last weeks, the oldest first."""

    key: str
    repo: Repo
    weeks: list[int]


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
    allowed: dict[str, int]  # how often the user lifted each, in the same days
    unreviewed: int  # conversations, in 24 hours
    others: dict[str, Path]  # the knowledge bases beside the main one
    most_active: list[Activity]
    attention: list[Finding]
    clones_lack: str | None  # what only an installed knowledge base gives this project
    history: History | None  # only if it was asked for

    def to_json(self) -> Json:
        """The status as `--json` prints it."""
        data: Json = {
            "kb": str(self.kb),
            "repo": self.repo,
            "entries": self.own + self.general,
            "total": self.total,
            "tokens": self.tokens,
            "budget": self.budget,
            "unreviewed": self.unreviewed,
            "due": [due._asdict() for due in self.due],
            "pending": [change.to_json() for change in self.pending],
            "fired": self.fired,
            "allowed": self.allowed,
            "active": [activity._asdict() for activity in self.most_active],
            "clones_lack": self.clones_lack,
            "attention": [finding._asdict() for finding in self.attention],
        }
        if self.history:
            data["history"] = [record.to_json() for record in self.history.records]
        return data


def compute_status(view: View, now: datetime, with_history: bool = False) -> Status:
    """Compute the status. The view must have every layer."""
    scope = view.scope
    unshared = []
    why_unknown = None
    try:
        if scope.follower:
            unshared = ProjectCopy(scope.follower).list_pending()
        elif scope.main.kind != PERSONAL:
            unshared = pending(Clone(scope.kb))
    except Refusal as refusal:
        why_unknown = str(refusal)
    current = [lesson for lesson in view.visible if not lesson.expired]
    own = len([lesson for lesson in current if lesson.repo])
    names = {scope.repo, *filter(None, scope.layers)}
    month_ago = now.timestamp() - 30 * _DAY
    fired = Counter(journal.read_repo_event_keys(scope.state, "fired", names, month_ago))
    allowed = Counter(journal.read_repo_event_keys(scope.state, "allowed", names, month_ago))
    history = replay_history(view) if with_history else None
    nuisances = find_nuisances(view.active, fired, allowed, history.records if history else [])
    return Status(
        kb=scope.kb,
        repo=scope.repo,
        repos=len(repos(scope.kb)),
        own=own,
        general=len(current) - own,
        total=len([lesson for lesson in view.stored if lesson.active]),
        tokens=count_always_loaded_tokens(view.visible, scope.repo),
        budget=scope.settings.budget,
        due=find_due_promotions(view, now),
        pending=unshared,
        why_pending_is_unknown=why_unknown,
        fired=dict(fired.most_common()),
        allowed=dict(allowed.most_common()),
        unreviewed=sum(session.owes_review for session in recent(scope.kb, _DAY)),
        others={base.kind: base.folder for base in scope.bases if base != scope.main},
        most_active=_find_most_active(view.in_force, now),
        attention=[*nuisances, *find_problems(view)],
        clones_lack=describe_what_clones_lack(view),
        history=history,
    )


def _find_most_active(lessons: list[Lesson], now: datetime) -> list[Activity]:
    activities = []
    for lesson in lessons:
        sightings_by_age: Counter[int] = Counter()  # The age is in whole weeks.
        for sighting in lesson.seen:
            days_ago = max((now - parse_time(sighting.at)).days, 0)
            sightings_by_age[days_ago // 7] += 1
        weeks = [sightings_by_age[age] for age in reversed(range(WEEKS))]
        # The first sighting is only the lesson's own recording.
        if sum(weeks) > 1:
            activities.append(Activity(lesson.key, lesson.repo, weeks))
    activities.sort(key=lambda activity: (-sum(activity.weeks), activity.key))
    return activities[:MOST_ACTIVE]

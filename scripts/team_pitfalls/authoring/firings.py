"""For a user who has chosen `install --firings`, a check that fired counts as a sighting."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from team_pitfalls.authoring.plan import parse_op
from team_pitfalls.authoring.writer import write
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.lessons.sighting import FIRED
from team_pitfalls.store.ledger import get_ledger
from team_pitfalls.store.record import choices
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import View

_FILE = "firings.json"  # For each lesson, the time at which this clone last recorded a firing.
_MIN_INTERVAL = timedelta(weeks=1)


def record_firings(scope: Scope, keys: Iterable[str]) -> None:
    """Add a sighting for each key that had none from this clone for a week."""
    fired_keys = set(keys) if choices()["firings"] else set()
    if not fired_keys:
        return
    now = datetime.now(UTC)
    for lesson in View(scope).in_force:
        base = scope.base(lesson.stored_in)
        if not base or lesson.key not in fired_keys or not lesson.checks:
            continue
        ledger = get_ledger(base.folder)
        last_recorded = ledger.load(_FILE)
        name = f"{lesson.repo} {lesson.key}"
        if now.timestamp() - last_recorded.get(name, 0) < _MIN_INTERVAL.total_seconds():
            continue
        # The review must close even where the lessons cannot be written.
        with suppress(Refusal):
            base_scope = scope._replace(bases=(base,))
            line = {"key": lesson.key, "repo": lesson.repo, "note": FIRED}
            write(base_scope, [parse_op(line, base_scope, now)], now)
            ledger.save(_FILE, last_recorded | {name: now.timestamp()})

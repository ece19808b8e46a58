"""For a user who has chosen `install --firings`, a check that fired counts as a sighting."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from team_pitfalls.authoring.plan import parse_op
from team_pitfalls.authoring.writer import write
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.lessons.sighting import FIRED
from team_pitfalls.store.ledger import ledger_of
from team_pitfalls.store.record import choices
from team_pitfalls.store.scope import Scope
from team_pitfalls.store.view import View

_FILE = "firings.json"  # when this clone last recorded one, by lesson
_PAUSE = timedelta(weeks=1)


def record_firings(scope: Scope, keys: Iterable[str]) -> None:
    """Add a sighting for each key that had none from this clone for a week."""
    wanted = set(keys) if choices()["firings"] else set()
    now = datetime.now(UTC)
    for lesson in View(scope).in_force if wanted else ():
        base = scope.base(lesson.stored_in)
        if not base or lesson.key not in wanted or not lesson.checks:
            continue
        ledger = ledger_of(base.folder)
        last, name = ledger.load(_FILE), f"{lesson.repo} {lesson.key}"
        if now.timestamp() - last.get(name, 0) < _PAUSE.total_seconds():
            continue
        # The review must close even where the lessons cannot be written.
        with suppress(Refusal):
            there = scope._replace(bases=(base,))
            line = {"key": lesson.key, "repo": lesson.repo, "note": FIRED}
            write(there, [parse_op(line, there, now)], now)
            ledger.save(_FILE, last | {name: now.timestamp()})

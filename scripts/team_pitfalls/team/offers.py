"""What this clone has pushed or proposed, until it comes back from upstream.

Say that we change a rule from A to B and propose it, it is merged, and we change it back to A.
Our files then equal our base, and a plain merge would give us B. So an offer keeps our lessons as
they were when we made it. Once it has landed, that is the base for what upstream took.
"""

import math
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from team_pitfalls.base.json_object import Json
from team_pitfalls.formats.render import render_file, render_lesson
from team_pitfalls.lessons.layout import home_of
from team_pitfalls.lessons.lesson import Lessons
from team_pitfalls.store import journal
from team_pitfalls.store.finding import state_of
from team_pitfalls.store.ledger import WRITTEN, ledger_of
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.snapshot import lessons, parsed

OPEN = "refs/pitfalls/open"  # the proposal under review

_FILE = "offers.json"
_LANDED = "refs/pitfalls/landed"  # where release 3ee14c9 keeps proposals that were merged


class Offer(NamedTuple):
    """`before` and `sent` hold only the lessons that we had changed."""

    commit: str
    before: Lessons
    sent: Lessons
    is_proposal: bool
    landed_at: str | None = None  # the commit of upstream's that took it

    @classmethod
    def of(cls, commit: str, before: Lessons, sent: Lessons, is_proposal: bool) -> "Offer":
        """The offer of all that differs between two states."""
        ids = {id for id in {*before, *sent} if before.get(id) != sent.get(id)}
        old, new = ({id: side[id] for id in ids & side.keys()} for side in (before, sent))
        return cls(commit, old, new, is_proposal)


def load_offers(clone: Clone) -> list[Offer]:
    """This clone's offers, oldest first."""
    offers = []
    for row in ledger_of(clone.kb).load(_FILE).get("offers", []):
        offers.append(Offer(**row | {name: _load(row[name]) for name in ("before", "sent")}))

    # The release before this one left only the commits.
    listing = "for-each-ref", "--sort=committerdate", "--format=%(objectname)", _LANDED, OPEN
    for commit in clone.git.run(*listing).split():
        if commit not in [offer.commit for offer in offers]:
            before, sent = (lessons(clone.files(name)) for name in (f"{commit}^", commit))
            offers.append(Offer.of(commit, before, sent, is_proposal=True))
    return offers


def save_offers(clone: Clone, offers: Iterable[Offer]) -> None:
    """Keep just these offers."""
    ledger = ledger_of(clone.kb)
    rows = [offer._asdict() for offer in offers]
    for row in rows:
        row.update(before=_dump(row["before"]), sent=_dump(row["sent"]))
    commits = [row["commit"] for row in rows]

    # A line marks where the writes after each offer begin.
    for commit in commits:
        if commit not in ledger.read(WRITTEN).split():
            ledger.append(WRITTEN, "\n".join([commit, *written_since(clone, commit), ""]))
    refs = clone.git.run("for-each-ref", "--format=%(objectname) %(refname)", _LANDED, OPEN)
    for line in refs.splitlines():
        commit, ref = line.split()
        if ref != OPEN or commit not in commits:
            clone.git.run("update-ref", "-d", ref)
    if rows:
        ledger.save(_FILE, {"offers": rows})
        return
    for name in _FILE, WRITTEN:
        with suppress(FileNotFoundError):
            os.unlink(ledger.path(name))


def written_since(clone: Clone, commit: str) -> list[str]:
    """The keys that were written on purpose after an offer. Resetting a file writes none."""
    noted = ledger_of(clone.kb).read(WRITTEN).split()
    if commit not in noted:  # the release before this one made it
        noted = journal.noted(state_of(clone.kb), "changed", math.inf)
    return noted[noted.index(commit) + 1 :] if commit in noted else []


def _dump(held: Lessons) -> list[Json]:
    return [{"path": home_of(each), "text": render_lesson(each)} for each in held.values()]


def _load(rows: list[Json]) -> Lessons:
    documents = (parsed(row["path"], render_file(row["path"], None, [row["text"]])) for row in rows)
    return {lesson.id: lesson for document in documents for lesson in document.lessons}

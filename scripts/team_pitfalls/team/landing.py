"""Finding the commit that took an offer, and the base that this gives our lessons."""

from collections import Counter
from collections.abc import Collection

from team_pitfalls.lessons.lesson import Lesson, Lessons
from team_pitfalls.lessons.sighting import Sighting
from team_pitfalls.team.changes import LessonChange, changes
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.merge import UNITS
from team_pitfalls.team.merge_all import merge_all
from team_pitfalls.team.offers import Offer
from team_pitfalls.team.remote import PROPOSAL_BRANCH
from team_pitfalls.team.snapshot import lessons

_FIELDS = [unit for unit in UNITS if unit.merging != "counted"]


def landing_of(clone: Clone, offer: Offer, upstream: str) -> str | None:
    """The first of upstream's commits that has an offer.

    A squash leaves no link to a proposal, so its traces are sought.
    """
    git = clone.git
    if not offer.is_proposal:
        return offer.commit if git.contains(upstream, offer.commit) else None
    start = git.commit_at(f"{offer.commit}^")
    if not start or start == upstream:
        return None

    traces = _Traces(clone, offer, start)
    span = "--first-parent", "--reverse", f"{start}..{upstream}", "--", clone.prefix or "."
    for commit in git.run("rev-list", *span).split():
        if traces.are_in(commit):
            return commit
    is_closed = not clone.remote.proposal_tip()
    return upstream if is_closed and not traces.sightings else None


def base_after(
    clone: Clone, offer: Offer, base: Lessons, mine: Lessons, written: Collection[str]
) -> Lessons:
    """A base that has what upstream took of a landed offer, so that it is no change of ours.

    What a reviewer reworded counts as taken, and so their words win. What they left out stays a
    change of ours. What we have undone since counts only if we did that on purpose.
    """
    landed = lessons(clone.files(offer.landed_at))
    just_before = lessons(clone.files(clone.git.commit_at(f"{offer.landed_at}^")))
    start = lessons(clone.files(clone.git.commit_at(f"{offer.commit}^")))
    proposed = lessons(clone.files(offer.commit))
    known = {id: lesson for id, lesson in base.items() if id in offer.before or id in offer.sent}
    # A sync since the offer has brought us more.
    sent = merge_all(offer.before, offer.sent, known).ours
    at_hand = _sightings(mine)
    arrived = _sightings(landed)
    if offer.landed_at != offer.commit and landed == just_before:
        just_before = start  # all that we know is that the branch is gone

    result = dict(base)
    for id in {*offer.before, *offer.sent}:
        old, new, now = base.get(id), sent.get(id), mine.get(id)
        on_purpose = id[1] in written
        if new is None:
            if id not in landed and (now is None or on_purpose):
                result.pop(id, None)
            continue
        if now is None and not on_purpose:
            continue
        if old is None and id not in landed and id in proposed:
            continue

        later = old or new
        for unit in _FIELDS:
            took, had = (side.get(id) and unit.of(side[id]) for side in (landed, just_before))
            is_taken = took != had or took == (proposed.get(id) and unit.of(proposed[id]))
            is_reset = old and now and unit.of(now) == unit.of(old) and not on_purpose
            if is_taken and not is_reset:
                later = unit.put(unit.of(new), later)
        had_before = set(old.seen if old else ())
        seen = [each for each in new.seen if each in arrived or each in had_before]
        result[id] = later.with_sightings(each for each in seen if each in at_hand or not now)
    return result


class _Traces:
    """The signs by which a proposal is known, however it was merged."""

    def __init__(self, clone: Clone, offer: Offer, start: str) -> None:
        self._clone = clone
        self._commit = offer.commit
        before, proposed = lessons(clone.files(start)), lessons(clone.files(offer.commit))
        # Nobody else has our sightings, so they tell it from a colleague's change.
        self.sightings = _sightings(proposed).keys() - _sightings(before).keys()
        self._changes = changes(before, proposed)

        own = {change.lesson.id for change in self._changes}
        tip = clone.remote.proposal_tip()
        if tip and clone.git.ask("merge-base", tip, clone.remote.upstream() or tip) == start:
            reviewed = changes(before, lessons(clone.files(tip)))
            self._changes += [change for change in reviewed if change.lesson.id in own]

    def are_in(self, commit: str) -> bool:
        git = self._clone.git
        message = git.run("log", "--no-show-signature", "--format=%B", f"{commit}^..{commit}")
        branch = self._clone.setting(PROPOSAL_BRANCH)
        if git.contains(commit, self._commit) or (branch and branch in message):
            return True
        now = lessons(self._clone.files(commit))
        if self.sightings & _sightings(now).keys():
            return True
        return any(_is_whole_in(change, now.get(change.lesson.id)) for change in self._changes)


def _sightings(held: Lessons) -> Counter[Sighting]:
    return Counter(sighting for lesson in held.values() for sighting in lesson.seen)


def _is_whole_in(change: LessonChange, now: Lesson | None) -> bool:
    """Whether a lesson has the whole of a change to its fields."""
    kind, new, old = change
    if now is None or kind == "deleted":
        return now is None and kind == "deleted"
    units = [unit for unit in _FIELDS if unit.merging != "latest"]
    changed = [unit for unit in units if not old or unit.of(old) != unit.of(new)]
    return bool(changed) and all(unit.of(new) == unit.of(now) for unit in changed)

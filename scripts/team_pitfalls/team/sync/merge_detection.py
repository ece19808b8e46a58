"""Finding the upstream commit that merged an offer, and the merge base that follows from it.

An offer is what this clone has pushed or proposed (offers.py). It has landed once upstream has it.
"""

from collections import Counter
from collections.abc import Collection

from team_pitfalls.lessons.lesson import Lesson, Lessons
from team_pitfalls.lessons.sighting import Sighting
from team_pitfalls.team.changes import LessonChange, changes
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.merge.all_lessons import merge_all
from team_pitfalls.team.merge.one_lesson import UNITS, Unit, Values
from team_pitfalls.team.remote import PROPOSAL_BRANCH
from team_pitfalls.team.snapshot import lessons
from team_pitfalls.team.sync.sent_changes import Offer

_UNITS_BUT_SIGHTINGS = [unit for unit in UNITS if unit.merging != "counted"]


def find_landing_commit(clone: Clone, offer: Offer, upstream: str) -> str | None:
    """The first of upstream's commits that has an offer.

    After a squash merge, Git does not record which branch was merged, so this looks for traces of
    the proposal itself.
    """
    git = clone.git
    if not offer.is_proposal:
        return offer.commit if git.contains(upstream, offer.commit) else None
    start = git.resolve_commit(f"{offer.commit}^")
    if not start or start == upstream:
        return None

    traces = _ProposalTraces(clone, offer, start)
    span = "--first-parent", "--reverse", f"{start}..{upstream}", "--", clone.prefix or "."
    for commit in git.run("rev-list", *span).split():
        if traces.is_merged_in(commit):
            return commit
    # If the branch is gone and has no sightings to look for, the proposal counts as landed.
    is_closed = not clone.remote.proposal_tip()
    return upstream if is_closed and not traces.sightings else None


def advance_base(
    clone: Clone, offer: Offer, base: Lessons, mine: Lessons, written: Collection[str]
) -> Lessons:
    """Add to `base` what upstream took of a landed offer, so that it is no longer our change.

    What a reviewer reworded counts as taken, and so their words win. What they left out stays a
    change of ours. What we have undone since counts only if we did that on purpose, which means
    that its key is in `written`.
    """
    landed = lessons(clone.files(offer.landed_at))
    before_landing = _read_parent_lessons(clone, offer.landed_at)
    before_offer = _read_parent_lessons(clone, offer.commit)
    proposed = lessons(clone.files(offer.commit))
    in_base = {id: lesson for id, lesson in base.items() if id in offer.before or id in offer.sent}
    # A sync since the offer may have changed these lessons in the base, so that is merged in.
    sent = merge_all(offer.before, offer.sent, in_base).ours
    our_sightings = _count_sightings(mine)
    landed_sightings = _count_sightings(landed)
    if offer.landed_at != offer.commit and landed == before_landing:
        before_landing = before_offer  # all that we know is that the branch is gone

    result = dict(base)
    for id in {*offer.before, *offer.sent}:
        base_lesson = base.get(id)
        sent_lesson = sent.get(id)
        our_lesson = mine.get(id)
        on_purpose = id[1] in written
        if sent_lesson is None:  # the offer deleted it
            if id not in landed and (our_lesson is None or on_purpose):
                result.pop(id, None)
            continue
        if our_lesson is None and not on_purpose:
            continue
        if base_lesson is None and id not in landed and id in proposed:
            continue  # the offer added it, and the reviewer left it out

        advanced = base_lesson or sent_lesson
        for unit in _UNITS_BUT_SIGHTINGS:
            landed_values = _get_values(unit, landed.get(id))
            is_changed_upstream = landed_values != _get_values(unit, before_landing.get(id))
            is_taken = is_changed_upstream or landed_values == _get_values(unit, proposed.get(id))
            is_undone = (
                base_lesson
                and our_lesson
                and unit.get_values(our_lesson) == unit.get_values(base_lesson)
            )
            if is_taken and (on_purpose or not is_undone):
                advanced = unit.put(unit.get_values(sent_lesson), advanced)

        base_sightings = set(base_lesson.seen if base_lesson else ())
        seen = []
        for sighting in sent_lesson.seen:
            is_upstream = sighting in landed_sightings or sighting in base_sightings
            if is_upstream and (sighting in our_sightings or not our_lesson):
                seen.append(sighting)
        result[id] = advanced.with_sightings(seen)
    return result


def _read_parent_lessons(clone: Clone, commit: str | None) -> Lessons:
    return lessons(clone.files(clone.git.resolve_commit(f"{commit}^")))


def _get_values(unit: Unit, lesson: Lesson | None) -> Values | None:
    return unit.get_values(lesson) if lesson else None


class _ProposalTraces:
    """The signs by which a proposal is known, however it was merged."""

    def __init__(self, clone: Clone, offer: Offer, start: str) -> None:
        self._clone = clone
        self._commit = offer.commit
        before = lessons(clone.files(start))
        proposed = lessons(clone.files(offer.commit))
        # Nobody else has our new sightings, so they tell our proposal from a colleague's change.
        self.sightings = _count_sightings(proposed).keys() - _count_sightings(before).keys()
        self._changes = changes(before, proposed)

        # The proposal is also recognised by a reviewer's version of the same lessons.
        proposed_ids = {change.lesson.id for change in self._changes}
        tip = clone.remote.proposal_tip()
        if tip and clone.git.ask("merge-base", tip, clone.remote.upstream() or tip) == start:
            reviewed = changes(before, lessons(clone.files(tip)))
            self._changes += [change for change in reviewed if change.lesson.id in proposed_ids]

    def is_merged_in(self, commit: str) -> bool:
        git = self._clone.git
        message = git.run("log", "--no-show-signature", "--format=%B", f"{commit}^..{commit}")
        branch = self._clone.read_git_config(PROPOSAL_BRANCH)
        if git.contains(commit, self._commit) or (branch and branch in message):
            return True
        at_commit = lessons(self._clone.files(commit))
        if self.sightings & _count_sightings(at_commit).keys():
            return True
        return any(
            _is_fully_applied(change, at_commit.get(change.lesson.id)) for change in self._changes
        )


def _count_sightings(all_lessons: Lessons) -> Counter[Sighting]:
    return Counter(sighting for lesson in all_lessons.values() for sighting in lesson.seen)


def _is_fully_applied(change: LessonChange, lesson: Lesson | None) -> bool:
    """Whether a lesson has the whole of a change to its fields."""
    kind, new, old = change
    if lesson is None or kind == "deleted":
        return lesson is None and kind == "deleted"
    units = [unit for unit in _UNITS_BUT_SIGHTINGS if unit.merging != "latest"]
    changed = [unit for unit in units if not old or unit.get_values(old) != unit.get_values(new)]
    if not changed:
        return False
    return all(unit.get_values(new) == unit.get_values(lesson) for unit in changed)

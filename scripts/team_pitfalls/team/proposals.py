"""What became of this clone's proposals: whether they landed, and in whose words."""

from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.team.changes import LessonChange, changes
from team_pitfalls.team.clone import Clone
from team_pitfalls.team.merge import UNITS
from team_pitfalls.team.snapshot import lessons

OPEN = "refs/pitfalls/open"  # the proposal under review
LANDED = "refs/pitfalls/landed"  # holds those that were merged since the last sync
BRANCH = "pitfalls.branch"  # the Git setting that names this clone's proposal branch

_WORDS = [unit for unit in UNITS if unit.merging != "counted"]


def proposal_tip(clone: Clone) -> str | None:
    """This clone's proposal branch, as the remote has it."""
    branch = clone.setting(BRANCH)
    return clone.remote_branch(branch) if branch else None


def landed(clone: Clone, upstream: str | None) -> list[str]:
    """The proposals that were merged since the last sync, oldest first."""
    proposal = clone.git.commit_at(OPEN)
    if proposal and upstream and _has_landed(clone, proposal, upstream):
        clone.git.run("update-ref", f"{LANDED}/{proposal}", proposal)
        clone.git.run("update-ref", "-d", OPEN)
    listed = clone.git.run("for-each-ref", "--sort=committerdate", "--format=%(objectname)", LANDED)
    return listed.split()


def offered_in(clone: Clone, proposal: str) -> list[LessonChange]:
    """What a proposal changes."""
    return changes(lessons(clone.files(f"{proposal}^")), lessons(clone.files(proposal)))


def base_with_accepted(base: Lesson | None, proposed: Lesson, theirs: Lesson) -> Lesson:
    """A base that has what upstream took from us, so that undoing it is a change of ours."""
    if base is None:
        return proposed.without_sightings()
    for unit in _WORDS:
        if unit.of(theirs) == unit.of(proposed):
            base = unit.put(unit.of(proposed), base)
    return base


def base_with_reviewed(
    base: Lesson | None, proposed: Lesson, mine: Lesson, theirs: Lesson
) -> Lesson:
    """A base from which what upstream has decided on is no longer a change of ours."""
    if base is None:
        return proposed.without_sightings()
    for unit in _WORDS:
        if unit.of(mine) == unit.of(proposed) and unit.of(theirs) != unit.of(base):
            base = unit.put(unit.of(mine), base)
    return base


def _has_landed(clone: Clone, proposal: str, upstream: str) -> bool:
    """Whether a proposal was merged. A squash leaves no link to it, so its traces are sought."""
    start = clone.git.commit_at(f"{proposal}^")
    if upstream == start:
        return False
    messages = clone.git.run("log", "--format=%B", f"{start}..{upstream}")
    if clone.git.contains(upstream, proposal) or clone.git.run("config", BRANCH) in messages:
        return True

    now = lessons(clone.files(upstream))
    offered = offered_in(clone, proposal)
    # Nobody else has our sightings, so they tell it from a colleague's change to the same lessons.
    has_sightings = False
    for _, lesson, old in offered:
        sightings = set(lesson.seen) - set(old.seen if old else ())
        has_sightings |= bool(sightings)
        if lesson.id in now and sightings.intersection(now[lesson.id].seen):
            return True
    tip = proposal_tip(clone)
    if not tip and not has_sightings:
        return True

    own = {change.lesson.id for change in offered}
    if tip and clone.git.ask("merge-base", tip, upstream) == start:  # else it has upstream's too
        offered += changes(lessons(clone.files(start)), lessons(clone.files(tip)))
    ours = (change for change in offered if change.lesson.id in own)
    return any(_was_taken(change, now.get(change.lesson.id)) for change in ours)


def _was_taken(change: LessonChange, now: Lesson | None) -> bool:
    """Whether upstream has the whole of a change to a lesson's fields."""
    kind, new, old = change
    if now is None or kind == "deleted":
        return now is None and kind == "deleted"
    units = [unit for unit in _WORDS if unit.merging != "latest"]
    changed = [unit for unit in units if not old or unit.of(old) != unit.of(new)]
    return bool(changed) and all(unit.of(new) == unit.of(now) for unit in changed)

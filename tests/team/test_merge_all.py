"""`merge_all` follows a lesson that one side has promoted, or merged into another lesson.

The two sides are made by the same operations that `add`, `update` and `retire` use. Each sighting
has a note of its own, so that a test can see where it ends up.
"""

import random
from collections import Counter
from contextlib import suppress

import pytest

from team_pitfalls.base.refusal import Refusal
from team_pitfalls.knowledge.layers.stack import find_merge_chain_end
from team_pitfalls.knowledge.writer.edits import Draft
from team_pitfalls.knowledge.writer.plan import Op
from team_pitfalls.lessons.sighting import Sighting
from team_pitfalls.team.merge.all_lessons import merge_all

CHECK = {"kind": "command", "patterns": ("npm",), "catches": ("npm i",), "allows": ("ls",)}

# A lesson's id is its repo and its key. A general lesson has no repo.
X = ("shop", "a.x")
Y = ("shop", "a.y")
Z = ("shop", "a.z")
GENERAL_X = (None, "a.x")


def make_op(verb, lesson_id, values=None, **options):
    repo, key = lesson_id
    return Op(verb, key, repo, named=True, values=values or {}, **options)


def add(lesson_id, note, **values):
    """Add a lesson, or another sighting of one that exists."""
    sighting = Sighting("2026-01-01T00:00:00Z", note=note)
    return make_op("add", lesson_id, values, sighting=sighting)


def update(lesson_id, **values):
    return make_op("update", lesson_id, values)


def retire_into(lesson_id, successor_id):
    _, successor_key = successor_id
    return make_op("retire", lesson_id, into=successor_key)


def apply_ops(lessons, ops):
    draft = Draft(stored=lessons.get, hint=str, now="2026-02-01T00:00:00Z")
    for op in ops:
        draft.apply(op)
    changed = lessons | draft.changed()
    return {lesson_id: lesson for lesson_id, lesson in changed.items() if lesson}


def get_notes(lesson):
    return [sighting.note for sighting in lesson.seen]


def count_notes(lessons):
    counts = Counter()
    for lesson in lessons.values():
        counts.update(get_notes(lesson))
    return counts


BASE = apply_ops(
    {},
    [
        add(X, note="x", rule="Rule a.x."),
        add(Y, note="y", rule="Rule a.y."),
        add(Z, note="z", rule="Rule a.z."),
    ],
)
PROMOTE_X = [make_op("add", GENERAL_X, {"rule": "Rule a.x."}), retire_into(X, GENERAL_X)]


def merge_both_ways(ours, theirs):
    """Return the merge of two states, having checked that their order makes no difference."""
    merged = merge_all(BASE, ours, theirs)
    swapped = merge_all(BASE, theirs, ours)
    assert swapped.ours == merged.theirs
    assert swapped.theirs == merged.ours
    return merged


def merge_ops(our_ops, their_ops):
    return merge_both_ways(apply_ops(BASE, our_ops), apply_ops(BASE, their_ops))


@pytest.mark.parametrize(
    ("our_ops", "successor_id"),
    [
        pytest.param(PROMOTE_X, GENERAL_X, id="promoted"),
        pytest.param([retire_into(X, Y)], Y, id="merged into another"),
    ],
)
def test_a_new_check_and_a_sighting_follow_a_lesson_to_its_successor(our_ops, successor_id):
    their_ops = [update(X, check=CHECK, level="constraint"), add(X, note="later")]

    merged = merge_ops(our_ops, their_ops)

    assert not merged.conflicts
    assert not merged.ours[X].active
    assert get_notes(merged.ours[X]) == []
    successor = merged.ours[successor_id]
    assert successor.blocks
    assert successor.check.patterns == ("npm",)
    assert {"x", "later"} <= set(get_notes(successor))


def test_a_rewording_follows_a_promoted_lesson():
    merged = merge_ops(PROMOTE_X, [update(X, rule="Better.")])

    assert merged.ours[GENERAL_X].rule == "Better."


@pytest.mark.parametrize(
    ("their_op", "conflicting_ids"),
    [
        # Y has a rule of its own, which the new wording of X must not replace.
        pytest.param(update(X, rule="Better."), [X], id="x reworded"),
        # Nobody asked to lower the level of Y.
        pytest.param(update(X, level="consider"), [X], id="x lowered"),
        pytest.param(retire_into(Y, X), [X, Y], id="y merged into x"),
        pytest.param(make_op("retire", Y, delete=True), [X, Y], id="y deleted"),
        pytest.param(make_op("retire", Y, reason="A copy of x."), [X, Y], id="y retired"),
    ],
)
def test_a_change_that_cannot_follow_x_into_y_is_a_conflict(their_op, conflicting_ids):
    merged = merge_ops([retire_into(X, Y)], [their_op])

    assert [conflict.lesson.id for conflict in merged.conflicts] == conflicting_ids
    # Each side keeps its own version, and the sighting stays on X until a person decides.
    assert merged.ours[Y].active
    assert merged.theirs[X].active
    assert get_notes(merged.ours[X]) == ["x"]
    assert get_notes(merged.theirs[X]) == ["x"]


def test_the_sighting_of_a_lesson_merged_into_two_different_lessons_counts_once():
    merged = merge_ops([retire_into(X, Y)], [retire_into(X, Z)])

    assert not merged.conflicts
    notes = {lesson.id: get_notes(lesson) for lesson in merged.ours.values() if lesson.seen}
    assert notes == {Y: ["y"], Z: ["x", "z"]}


def test_a_sighting_that_both_sides_have_but_the_base_lacks_counts_once():
    new_id = ("shop", "a.new")
    add_new = add(new_id, note="n", rule="New.")

    merged = merge_ops([add_new, retire_into(new_id, Y)], [add_new])

    assert get_notes(merged.ours[Y]) == ["n", "y"]
    assert get_notes(merged.ours[new_id]) == []


def make_random_side(rng, name):
    """Return BASE after up to three random changes, none of which is a deletion."""
    lessons = BASE
    for number in range(rng.randrange(4)):
        lesson_id, successor_id = rng.sample([X, Y, Z], 2)
        changes = [
            [add(lesson_id, note=f"{name}{number}")],
            [retire_into(lesson_id, successor_id)],
            [make_op("update", lesson_id, restore=True)],
            [update(lesson_id, check=CHECK)],
            [update(lesson_id, rule=f"{name}{number}")],
            PROMOTE_X,
        ]
        with suppress(Refusal):  # Not every change is possible in every state.
            lessons = apply_ops(lessons, rng.choice(changes))
    return lessons


def test_without_deletions_every_sighting_counts_once_and_every_lesson_leads_to_an_active_one():
    rng = random.Random(0)
    for _ in range(3000):
        ours = make_random_side(rng, "ours")
        theirs = make_random_side(rng, "theirs")
        all_notes = {*count_notes(ours), *count_notes(theirs)}

        merged = merge_both_ways(ours, theirs)

        for side in merged.ours, merged.theirs:
            assert count_notes(side) == Counter(all_notes)
            for lesson in side.values():
                assert find_merge_chain_end(lesson, side.get).active

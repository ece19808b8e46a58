"""The merge that follows lessons, on states that the writer's own verbs have made."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from team_pitfalls.authoring.edits import Draft
from team_pitfalls.authoring.plan import Op
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.lessons.sighting import Sighting
from team_pitfalls.store.stack import find_merge_chain_end
from team_pitfalls.team.merge_all import merge_all

CHECK = {"kind": "command", "patterns": ("npm",), "catches": ("npm i",), "allows": ("ls",)}
X, Y, Z, GENERAL_X = ("shop", "a.x"), ("shop", "a.y"), ("shop", "a.z"), (None, "a.x")


def op(verb, id, values=None, **more):
    return Op(verb, id[1], id[0], True, values or {}, **more)


def see(id, note, **values):
    return op("add", id, values, sighting=Sighting("2026-01-01T00:00:00Z", None, note))


def into(id, target):
    return op("retire", id, into=target[1])


def update(id, **values):
    return op("update", id, values)


def after(lessons, *ops):
    draft = Draft(lessons.get, str, "2026-02-01T00:00:00Z")
    for each in ops:
        draft.apply(each)
    return {id: lesson for id, lesson in (lessons | draft.changed()).items() if lesson}


def notes(lessons):
    return {id: [seen.note for seen in each.seen] for id, each in lessons.items() if each.seen}


BASE = after({}, *(see(id, id[1][-1], rule=f"Rule {id[1]}.") for id in (X, Y, Z)))
PROMOTE = op("add", GENERAL_X, {"rule": "Rule a.x."}), into(X, GENERAL_X)
DELETE_Y = op("retire", Y, delete=True)


def merge(ours, theirs):
    ours, theirs = after(BASE, *ours), after(BASE, *theirs)
    merged = merge_all(BASE, ours, theirs)
    assert merge_all(BASE, theirs, ours) == merged[::-1]
    return merged


@pytest.mark.parametrize(("move", "target"), [(PROMOTE, GENERAL_X), ([into(X, Y)], Y)])
def test_a_check_and_a_sighting_follow_their_lesson(move, target):
    merged = merge(move, [update(X, check=CHECK, level="constraint"), see(X, "later")])
    assert not merged.conflicts and not merged.ours[X].active
    assert merged.ours[target].blocks and merged.ours[target].check.patterns == ("npm",)
    assert {"x", "later"} <= set(notes(merged.ours)[target]) and X not in notes(merged.ours)


def test_new_words_follow_a_promotion():
    assert merge(PROMOTE, [update(X, rule="Better.")]).ours[GENERAL_X].rule == "Better."


@pytest.mark.parametrize(
    ("theirs", "disputed"),
    [
        ([update(X, rule="Better.")], [X]),  # y has words of its own
        ([update(X, level="consider")], [X]),  # nobody asked to lower y
        ([into(Y, X)], [X, Y]),
        ([DELETE_Y], [X, Y]),
        ([op("retire", Y, reason="A copy of x.")], [X, Y]),
    ],
)
def test_what_cannot_be_decided_is_a_conflict_in_which_each_side_keeps_its_own(theirs, disputed):
    merged = merge([into(X, Y)], theirs)
    assert [conflict.lesson.id for conflict in merged.conflicts] == disputed
    assert merged.ours[Y].active and merged.theirs[X].active
    assert notes(merged.ours)[X] == notes(merged.theirs)[X] == ["x"]


def test_a_lesson_merged_two_ways_counts_once():
    merged = merge([into(X, Y)], [into(X, Z)])
    assert not merged.conflicts
    assert notes(merged.ours) == {Y: ["y"], Z: ["x", "z"]}


def test_a_sighting_that_both_have_without_a_base_counts_once():
    new = ("shop", "a.new")
    merged = merge([see(new, "n", rule="New."), into(new, Y)], [see(new, "n", rule="New.")])
    assert notes(merged.ours)[Y] == ["n", "y"] and new not in notes(merged.ours)


def random_side(chance, name):
    lessons = BASE
    for number in range(chance.randrange(4)):
        one, other = chance.sample([X, Y, Z], 2)
        choices = [
            [see(one, f"{name}{number}")],
            [into(one, other)],
            [op("update", one, restore=True)],
            [update(one, check=CHECK)],
            [update(one, rule=f"{name}{number}")],
            PROMOTE,
        ]
        with suppress(Refusal):
            lessons = after(lessons, *chance.choice(choices))
    return lessons


def test_with_no_deletion_every_sighting_counts_once_and_every_lesson_has_a_successor():
    chance = random.Random(0)
    for _ in range(3000):
        ours, theirs = random_side(chance, "ours"), random_side(chance, "theirs")
        merged = merge_all(BASE, ours, theirs)
        assert merge_all(BASE, theirs, ours) == merged[::-1]
        wanted = {note for side in (ours, theirs) for each in notes(side).values() for note in each}
        for side in merged:
            found = Counter(note for each in notes(side).values() for note in each)
            assert found == Counter(wanted)
            assert all(find_merge_chain_end(lesson, side.get).active for lesson in side.values())

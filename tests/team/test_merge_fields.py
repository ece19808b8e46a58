"""How the three-way merge of one lesson treats each of its fields."""

from itertools import combinations

import pytest

from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.lessons.sighting import Sighting
from team_pitfalls.team.merge.one_lesson import Conflict, merge_lesson

BASE = Lesson("a.one", None, "One.")
SIGHTING = Sighting("2026-03-01T00:00:00Z", "task")
NO_NPM = Check("command", ("npm",), catches=("npm",), allows=("ls",))
NO_YARN = Check("command", ("yarn",), catches=("yarn",), allows=("ls",))

# Each field that holds a single value, with two different changes to it.
CONFLICTING_VALUES = {
    "rule": ("Ours.", "Theirs."),
    "type": ("fact", "term"),
    "level": ("constraint", "consider"),
    "why": ("Ours.", "Theirs."),
    "wrong": ("Ours.", "Theirs."),
    "symptom": ("ours", "theirs"),
    "checks": ((NO_NPM,), (NO_YARN,)),
}
LIST_FIELDS = "terms", "tags", "paths", "unknown"

# Fields of every kind, each with a value that BASE does not have.
NEW_VALUES = {
    **{field: values[0] for field, values in CONFLICTING_VALUES.items()},
    **dict.fromkeys(LIST_FIELDS, ("x",)),
    "promoted": "2026-03-01T00:00:00Z",
    "status": "retired",
    "seen": (SIGHTING,),
}


def change_field(lesson, field, value):
    return lesson._replace(**{field: value})


@pytest.mark.parametrize(("our_field", "their_field"), list(combinations(NEW_VALUES, 2)))
def test_changes_to_two_fields_are_both_kept(our_field, their_field):
    ours = change_field(BASE, our_field, NEW_VALUES[our_field])
    theirs = change_field(BASE, their_field, NEW_VALUES[their_field])

    merged = merge_lesson(BASE, ours, theirs)

    assert merged == change_field(ours, their_field, NEW_VALUES[their_field])


@pytest.mark.parametrize("field", CONFLICTING_VALUES)
def test_two_changes_to_one_field_are_a_conflict(field):
    our_value, their_value = CONFLICTING_VALUES[field]
    ours = change_field(BASE, field, our_value)
    theirs = change_field(BASE, field, their_value)

    assert merge_lesson(BASE, ours, theirs) == Conflict(ours, theirs)


def test_changes_to_different_parts_of_one_check_are_a_conflict():
    base = BASE._replace(checks=(NO_NPM,))
    ours = BASE._replace(checks=(NO_NPM._replace(patterns=("npm", "npx")),))
    theirs = BASE._replace(checks=(NO_NPM._replace(allows=("npx x",)),))

    assert merge_lesson(base, ours, theirs) == Conflict(ours, theirs)


@pytest.mark.parametrize("field", LIST_FIELDS)
def test_lists_keep_what_either_side_added_and_lose_what_either_removed(field):
    base = change_field(BASE, field, ("a", "b"))
    ours = change_field(BASE, field, ("b", "c"))
    theirs = change_field(BASE, field, ("a", "b", "d"))

    merged = merge_lesson(base, ours, theirs)

    assert getattr(merged, field) == ("b", "c", "d")


def test_removals_that_together_leave_no_path_are_a_conflict():
    # A lesson without paths applies everywhere, which neither side asked for.
    base = BASE._replace(paths=("a", "b"))
    ours = BASE._replace(paths=("a",))
    theirs = BASE._replace(paths=("b",))

    assert merge_lesson(base, ours, theirs) == Conflict(ours, theirs)


def test_the_later_promotion_wins():
    earlier = BASE._replace(promoted="2026-03-01T00:00:00Z")
    later = BASE._replace(promoted="2026-03-02T00:00:00Z")

    assert merge_lesson(BASE, earlier, later) == later
    assert merge_lesson(BASE, later, earlier) == later


def test_a_retired_lesson_stays_retired_and_gets_the_other_sides_sighting():
    base = BASE._replace(checks=(NO_NPM,))
    retired = base._replace(status="retired", reason="Old.")
    seen_again = base._replace(seen=(SIGHTING,))

    assert merge_lesson(base, retired, seen_again) == retired._replace(seen=(SIGHTING,))


def test_of_two_retirements_the_one_that_names_a_successor_wins():
    with_successor = BASE._replace(status="retired", reason="Merged.", into="a.two")
    without_successor = BASE._replace(status="retired", reason="Old.")

    assert merge_lesson(BASE, with_successor, without_successor) == with_successor
    assert merge_lesson(BASE, without_successor, with_successor) == with_successor


@pytest.mark.parametrize(
    "theirs",
    [
        pytest.param(BASE, id="unchanged"),
        pytest.param(BASE._replace(seen=(SIGHTING,)), id="seen again"),
        pytest.param(BASE._replace(status="retired", reason="Old."), id="retired"),
    ],
)
def test_a_deletion_wins_if_the_other_side_did_not_edit_the_lesson(theirs):
    assert merge_lesson(BASE, None, theirs) is None


@pytest.mark.parametrize(
    "theirs",
    [
        pytest.param(BASE._replace(rule="Better."), id="reworded"),
        pytest.param(BASE._replace(checks=(NO_NPM,)), id="given a check"),
    ],
)
def test_a_deletion_conflicts_with_an_edit(theirs):
    assert merge_lesson(BASE, None, theirs) == Conflict(None, theirs)

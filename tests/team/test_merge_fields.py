"""How each field of a lesson is merged."""

from itertools import combinations

import pytest

from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.lessons.sighting import Sighting
from team_pitfalls.team.merge import Conflict, merge_lesson

SIGHTINGS = [Sighting(f"2026-03-0{day}T00:00:00Z", "task") for day in range(1, 7)]
NAMES = "npm", "yarn"
CHECKS = [
    (),
    *((Check("command", (name,), catches=(name,), allows=("ls",)),) for name in NAMES),
]
STATES = [{}, *({"status": "retired", "reason": reason} for reason in ("Old.", "Wrong."))]


def test_retiring_beats_a_sighting_and_a_check_is_one_field():
    base = Lesson("a.one", None, "One.", checks=CHECKS[1])
    retired, seen = base._replace(**STATES[1]), base._replace(seen=(SIGHTINGS[0],))
    assert merge_lesson(base, retired, seen) == retired._replace(seen=seen.seen)
    wider = base._replace(checks=(base.check._replace(patterns=("npm", "npx")),))
    laxer = base._replace(checks=(base.check._replace(allows=("npx x",)),))
    assert merge_lesson(base, wider, laxer) == Conflict(wider, laxer)


BASE = Lesson("a.one", None, "One.")

# Two different changes to each field that has one value.
CHANGES = {
    "rule": ("Ours.", "Theirs."),
    "type": ("fact", "term"),
    "level": ("constraint", "consider"),
    "why": ("Ours.", "Theirs."),
    "wrong": ("Ours.", "Theirs."),
    "symptom": ("ours", "theirs"),
    "checks": tuple(CHECKS[1:]),
}

LISTS = "terms", "tags", "paths", "unknown"

ONE_CHANGE = {
    **{name: values[0] for name, values in CHANGES.items()},
    **dict.fromkeys(LISTS, ("x",)),
    "promoted": "2026-03-01T00:00:00Z",
    "status": "retired",
    "seen": (SIGHTINGS[0],),
}


@pytest.mark.parametrize(("one", "other"), list(combinations(ONE_CHANGE, 2)))
def test_changes_to_two_fields_are_both_kept(one, other):
    ours, theirs = ({name: ONE_CHANGE[name]} for name in (one, other))
    merged = merge_lesson(BASE, BASE._replace(**ours), BASE._replace(**theirs))
    assert merged == BASE._replace(**ours, **theirs)


@pytest.mark.parametrize("name", CHANGES)
def test_two_changes_to_one_field_are_a_conflict(name):
    ours, theirs = (BASE._replace(**{name: value}) for value in CHANGES[name])
    assert merge_lesson(BASE, ours, theirs) == Conflict(ours, theirs)


@pytest.mark.parametrize("name", LISTS)
def test_lists_keep_what_either_side_added_and_lose_what_either_removed(name):
    versions = (BASE._replace(**{name: tuple(items)}) for items in ("ab", "bc", "abd"))
    assert getattr(merge_lesson(*versions), name) == tuple("bcd")


def test_paths_never_merge_into_everywhere():
    base, ours, theirs = (BASE._replace(paths=tuple(items)) for items in ("ab", "a", "b"))
    assert merge_lesson(base, ours, theirs) == Conflict(ours, theirs)


def test_the_later_promotion_wins():
    ours, theirs = (BASE._replace(promoted=seen.at) for seen in SIGHTINGS[:2])
    assert merge_lesson(BASE, ours, theirs) == merge_lesson(BASE, theirs, ours) == theirs


def test_two_retirements_keep_the_one_that_names_a_successor():
    ours = BASE._replace(status="retired", reason="Merged.", into="a.two")
    theirs = BASE._replace(status="retired", reason="Old.")
    assert merge_lesson(BASE, ours, theirs) == merge_lesson(BASE, theirs, ours) == ours


@pytest.mark.parametrize(
    ("change", "conflicts"),
    [
        ({}, False),
        ({"seen": (SIGHTINGS[0],)}, False),
        (STATES[1], False),
        ({"rule": "Better."}, True),
        ({"checks": CHECKS[1]}, True),
    ],
)
def test_deleting_against_an_edit_is_a_conflict(change, conflicts):
    kept = BASE._replace(**change)
    assert merge_lesson(BASE, None, kept) == (Conflict(None, kept) if conflicts else None)

"""Properties of the three-way merge, over lessons that are near enough to collide."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from team_pitfalls.formats.render import render_file, render_lesson
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.layout import get_lesson_path
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.lessons.sighting import Sighting, sort_sightings
from team_pitfalls.team.merge import Conflict, merge_lesson
from team_pitfalls.team.merge_files import merge_files, merge_index, rebuild_indexes
from team_pitfalls.team.snapshot import lessons

SIGHTINGS = [Sighting(f"2026-03-0{day}T00:00:00Z", "task") for day in range(1, 7)]
NAMES = "npm", "yarn"
CHECKS = [
    (),
    *((Check("command", (name,), catches=(name,), allows=("ls",)),) for name in NAMES),
]
STATES = [{}, *({"status": "retired", "reason": reason} for reason in ("Old.", "Wrong."))]


@st.composite
def lesson(draw, key="a.one"):
    def one_of(*values):
        return draw(st.sampled_from(values))

    return Lesson(
        key,
        "shop",
        one_of("First.", "First.", "Second.", "第三。"),
        type=one_of("rule", "rule", "fact"),
        level=one_of("directive", "constraint"),
        why=one_of(None, "Two\nlines"),
        tags=tuple(sorted(draw(st.sets(st.sampled_from("xyz"))))),
        checks=one_of(*CHECKS),
        seen=sort_sightings(draw(st.sets(st.sampled_from(SIGHTINGS)))),
        **one_of(*STATES),
    )


@st.composite
def files(draw):
    found = filter(None, (draw(st.none() | lesson(key)) for key in ("a.one", "a.two", "b.one")))
    by_path = {}
    for each in found:
        by_path.setdefault(get_lesson_path(each), []).append(render_lesson(each))
    return {path: render_file(path, None, sections) for path, sections in by_path.items()}


maybe = st.none() | lesson()


@given(maybe, maybe, maybe)
def test_merging_a_lesson_is_symmetric(base, ours, theirs):
    one, other = merge_lesson(base, ours, theirs), merge_lesson(base, theirs, ours)
    assert one == (Conflict(*other[::-1]) if isinstance(other, Conflict) else other)


@given(files(), files(), files())
def test_merging_files_is_symmetric(base, ours, theirs):
    one, other = merge_files(base, ours, theirs), merge_files(base, theirs, ours)
    assert one.conflicts == [Conflict(*conflict[::-1]) for conflict in other.conflicts]
    disputed = {conflict.lesson.id for conflict in one.conflicts}
    assert disputed or one.files == other.files
    for id, merged in lessons(one.files).items():
        assert id in disputed or lessons(other.files)[id] == merged


@given(files(), files())
def test_merging_with_an_unchanged_side_gives_the_other(base, changed):
    assert merge_files(base, base, changed) == merge_files(base, changed, base) == (changed, [])


@given(lesson(), st.sets(st.sampled_from(SIGHTINGS)), st.sets(st.sampled_from(SIGHTINGS)))
def test_sightings_add_up_and_a_shared_one_counts_once(base, ours, theirs):
    sides = (base._replace(seen=sort_sightings({*base.seen, *more})) for more in (ours, theirs))
    assert merge_lesson(base, *sides).seen == sort_sightings({*base.seen, *ours, *theirs})


@given(files(), files(), files())
def test_an_index_merged_alone_is_that_of_the_merged_lessons(base, first, second):
    # Each side changes lessons that the other leaves alone.
    def changed(by, keys):
        kept = [e for e in lessons(base).values() if e.key not in keys]
        found = sorted([*kept, *(e for e in lessons(by).values() if e.key in keys)])
        homes = {
            get_lesson_path(e): [
                render_lesson(o) for o in found if get_lesson_path(o) == get_lesson_path(e)
            ]
            for e in found
        }
        return {path: render_file(path, None, sections) for path, sections in homes.items()}

    sides = base, changed(first, ["a.one"]), changed(second, ["a.two", "b.one"])
    path = "references/repos/shop/INDEX.md"
    wanted = rebuild_indexes(merge_files(*sides).files).get(path)
    merged = merge_index(path, *(rebuild_indexes(side).get(path, "") for side in sides))
    assert merged == wanted if wanted else "- [" not in merged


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

"""Properties of the three-way merge, over random lessons that are alike enough to collide."""

from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from team_pitfalls.knowledge.markdown.render import render_file, render_lesson
from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.layout import get_lesson_path
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.lessons.sighting import Sighting, sort_sightings
from team_pitfalls.team import snapshot
from team_pitfalls.team.merge.files import merge_files, merge_index, rebuild_indexes
from team_pitfalls.team.merge.one_lesson import Conflict, merge_lesson

KEYS = "a.one", "a.two", "b.one"
SIGHTINGS = [Sighting(f"2026-03-0{day}T00:00:00Z", "task") for day in range(1, 7)]
NO_NPM = Check("command", ("npm",), catches=("npm",), allows=("ls",))
NO_YARN = Check("command", ("yarn",), catches=("yarn",), allows=("ls",))


def draw_subsets(items):
    """Like `st.sets`, but it gives ordered tuples, and with a single draw it is much quicker."""
    subsets = []
    for size in range(len(items) + 1):
        subsets += combinations(items, size)
    return st.sampled_from(subsets)


sighting_sets = draw_subsets(SIGHTINGS)

# A value that is listed twice is drawn more often, so that two sides often agree on it.
lesson_fields = st.fixed_dictionaries(
    {
        "rule": st.sampled_from(["First.", "First.", "Second.", "第三。"]),
        "type": st.sampled_from(["rule", "rule", "fact"]),
        "level": st.sampled_from(["directive", "constraint"]),
        "why": st.sampled_from([None, "Two\nlines"]),
        "tags": draw_subsets(["x", "y", "z"]),
        "checks": st.sampled_from([(), (NO_NPM,), (NO_YARN,)]),
        "seen": sighting_sets.map(sort_sightings),
        "reason": st.sampled_from([None, "Old.", "Wrong."]),
    }
)


def draw_lessons(key):
    def build(fields):
        status = "retired" if fields["reason"] else "active"
        return Lesson(key, "shop", status=status, **fields)

    return lesson_fields.map(build)


def render_files(lessons):
    """Return the text of each file that holds the lessons. An absent lesson is None."""
    sections_by_path = {}
    for lesson in filter(None, lessons):
        sections_by_path.setdefault(get_lesson_path(lesson), []).append(render_lesson(lesson))
    return {path: render_file(path, None, sections) for path, sections in sections_by_path.items()}


lessons = draw_lessons("a.one")
optional_lessons = st.none() | lessons
optional_lesson_per_key = [st.none() | draw_lessons(key) for key in KEYS]
lesson_files = st.tuples(*optional_lesson_per_key).map(render_files)


def swap_sides(conflict):
    return Conflict(ours=conflict.theirs, theirs=conflict.ours)


@given(optional_lessons, optional_lessons, optional_lessons)
def test_merging_a_lesson_is_symmetric(base, ours, theirs):
    forward = merge_lesson(base, ours, theirs)
    backward = merge_lesson(base, theirs, ours)

    if isinstance(backward, Conflict):
        assert forward == swap_sides(backward)
    else:
        assert forward == backward


@given(lesson_files, lesson_files, lesson_files)
def test_merging_files_is_symmetric(base, ours, theirs):
    forward = merge_files(base, ours, theirs)
    backward = merge_files(base, theirs, ours)

    assert forward.conflicts == [swap_sides(conflict) for conflict in backward.conflicts]
    if not forward.conflicts:
        assert forward.files == backward.files

    conflicting_ids = {conflict.lesson.id for conflict in forward.conflicts}
    backward_lessons = snapshot.lessons(backward.files)
    for lesson_id, lesson in snapshot.lessons(forward.files).items():
        if lesson_id not in conflicting_ids:
            assert backward_lessons[lesson_id] == lesson


@given(lesson_files, lesson_files)
def test_merging_with_an_unchanged_side_gives_the_other_side(base, changed):
    for merged in merge_files(base, base, changed), merge_files(base, changed, base):
        assert merged.files == changed
        assert merged.conflicts == []


@given(lessons, sighting_sets, sighting_sets)
def test_sightings_add_up_and_a_shared_one_counts_once(base, our_sightings, their_sightings):
    ours = base._replace(seen=sort_sightings({*base.seen, *our_sightings}))
    theirs = base._replace(seen=sort_sightings({*base.seen, *their_sightings}))

    merged = merge_lesson(base, ours, theirs)

    assert merged.seen == sort_sightings({*base.seen, *our_sightings, *their_sightings})


def take_lessons(base, source, keys):
    """Return the files of `base`, with the lessons under `keys` as `source` has them."""
    kept = [lesson for lesson in snapshot.lessons(base).values() if lesson.key not in keys]
    taken = [lesson for lesson in snapshot.lessons(source).values() if lesson.key in keys]
    return render_files(sorted(kept + taken))


@given(lesson_files, lesson_files, lesson_files)
def test_merging_an_index_alone_gives_the_index_of_the_merged_lessons(
    base, our_source, their_source
):
    # Each side changes lessons that the other leaves alone.
    ours = take_lessons(base, our_source, ["a.one"])
    theirs = take_lessons(base, their_source, ["a.two", "b.one"])
    path = "references/repos/shop/INDEX.md"
    indexes = [rebuild_indexes(files).get(path, "") for files in (base, ours, theirs)]

    merged_index = merge_index(path, *indexes)

    merged_files = merge_files(base, ours, theirs).files
    expected_index = rebuild_indexes(merged_files).get(path)
    if expected_index:
        assert merged_index == expected_index
    else:
        assert "- [" not in merged_index  # It lists no lesson.

"""Properties of the three-way merge, over lessons that are near enough to collide."""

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

"""Finding lessons that say the same thing under two keys."""

import shlex

import pytest

from team_pitfalls.knowledge.writer.duplicates import find_copies
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.lessons.sighting import Sighting


def make_lesson(key, rule="Use pnpm, not npm.", repo="shop", times_seen=1, day=1, **fields):
    sightings = (Sighting(f"2026-01-0{day}T00:00:00Z"),) * times_seen
    return Lesson(key, repo, rule, seen=sightings, **fields)


@pytest.mark.parametrize(
    ("first", "second", "kept_key"),
    [
        # The lesson that stays is the general one, the one seen most, or the one seen first.
        (make_lesson("a.one", times_seen=3), make_lesson("z.general", repo=None), "z.general"),
        (make_lesson("a.copy"), make_lesson("z.old", times_seen=3), "z.old"),
        (make_lesson("a.copy", day=2), make_lesson("z.old"), "z.old"),
        # Case, spacing and punctuation make no difference.
        (make_lesson("a.one"), make_lesson("z.two", "use `pnpm`  NOT npm"), "a.one"),
        (
            make_lesson("a.one", "用 pnpm，别用 npm。"),
            make_lesson("z.two", "用pnpm, 别用npm"),
            "a.one",
        ),
    ],
)
def test_two_lessons_with_the_same_words_are_copies_and_one_stays(first, second, kept_key):
    for lessons in [first, second], [second, first]:
        (merge,) = find_copies(lessons)
        assert merge.original.key == kept_key


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (make_lesson("a.one"), make_lesson("z.two", "Use npm, not pnpm.")),
        (make_lesson("a.one", "Use Python 3.11."), make_lesson("z.two", "Use Python 31.1.")),
        (make_lesson("a.one"), make_lesson("z.two", repo="blog")),
        (make_lesson("a.one"), make_lesson("a.one", repo=None)),
        (make_lesson("a.one"), make_lesson("z.two", status="retired")),
        (make_lesson("a.one", paths=("web/**",)), make_lesson("z.two", paths=("api/**",))),
    ],
    ids=["word order", "other number", "other repo", "same key", "retired", "other paths"],
)
def test_lessons_that_differ_in_meaning_or_scope_are_not_copies(first, second):
    assert list(find_copies([first, second])) == []
    assert list(find_copies([second, first])) == []


@pytest.mark.parametrize("layer", [(), ("--general",)], ids=["repo", "general"])
def test_lint_and_reflect_give_the_command_that_keeps_the_lesson_seen_most(world, pitfalls, layer):
    for _ in range(3):
        world.add("z.original", "Install packages with pnpm.", *layer)
    world.add("a.copy", "Install packages with pnpm.", *layer)

    (fault,) = pitfalls("lint", "--json").json["faults"]
    assert fault["code"] == "same-words"
    assert fault["key"] == "a.copy"
    assert fault["severity"] == "warning"

    command = fault["message"].partition("; run ")[2]
    (finding,) = pitfalls("reflect", "--json").json["findings"]
    assert finding["message"].endswith(command)

    _program, *args = shlex.split(command)
    pitfalls(*args)
    assert world.keys() == ["z.original"]
    assert world.show("z.original")["count"] == 4
    assert pitfalls("lint", "--json").json["faults"] == []

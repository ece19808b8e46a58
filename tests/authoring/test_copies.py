import shlex

import pytest

from team_pitfalls.authoring.copies import find_copies
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.lessons.sighting import Sighting


def lesson(key, rule="Use pnpm, not npm.", repo="shop", times=1, day=1, **fields):
    seen = (Sighting(f"2026-01-0{day}T00:00:00Z"),) * times
    return Lesson(key, repo, rule, seen=seen, **fields)


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        (lesson("a.copy"), lesson("z.old", times=3), "z.old"),
        (lesson("a.copy", day=2), lesson("z.old"), "z.old"),
        (lesson("a.one", times=3), lesson("z.general", repo=None), "z.general"),
        (lesson("a.one"), lesson("z.two", "use `pnpm`  NOT npm"), "a.one"),
        (lesson("a.one", "用 pnpm，别用 npm。"), lesson("z.two", "用pnpm, 别用npm"), "a.one"),
        (lesson("a.one"), lesson("z.two", "Use npm, not pnpm."), None),
        (lesson("a.one", "Use Python 3.11."), lesson("z.two", "Use Python 31.1."), None),
        (lesson("a.one"), lesson("z.two", repo="blog"), None),
        (lesson("a.one"), lesson("a.one", repo=None), None),
        (lesson("a.one"), lesson("z.two", status="retired"), None),
        (lesson("a.one", paths=("web/**",)), lesson("z.two", paths=("api/**",)), None),
    ],
)
def test_which_lessons_are_copies_and_which_one_stays(first, second, kept):
    for lessons in [first, second], [second, first]:
        assert [merge.original.key for merge in find_copies(lessons)] == ([kept] if kept else [])


@pytest.mark.parametrize("layer", [(), ("--general",)])
def test_lint_and_reflect_give_the_command_that_keeps_the_lesson_seen_most(world, pitfalls, layer):
    for _ in range(3):
        world.add("z.original", "Install packages with pnpm.", *layer)
    world.add("a.copy", "Install packages with pnpm.", *layer)
    (fault,) = pitfalls("lint", "--json").json["faults"]
    assert (fault["code"], fault["key"], fault["severity"]) == ("same-words", "a.copy", "warning")

    command = fault["message"].partition("; run ")[2]
    (finding,) = pitfalls("reflect", "--json").json["findings"]
    assert finding["message"].endswith(command)
    pitfalls(*shlex.split(command)[1:])
    assert world.keys() == ["z.original"] and world.show("z.original")["count"] == 4
    assert pitfalls("lint", "--json").json["faults"] == []

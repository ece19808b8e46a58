"""The starter lessons, which `--starter` adds to a knowledge base."""


def test_the_starter_lessons_have_no_sightings_and_leave_a_teams_own_alone(world):
    world.add("git.force-push", "Our own words.", "--general")

    world.pitfalls("apply", "--starter")

    world.pitfalls("lint")
    lessons = world.pitfalls("list", "--json").json["entries"]
    assert len(lessons) == 15
    assert sum(lesson["count"] for lesson in lessons) == 1
    assert world.show("git.force-push")["rule"] == "Our own words."


def test_init_can_add_the_starter_lessons(world):
    world.pitfalls("init", world.root / "new", "--starter")

    assert len(world.keys("list", "--kb", world.root / "new")) == 15

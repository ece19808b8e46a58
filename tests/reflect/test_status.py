"""What the lead sees: which lessons fire, and which have gone stale."""

import pytest

from tests.hook.events import Client
from tests.world import BLOCKS, NPM


def fire_and_review(world, session):
    chat = Client(world, "claude", session)
    chat.start()
    assert chat.shell("npm i private-name").block
    world.pitfalls("review", "--nothing", "Routine.", env={"CLAUDE_CODE_SESSION_ID": session})
    return world.show("deps.npm")["count"]


def test_a_check_that_fired_is_one_sighting_a_week_with_no_command_text(world):
    world.add("deps.npm", "Use bun.", *BLOCKS, *NPM)
    world.pitfalls("install", "claude", "--firings")
    assert [fire_and_review(world, session) for session in ("one", "two")] == [2, 2]
    assert b"private-name" not in b"".join(world.lessons().values())
    assert "█ deps.npm, 2×" in world.pitfalls("status").out


def test_firings_can_be_turned_off_again(world):
    world.add("deps.npm", "Use bun.", *BLOCKS, *NPM)
    world.pitfalls("install", "claude", "--firings")
    world.pitfalls("install", "claude", "--no-firings")
    assert fire_and_review(world, "one") == 1


def findings(world):
    found = world.pitfalls("status", "--json").json["attention"]
    assert all("pitfalls " in finding["message"] for finding in found)
    return [(finding["kind"], finding["keys"]) for finding in found]


@pytest.mark.parametrize(
    ("kind", "lesson", "file", "content"),
    [
        ("missing-path", ["Keep it pure.", "--path", "core/**"], "core/a.py", "x"),
        ("missing-target", ["Run `make lint`."], "Makefile", "lint:\n\ttrue\n"),
        ("missing-script", ["Run `npm run e2e`."], "package.json", '{"scripts": {"e2e": "x"}}'),
    ],
)
def test_what_a_lesson_names_must_exist(world, kind, lesson, file, content):
    world.add("a.b", *lesson)
    assert findings(world) == [(kind, ["a.b"])]
    world.write(file, content)
    assert findings(world) == []


def test_one_command_confirms_all_the_lessons_of_a_source_that_changed(world):
    world.write("AGENTS.md", "Be brief.\n")
    world.commit()
    lesson = {"rule": "Be brief.", "source": "AGENTS.md", "at": "2020-01-01"}
    world.apply(*({"key": key, **lesson} for key in ("a.b", "a.c", "a.d")))
    world.add("a.d", "--note", "It came up again.")
    assert findings(world) == [("changed-source", ["a.b", "a.c"])]
    message = world.pitfalls("status", "--json").json["attention"][0]["message"]
    world.run("sh", "-c", message.partition("all with: ")[2])
    assert findings(world) == []


def test_only_checks_that_each_forbid_what_the_other_allows_contradict(world):
    world.add("deps.npm", "Use bun.", *NPM)
    world.add("deps.yarn", "Use bun.", "--forbid-command", "yarn", "--catches", "yarn", *NPM[-2:])
    assert findings(world) == []
    world.add(
        "deps.bun", "Use npm.", "--forbid-command", "bun", "--catches", "bun i", "--allows", "npm i"
    )
    assert findings(world) == [("contradiction", ["deps.bun", "deps.npm"])]

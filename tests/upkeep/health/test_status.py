"""`status` shows which checks have fired, and which lessons need attention."""

import pytest

from tests.agents.hook.events import Client
from tests.world import BLOCKS, NPM


def fire_check_and_review(world, session):
    """Have `deps.npm` deny a command in a new conversation, and end that with a review."""
    agent = Client(world, "claude", session)
    agent.start()
    assert agent.shell("npm i private-name").block
    world.pitfalls("review", "--nothing", "Routine.", env={"CLAUDE_CODE_SESSION_ID": session})


def test_status_counts_the_firings_of_a_check_which_add_no_sighting(world):
    world.add("deps.npm", "Use bun.", *BLOCKS, *NPM)

    for session in "one", "two":
        fire_check_and_review(world, session)

    assert world.show("deps.npm")["count"] == 1
    assert b"private-name" not in b"".join(world.lessons().values())
    assert world.pitfalls("status", "--json").json["fired"] == {"deps.npm": 2}


def list_findings(world):
    """Return the kind and the keys of each finding, and check that each suggests a command."""
    findings = world.pitfalls("status", "--json").json["attention"]
    for finding in findings:
        assert "pitfalls " in finding["message"]
    return [(finding["kind"], finding["keys"]) for finding in findings]


@pytest.mark.parametrize(
    ("kind", "add_args", "file", "content"),
    [
        ("missing-path", ["Keep it pure.", "--path", "core/**"], "core/a.py", "x"),
        ("missing-target", ["Run `make lint`."], "Makefile", "lint:\n\ttrue\n"),
        ("missing-script", ["Run `npm run e2e`."], "package.json", '{"scripts": {"e2e": "x"}}'),
    ],
)
def test_a_lesson_is_reported_until_what_it_names_exists(world, kind, add_args, file, content):
    world.add("a.b", *add_args)
    assert list_findings(world) == [(kind, ["a.b"])]

    world.write(file, content)
    assert list_findings(world) == []


def test_one_command_confirms_all_the_lessons_of_a_source_that_changed(world):
    world.write("AGENTS.md", "Be brief.\n")
    world.commit()
    old_lesson = {"rule": "Be brief.", "source": "AGENTS.md", "at": "2020-01-01"}
    world.apply(
        {"key": "a.b", **old_lesson},
        {"key": "a.c", **old_lesson},
        {"key": "a.d", **old_lesson},
    )
    # A sighting after the change already confirms this one.
    world.add("a.d", "--note", "It came up again.")
    assert list_findings(world) == [("changed-source", ["a.b", "a.c"])]

    [finding] = world.pitfalls("status", "--json").json["attention"]
    command = finding["message"].partition("all with: ")[2]
    world.run("sh", "-c", command)
    assert list_findings(world) == []


def test_two_checks_contradict_only_if_each_forbids_what_the_other_allows(world):
    npm_check = "--forbid-command", "npm", "--catches", "npm i", "--allows", "bun i"
    yarn_check = "--forbid-command", "yarn", "--catches", "yarn", "--allows", "bun i"
    bun_check = "--forbid-command", "bun", "--catches", "bun i", "--allows", "npm i"

    world.add("deps.npm", "Use bun.", *npm_check)
    world.add("deps.yarn", "Use bun.", *yarn_check)
    assert list_findings(world) == []

    world.add("deps.bun", "Use npm.", *bun_check)
    assert list_findings(world) == [("contradiction", ["deps.bun", "deps.npm"])]

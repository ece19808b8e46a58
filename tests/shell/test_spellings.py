"""One rule says when two commands are the same, for forbidding and for requiring."""

import json
import shlex

import pytest

from team_pitfalls.checks.evidence import LineEvidence, required
from team_pitfalls.shell.script import read_shell

SAME = [
    ("npm test", "npm run test"),
    ("pnpm lint", "pnpm run lint"),
    ("yarn build", "yarn run build"),
    ("./ci.sh", "sh ci.sh"),
    ("./ci.sh", "bash ./ci.sh"),
    ("bash tools/ci.sh", "tools/ci.sh"),
    ("./gen.ts", "bun gen.ts"),
    ("python3 gen.py", "./gen.py"),
    ("pytest tests", "pytest tests/"),
]
DIFFERENT = [
    ("bun test", "bun run test"),
    ("npm install", "npm run install"),
    ("pnpm publish", "pnpm run publish"),
    ("./ci.sh", "cat ci.sh"),
    ("./ci.sh", "bash -n ci.sh"),
    ("./gen.ts", "python gen.ts"),
    ("pytest tests", "pytest tests/unit"),
]
BOTH_WAYS = [
    (*pair, is_same)
    for pairs, is_same in ((SAME, True), (DIFFERENT, False))
    for one, other in pairs
    for pair in ((one, other), (other, one))
]


def counts_as(line, wanted):
    script = read_shell(f"{line} && git push")
    return LineEvidence(script).holds(required(wanted), script.commands[-1])


@pytest.mark.parametrize(("named", "typed", "is_same"), BOTH_WAYS)
def test_requiring(named, typed, is_same):
    assert counts_as(typed, named) == is_same


@pytest.mark.parametrize(("named", "typed", "is_same"), BOTH_WAYS)
def test_forbidding_through_the_hook(world, named, typed, is_same):
    world.add(
        *("x.one", "A rule.", "--level", "constraint", "--forbid-command", named),
        *("--catches", named, "--allows", "ls"),
    )
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": typed}}
    reply = world.pitfalls("hook", "claude", stdin=json.dumps(event)).json
    assert ("reason" in reply) == is_same


def test_a_spelling_that_an_example_allows_stays_allowed(world):
    flags = "--forbid-command 'npm test' --catches 'npm test' --allows 'npm run test'"
    world.add("x.one", "A rule.", "--level", "constraint", *shlex.split(flags))
    world.pitfalls("check", "--command", "npm test", code=1)
    world.pitfalls("check", "--command", "npm run test -- --watch")


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        ("cd web && npm run build && cd ..", True),
        ("(cd web && npm run build)", True),
        ("npm --prefix web run build", True),
        ("npm run build", False),
        ("cd api && npm run build && cd ..", False),
    ],
)
def test_a_required_command_with_a_folder_must_run_there(line, counts):
    assert counts_as(line, "cd web && npm run build") == counts


def test_switches_that_only_change_the_report_may_be_grouped():
    assert counts_as("pytest -xv tests", "pytest tests")
    assert not counts_as("pytest -xk tests", "pytest tests")


def test_an_exported_variable_is_an_assignment(world):
    flags = "--forbid-command deploy --unless STAGE=test --catches deploy"
    allowed = "--allows", "STAGE=test deploy"
    world.add("x.one", "A rule.", "--level", "constraint", *flags.split(), *allowed)
    world.pitfalls("check", "--command", "export STAGE=test; deploy")
    world.pitfalls("check", "--command", "STAGE=test; deploy", code=1)
    world.pitfalls("check", "--command", "(export STAGE=test); deploy", code=1)

"""When a line has passed a required command, on the files that it goes on with."""

import pytest

from team_pitfalls.checks.evidence import LineEvidence, required
from team_pitfalls.shell.script import read_shell


def may_push(line, require="make check", on_record=False):
    script = read_shell(line)
    (push,) = [command for command in script.commands if command.words[:2] == ("git", "push")]
    return LineEvidence(script, on_record=lambda words: on_record).holds(required(require), push)


@pytest.mark.parametrize(
    ("before", "passed"),
    [
        ("make check &&", True),
        ("make check;", False),
        ("make check ||", False),
        ("! make check &&", False),
        ("make check || true &&", False),
        ("make check & wait &&", False),
        ("make check | tail &&", False),
        ("set -o pipefail; make check 2>&1 | tail &&", True),
        ("set -e; make check;", True),
        ("set -euo pipefail\nmake check | tail\necho ok\n", True),
        ("set -e; set +e; make check;", False),
        ("set -e; make check && echo ok;", False),
        ("set -e; make check | tail;", False),
        ("(set -e; make check; echo ok) &&", False),  # bash ignores -e in a condition
        ("make check || exit 1;", True),
        ("make check || { echo no; exit; };", True),
        ("make check || (exit 1);", False),
        ("if ! make check; then exit 1; fi;", True),
        ("out=$(make check) &&", True),
        ("echo $(make check) &&", False),
        ("until make check; do sleep 1; done;", True),
        ("timeout 60 make -j4 lint check &&", True),
        ("make -j 4 -s check &&", True),
        ("make -n check &&", False),
        ("make -i check &&", False),
        ("make -C docs check &&", False),
        ("make check && echo x >> a &&", False),
        ("make check && git pull --rebase &&", False),
        ("make check && ruff format &&", False),
        ("make check && git switch -c topic && git commit -am Work &&", True),
        ("sed -i s/a/b/ a && make check > log &&", True),
    ],
)
def test_what_has_passed_before_a_push(before, passed):
    assert may_push(f"{before} git push") == passed


def test_a_condition_counts_in_its_own_branch_alone():
    assert may_push("if make check; then git push; fi")
    assert not may_push("if make check; then :; else git push; fi")


@pytest.mark.parametrize(
    ("line", "holds"),
    [("git commit -am x && git push > log", True), ("rm a; git push", False)],
)
def test_a_pass_on_record_lasts_until_the_line_edits(line, holds):
    assert may_push(line, on_record=True) == holds


@pytest.mark.parametrize(
    ("require", "run", "counts"),
    [
        ("pnpm check", "pnpm run check", True),
        ("npm run test", "npm test --silent", True),
        ("bun run test", "bun test", False),
        ("mypy", "uv run --env-file .env mypy", True),
        ("pytest", ".venv/bin/pytest -q", True),
        ("pytest", "pytest tests/one.py", False),
        ("./scripts/test.sh", "bash scripts/test.sh", True),
        ("./scripts/test.sh", "cd scripts && ./test.sh", True),
        ("./scripts/test.sh", "./docs/test.sh", False),
        ("make lint && make test", "make test lint", True),
        ("make lint && make test", "make test", False),
    ],
)
def test_which_spellings_are_one_command(require, run, counts):
    assert may_push(f"{run} && git push", require) == counts


@pytest.mark.parametrize(
    ("line", "proved"),
    [
        ("cd . && make check && echo ok", True),
        ("set -e\nmake check\necho ok", True),
        ("set -o pipefail; make check 2>&1 | tail -20", True),
        ("make check || exit 1; git status", True),
        ("make check || exit 0", False),
        ("make check; echo done", False),
        ("make check && ./anything", False),
        ("make check && touch a", False),
    ],
)
def test_what_a_zero_exit_proves_of_the_files_that_are_left(line, proved):
    script = read_shell(line)
    checks = [command for command in script.commands if command.words[0] == "make"]
    assert (required("make check") <= LineEvidence(script).proved(checks)) == proved


@pytest.mark.parametrize("line", ["a || b", "a; b", "a | b", "$TOOL check", "a 'b", ""])
def test_a_requirement_must_be_plain(line):
    assert not required(line)

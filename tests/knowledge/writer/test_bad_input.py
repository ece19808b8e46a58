"""Bad arguments and bad plans are refused with the cause, and nothing is saved."""

import pytest

from tests.world import NPM, TOKEN


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["nodot", "Rule."], "area.symptom"),
        (["index.x", "Rule."], "reserved"),
        (["a." + "k" * 100, "Rule."], "100"),
        (["a.b", "x" * 1001], "1,000"),
        (["a.b", "Rule.", "--why", "x" * 10_001], "10,000"),
        (["a.b", " "], "RULE"),
        (["a.b", f"Use {TOKEN}."], "secret"),
        (["a.b", "Rule.", "--note", "postgres://app:s3cr3tpass@db/x"], "secret"),
        (["a.b", "Safe\u202eevil"], "U+202E"),
        (["a.b", b"caf\xe9"], "UTF-8"),
        (["a.b", "Rule.", "--path", "src/{a,b}"], "separately"),
        (["a.b", "Rule.", "--forbid-command", "npm"], "--catches"),
        (["a.b", "Rule.", *NPM, "--catches", "yarn"], "does not catch"),
        (["a.b", "Rule.", *NPM, "--allows", "npm ci"], "allowed example"),
        (["a.b", "Rule.", *NPM, "--forbid-path", "x"], "one kind"),
        (["a.b", "Rule.", "--forbid-text", "(", "--catches", "(", "--allows", "x"], "not valid"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(world, args, cause):
    files_before = world.lessons()

    refusal = world.pitfalls("add", *args, code=2)

    assert cause in refusal.err
    assert TOKEN not in refusal.text
    assert refusal.out == ""
    assert world.lessons() == files_before


def test_a_rule_that_only_mentions_secrets_is_accepted(world):
    # The emoji contains a zero-width joiner, which must not be taken for hidden text.
    rule = "Never log the password, nor postgres://user:password@host, nor a ghp_ token. 👩‍💻"

    world.add("log.secrets", rule)

    assert world.show("log.secrets")["rule"] == rule


@pytest.mark.parametrize(
    "line",
    [
        pytest.param('{"key": "a.b"', id="cut short"),
        pytest.param("[]", id="not an object"),
        pytest.param('{"key": "a.b", "rul": "Typo."}', id="unknown field"),
        pytest.param('{"key": "a.b", "rule": 7}', id="wrong type"),
        pytest.param('{"key": "a.b", "rule": "x", "rule": "y"}', id="doubled field"),
        pytest.param('{"key": "a.b", "rule": "x", "at": "yesterday"}', id="bad date"),
        pytest.param('{"key": "a.ok", "rule": "Other words."}', id="contradicts line 1"),
        pytest.param('{"op": "update", "key": "a.missing", "rule": "x"}', id="unknown key"),
    ],
)
def test_a_plan_with_one_bad_line_is_refused_whole_with_the_line_number(world, line):
    plan = world.write("plan.jsonl", f'{{"key": "a.ok", "rule": "Fine."}}\n\n{line}\n')

    assert "plan.jsonl:3: " in world.pitfalls("apply", plan, code=2).err
    assert world.keys() == []

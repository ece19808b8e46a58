import json

import pytest
from hypothesis import given
from jsonschema import validate

from team_pitfalls.formats.parse import parse, parse_bytes
from team_pitfalls.formats.render import render_entry, render_file
from team_pitfalls.lessons.lesson import CHECK_LABELS, CONTENT, FIELDS, LEVELS, TYPES
from tests.formats.strategies import entries
from tests.world import NPM, ROOT

PATH = "references/git.md"
CLEAN = """\
---
format: 1
---

# git

## git.force-push

Never force-push a shared branch.

- **Level:** constraint
- **Why:** It erased two commits.
- **Tags:** `push`, `推送`
- **Forbid command:** `git push --force|-f`
- **Catches:** `git push -f`
- **Allows:** `git push`
- **Seen:** 2026-12-01T09:30:12Z in `checkout-retry`
"""


@given(entries("git.one"), entries("git.二"))
def test_any_text_survives_and_rendering_is_a_fixed_point(first, second):
    text = render_file(PATH, None, map(render_entry, [first, second]))
    document = parse_bytes(PATH, text.encode())
    assert (document.faults, document.entries) == ((), (first, second))
    assert render_file(PATH, document.header, map(render_entry, document.entries)) == text


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n- ", "\n* "),
        CLEAN.replace("Level", "LEVEL").replace("Forbid command", "forbid Command"),
        CLEAN.replace("\n- ", "\n\n\n- "),
        CLEAN.replace("\n", "  \n"),
        CLEAN.replace(":**", "**:"),
        CLEAN.replace("`push`, `推送`", "push，推送"),
        CLEAN.replace("git.force-push", "Git.Force_Push"),
        CLEAN.replace("a shared", "a\nshared"),
        CLEAN.rstrip(),
    ],
)
def test_hand_edits_read_the_same(typed):
    document = parse_bytes(PATH, typed.encode())
    assert (document.faults, document.entries) == ((), parse(PATH, CLEAN).entries)


def test_format_1_opens_whole():
    (entry,) = parse(PATH, CLEAN).entries
    assert render_file(PATH, None, [render_entry(entry)]) == CLEAN
    assert entry.check.patterns == ("git push --force|-f",)
    assert entry.seen[0].task == "checkout-retry"


def test_values_that_look_like_other_things_come_back_as_given(world):
    values = ["`make test` hangs", "*.lock", "fix: retry", "see PR #12", "no", "1.10", "007"]
    lines = [{"key": f"a.k{n}", "rule": v, "why": v, "tags": [v]} for n, v in enumerate(values)]
    world.apply(*lines)
    world.run("rm", "-r", world.kb / ".pitfalls")
    stored = world.pitfalls("list", "--json").json["entries"]
    assert [{name: entry[name] for name in lines[0]} for entry in stored] == lines


def test_the_schemas_follow_the_fields(world):
    entry, plan = (
        json.loads((ROOT / f"templates/{name}.schema.json").read_text())
        for name in ("entry", "plan")
    )
    world.add("deps.bun", "Use bun.", *NPM)
    validate(shown := world.show("deps.bun"), entry)
    assert set(shown) == set(entry["properties"]) > {field.name for field in FIELDS}
    assert all(plan["properties"][name] == entry["properties"][name] for name in CONTENT)
    assert set(entry["properties"]["type"]["enum"]) == {*TYPES, None}
    assert set(entry["properties"]["level"]["enum"]) == {*LEVELS, None}
    assert entry["properties"]["check"]["properties"]["kind"]["enum"] == list(CHECK_LABELS)

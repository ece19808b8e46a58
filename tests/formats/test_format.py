import json

import pytest
from hypothesis import given
from jsonschema import validate

from team_pitfalls.formats.parse import parse, parse_bytes
from team_pitfalls.formats.render import render_file, render_lesson
from tests.formats.strategies import lessons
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


@given(lessons("git.one"), lessons("git.二"))
def test_any_text_survives_and_rendering_is_a_fixed_point(first, second):
    text = render_file(PATH, None, map(render_lesson, [first, second]))
    document = parse_bytes(PATH, text.encode())
    assert (document.faults, document.lessons) == ((), (first, second))
    assert render_file(PATH, document.header, map(render_lesson, document.lessons)) == text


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
    assert (document.faults, document.lessons) == ((), parse(PATH, CLEAN).lessons)


def test_format_1_opens_whole():
    (lesson,) = parse(PATH, CLEAN).lessons
    assert render_file(PATH, None, [render_lesson(lesson)]) == CLEAN
    assert lesson.check.patterns == ("git push --force|-f",)
    assert lesson.seen[0].task == "checkout-retry"


def test_values_that_look_like_other_things_come_back_as_given(world):
    values = ["`make test` hangs", "*.lock", "fix: retry", "see PR #12", "no", "1.10", "007"]
    lines = [{"key": f"a.k{n}", "rule": v, "why": v, "tags": [v]} for n, v in enumerate(values)]
    world.apply(*lines)
    world.run("rm", "-r", world.kb / ".pitfalls")
    stored = world.pitfalls("list", "--json").json["entries"]
    assert [{name: lesson[name] for name in lines[0]} for lesson in stored] == lines


def test_the_published_schema_describes_all_that_show_prints(world):
    schema = json.loads((ROOT / "templates/entry.schema.json").read_text())
    world.add("deps.bun", "Use bun.", *NPM)
    shown = world.show("deps.bun")
    validate(shown, schema)
    assert set(shown) == set(schema["properties"])

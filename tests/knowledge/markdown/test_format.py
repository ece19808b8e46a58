"""Lessons are written to Markdown and read back without loss, even after edits by hand."""

import json
import shutil

import pytest
from hypothesis import given
from jsonschema import validate

from team_pitfalls.knowledge.markdown.parse import parse, parse_bytes
from team_pitfalls.knowledge.markdown.render import render_file, render_lesson
from tests.knowledge.markdown.strategies import draw_lessons
from tests.world import NPM, ROOT

PATH = "references/git.md"
TIDY_FILE = """\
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


def render(lessons, header=None):
    return render_file(PATH, header, [render_lesson(lesson) for lesson in lessons])


@given(draw_lessons("git.one"), draw_lessons("git.二"))
def test_any_lessons_are_read_back_unchanged_and_render_to_the_same_text_again(first, second):
    text = render([first, second])

    document = parse_bytes(PATH, text.encode())

    assert document.faults == ()
    assert document.lessons == (first, second)
    assert render(document.lessons, document.header) == text


HAND_EDITS = {
    "byte order mark": "\ufeff" + TIDY_FILE,
    "Windows line ends": TIDY_FILE.replace("\n", "\r\n"),
    "stars for bullets": TIDY_FILE.replace("\n- ", "\n* "),
    "case of labels": TIDY_FILE.replace("Level", "LEVEL").replace(
        "Forbid command", "forbid Command"
    ),
    "blank lines between fields": TIDY_FILE.replace("\n- ", "\n\n\n- "),
    "trailing spaces": TIDY_FILE.replace("\n", "  \n"),
    "colon outside the bold": TIDY_FILE.replace(":**", "**:"),
    "bare tags and a Chinese comma": TIDY_FILE.replace("`push`, `推送`", "push，推送"),
    "capitals and underscore in the key": TIDY_FILE.replace("git.force-push", "Git.Force_Push"),
    "wrapped rule": TIDY_FILE.replace("a shared", "a\nshared"),
    "no final newline": TIDY_FILE.rstrip(),
}


@pytest.mark.parametrize("text", HAND_EDITS.values(), ids=HAND_EDITS)
def test_a_file_that_was_edited_by_hand_reads_the_same(text):
    document = parse_bytes(PATH, text.encode())

    assert document.faults == ()
    assert document.lessons == parse(PATH, TIDY_FILE).lessons


WITH_PATHS = TIDY_FILE.replace("- **Tags", "- **Paths:** `src/**`\n- **Tags")


@pytest.mark.parametrize(
    "value", ["constraint", "`src/**`", "`推送`", "`git push --force|-f`", "`checkout-retry`"]
)
@pytest.mark.parametrize("before_remark", ["\n", "\n  "])
def test_a_remark_under_a_value_is_a_fault_and_changes_nothing(value, before_remark):
    text = WITH_PATHS.replace(f"{value}\n", f"{value}{before_remark}we agreed\n")

    document = parse(PATH, text)

    assert document.lessons == parse(PATH, WITH_PATHS).lessons
    (fault,) = document.faults
    assert fault.code == "stray-text"
    assert "we agreed" in text.splitlines()[fault.line - 1]


@pytest.mark.parametrize(
    "typed",
    [
        "`src/**` we agreed",
        "`src/**`\n\n  we agreed",
        "src/**\nwe agreed",
        "src/** (we agreed)",
        "src/** # we agreed",
        "src/** we agreed",
    ],
)
def test_a_remark_beside_a_glob_is_a_fault_and_changes_nothing(typed):
    document = parse(PATH, WITH_PATHS.replace("`src/**`", typed))

    assert document.lessons[0].paths == ("src/**",)
    assert "we agreed" in document.faults[0].message


@pytest.mark.parametrize(
    "typed", ["`a b/*`,\n  `c`", "a b/*,\nc", "`a b/*`, c", "\n  - a b/*\n  - c"]
)
def test_a_list_of_globs_may_go_on_in_any_way(typed):
    document = parse(PATH, WITH_PATHS.replace("`src/**`", typed))

    assert document.faults == ()
    assert document.lessons[0].paths == ("a b/*", "c")


def test_a_file_in_format_1_is_read_in_full_and_written_back_the_same():
    (lesson,) = parse(PATH, TIDY_FILE).lessons

    assert lesson.check.patterns == ("git push --force|-f",)
    assert lesson.seen[0].task == "checkout-retry"
    assert render([lesson]) == TIDY_FILE


def test_values_that_look_like_markup_or_numbers_come_back_as_given(world):
    values = ["`make test` hangs", "*.lock", "fix: retry", "see PR #12", "no", "1.10", "007"]
    written_lessons = [
        {"key": f"a.k{number}", "rule": value, "why": value, "tags": [value]}
        for number, value in enumerate(values)
    ]
    world.apply(*written_lessons)
    shutil.rmtree(world.kb / ".pitfalls")  # Without the cache, the files have to be parsed.

    listed_lessons = world.pitfalls("list", "--json").json["entries"]

    for listed, written in zip(listed_lessons, written_lessons, strict=True):
        assert {field: listed[field] for field in written} == written


def test_the_published_schema_describes_all_that_show_prints(world):
    schema = json.loads((ROOT / "templates/entry.schema.json").read_text())
    world.add("deps.bun", "Use bun.", *NPM)

    lesson = world.show("deps.bun")

    validate(lesson, schema)
    assert set(lesson) == set(schema["properties"])

"""`pitfalls diff` describes changed lessons to a reviewer, in Markdown."""

import re
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt

from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.team.diff import report
from tests.world import BLOCKS, NPM


def test_the_report_shows_wording_checks_shadows_look_alikes_and_cost(world, pitfalls):
    world.add("deps.npm", "Install packages with bun.", "--general", *NPM, *BLOCKS)
    world.apply(
        {"key": "a.old", "rule": "old."},
        {"key": "a.seen", "rule": "seen."},
        {"key": "a.word", "rule": "word."},
    )
    world.commit(cwd=world.kb)
    assert pitfalls("diff").out == "No lesson changed.\n"

    world.add("deps.npm", "Here, npm is fine.", "--repo", "legacy")
    world.add("deps.bun", "Install all packages with bun.", *NPM)
    world.apply(
        {"op": "retire", "key": "a.old", "reason": "Gone."},
        {"op": "update", "key": "a.word", "rule": "Better words."},
        {"key": "a.seen"},
        {"key": "a.seen"},
    )
    diff = pitfalls("diff").out

    assert "| retired | `a.old` | shop | No longer: old. Reason: Gone. |" in diff
    assert "| reworded | `a.word` | shop | directive: Better words. Was: word. |" in diff
    assert (
        "- Loosened, no longer enforced: `deps.npm` (legacy) blocks (`forbid command: npm`)" in diff
    )
    assert "- Newly enforced: `deps.bun` (shop) warns" in diff
    assert "- `deps.npm` (legacy) shadows the general lesson" in diff
    assert "- `deps.bun` (shop) looks like `deps.npm`" in diff
    assert "of 2,000 tokens always loaded" in diff
    assert "Seen again: `a.seen` (shop) +2." in diff

    world.commit(cwd=world.kb)
    assert pitfalls("diff", "HEAD~", "HEAD").out == diff
    assert "not a commit" in pitfalls("diff", "nowhere", code=2).err


def parse_table_cells(markdown):
    """Return the cells of a table's body, row after row, as GitHub would parse them."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    return [content for opening, content in pairwise(tokens) if opening.type == "td_open"]


def test_a_lessons_text_cannot_break_the_table_or_inject_markup(world, pitfalls):
    texts = [
        "a | b \\| c `d|e` `f\\|<b>g` \\",
        "<img src=x> </table> <!-- [link](http://x) ![i](y) **bold** ~~no~~",
        "` <script> ``",
        "```",
    ]
    lessons = [
        {"key": f"a.k{number}", "rule": text, "why": f"\n# {text}\n` <i> `"}
        for number, text in enumerate(texts)
    ]
    world.commit(cwd=world.kb)
    world.apply(*lessons)

    cells = parse_table_cells(pitfalls("diff").out)

    # The table has four columns: the kind of change is first, and the lesson's text is last.
    assert [cell.content for cell in cells[::4]] == ["added"] * len(texts)
    for cell in cells[3::4]:
        assert "<i>" in cell.children[-1].content

    markup_types = set()
    for cell in cells:
        markup_types.update(child.type for child in cell.children)
    assert markup_types == {"text", "code_inline"}


def make_lesson(kind, *patterns, level="constraint", require=None, **fields):
    """Return a lesson with one check of the given kind."""
    check = Check(kind, patterns, require=require)
    return Lesson("a.b", "shop", "Rule.", level=level, checks=(check,), **fields)


NO_NPM = make_lesson("command", "npm")
NO_NPM_OR_YARN = make_lesson("command", "npm", "yarn")
NPM_WARNING = make_lesson("command", "npm", level="directive")
NO_CHECK = NO_NPM._replace(checks=())
NO_LOGS = make_lesson("text", "log")
NO_LOGS_IN_SRC = make_lesson("text", "log", paths=("src/**",))
UNENFORCED = "Loosened, no longer enforced"

# Each case has the old lesson, the new one, and the labels in the report's section "Checks".
CHECK_CHANGES = {
    "pattern added": (NO_NPM, NO_NPM_OR_YARN, ["Tightened"]),
    "level raised": (NPM_WARNING, NO_NPM, ["Tightened"]),
    "paths removed": (NO_LOGS_IN_SRC, NO_LOGS, ["Tightened"]),
    "pattern removed": (NO_NPM_OR_YARN, NO_NPM, ["Loosened"]),
    "pattern narrowed": (NO_NPM, make_lesson("command", "npm install"), ["Loosened"]),
    "level lowered": (NO_NPM, NPM_WARNING, ["Loosened"]),
    "kind changed": (NO_NPM, make_lesson("path", "npm"), ["Loosened"]),
    "paths added": (NO_LOGS, NO_LOGS_IN_SRC, ["Loosened"]),
    "exception added": (
        make_lesson("path", "a/**"),
        make_lesson("path", "a/**", "!a/b"),
        ["Loosened"],
    ),
    "required command changed": (
        make_lesson("evidence", "x", require="y"),
        make_lesson("evidence", "x", require="true"),
        ["Loosened"],
    ),
    "check removed": (NO_NPM, NO_CHECK, [UNENFORCED]),
    "made a request": (NO_NPM, NO_NPM._replace(type="request"), [UNENFORCED]),
    "retired": (NO_NPM, NO_NPM._replace(status="retired"), [UNENFORCED]),
    "check added": (NO_CHECK, NO_NPM, ["Newly enforced"]),
    "only explained": (NO_NPM, NO_NPM._replace(why="It broke the lockfile."), []),
}


@pytest.mark.parametrize(("old", "new", "labels"), CHECK_CHANGES.values(), ids=CHECK_CHANGES)
def test_a_change_to_a_check_is_labelled_as_tighter_or_looser(old, new, labels):
    diff = report({old.id: old}, {new.id: new}, budget=2000)

    assert re.findall(r"\*\*Checks\*\*\n\n- ([^:]+):", diff) == labels


def test_rules_that_only_share_a_subject_are_not_look_alikes(world, pitfalls):
    world.apply(
        {"key": "test.unit", "rule": "Run the unit tests before you commit."},
        {"key": "test.slow", "rule": "Never run the slow tests before you commit a draft."},
    )

    assert "Look-alikes" not in pitfalls("diff").out


def test_changes_to_a_projects_own_lessons_are_shown_before_the_teams(world, pitfalls):
    # The team's knowledge base is installed, and the project gets one of its own as well.
    pitfalls("install", "claude", "--kb", world.kb)
    del world.env["PITFALLS_KB"]
    pitfalls("init")
    world.add("py.print", "Log.")
    world.commit()

    world.git("switch", "-qc", "work")
    pitfalls("retire", "py.print", "--reason", "In the way.")
    world.add("git.sign", "Sign.", "--general")
    assert re.search(r"(?s)project's.*py\.print.*team's.*git\.sign", pitfalls("diff").out)

    world.commit()
    assert "| retired | `py.print`" in pitfalls("diff", "main", "HEAD").out

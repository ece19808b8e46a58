"""What a reviewer is shown."""

import re

import pytest
from markdown_it import MarkdownIt

from team_pitfalls.lessons.check import Check
from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.team.diff import report
from tests.world import BLOCKS, NPM


def test_a_reviewer_sees_words_checks_shadows_look_alikes_and_cost(world, pitfalls):
    world.add("deps.npm", "Install packages with bun.", "--general", *NPM, *BLOCKS)
    world.apply(*({"key": f"a.{name}", "rule": f"{name}."} for name in ("old", "seen", "word")))
    world.commit(cwd=world.kb)
    assert pitfalls("diff").out == "No lesson changed.\n"
    world.add("deps.npm", "Here, npm is fine.", "--repo", "legacy")
    world.add("deps.bun", "Install all packages with bun.", *NPM)
    world.apply(
        {"op": "retire", "key": "a.old", "reason": "Gone."},
        {"op": "update", "key": "a.word", "rule": "Better words."},
        *[{"key": "a.seen"}] * 2,
    )
    shown = pitfalls("diff").out
    for part in (
        "| retired | `a.old` | shop | No longer: old. Reason: Gone. |",
        "| reworded | `a.word` | shop | directive: Better words. Was: word. |",
        "- Loosened, no longer enforced: `deps.npm` (legacy) blocks (`forbid command: npm`)",
        "- Newly enforced: `deps.bun` (shop) warns",
        "- `deps.npm` (legacy) shadows the general lesson",
        "- `deps.bun` (shop) looks like `deps.npm`",
        "of 2,000 tokens always loaded",
        "Seen again: `a.seen` (shop) +2.",
    ):
        assert part in shown
    world.commit(cwd=world.kb)
    assert pitfalls("diff", "HEAD~", "HEAD").out == shown
    assert "not a commit" in pitfalls("diff", "nowhere", code=2).err


def test_text_cannot_break_the_table_or_inject_markup(world, pitfalls):
    texts = [
        "a | b \\| c `d|e` `f\\|<b>g` \\",
        "<img src=x> </table> <!-- [link](http://x) ![i](y) **bold** ~~no~~",
        "` <script> ``",
        "```",
    ]
    world.commit(cwd=world.kb)
    world.apply(
        *({"key": f"a.k{n}", "rule": t, "why": f"\n# {t}\n` <i> `"} for n, t in enumerate(texts))
    )
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(pitfalls("diff").out)
    cells = [tokens[at + 1] for at, token in enumerate(tokens) if token.type == "td_open"]
    assert [cell.content for cell in cells[::4]] == ["added"] * len(texts)
    assert {part.type for cell in cells for part in cell.children} == {"text", "code_inline"}
    assert all("<i>" in cell.children[-1].content for cell in cells[3::4])


def guard(kind, *patterns, level="constraint", require=None, **fields):
    check = Check(kind, patterns, require=require)
    return Lesson("a.b", "shop", "Rule.", level=level, checks=(check,), **fields)


NO_NPM = guard("command", "npm")
NO_LOGS = guard("text", "log", paths=("src/**",))


@pytest.mark.parametrize(
    ("old", "new", "label"),
    [
        (NO_NPM, guard("command", "npm", "yarn"), "Tightened"),
        (guard("command", "npm", level="directive"), NO_NPM, "Tightened"),
        (NO_LOGS, guard("text", "log"), "Tightened"),
        (guard("command", "npm", "yarn"), NO_NPM, "Loosened"),
        (NO_NPM, guard("command", "npm install"), "Loosened"),
        (NO_NPM, guard("command", "npm", level="directive"), "Loosened"),
        (NO_NPM, guard("path", "npm"), "Loosened"),
        (guard("text", "log"), NO_LOGS, "Loosened"),
        (guard("path", "a/**"), guard("path", "a/**", "!a/b"), "Loosened"),
        (guard("evidence", "x", require="y"), guard("evidence", "x", require="true"), "Loosened"),
        (NO_NPM, NO_NPM._replace(checks=()), "Loosened, no longer enforced"),
        (NO_NPM, NO_NPM._replace(type="request"), "Loosened, no longer enforced"),
        (NO_NPM, NO_NPM._replace(status="retired"), "Loosened, no longer enforced"),
        (NO_NPM._replace(checks=()), NO_NPM, "Newly enforced"),
        (NO_NPM, NO_NPM._replace(why="It broke the lockfile."), None),
    ],
)
def test_a_change_to_a_check_is_called_what_it_is(old, new, label):
    shown = report({old.id: old}, {new.id: new}, 2000)
    assert re.findall(r"\*\*Checks\*\*\n\n- ([^:]+):", shown) == ([label] if label else [])


def test_rules_that_only_share_a_subject_are_no_look_alikes(world, pitfalls):
    world.add("test.unit", "Run the unit tests before you commit.")
    world.add("test.slow", "Never run the slow tests before you commit a draft.")
    assert "Look-alikes" not in pitfalls("diff").out


def test_a_projects_lessons_are_shown_beside_the_teams(world):
    world.pitfalls("install", "claude", "--kb", world.kb)
    del world.env["PITFALLS_KB"]
    world.pitfalls("init")
    world.add("py.print", "Log.")
    world.commit()
    world.git("switch", "-qc", "work")
    world.pitfalls("retire", "py.print", "--reason", "In the way.")
    world.add("git.sign", "Sign.", "--general")
    assert re.search(r"(?s)project's.*py\.print.*team's.*git\.sign", world.pitfalls("diff").out)
    world.commit()
    assert "| retired | `py.print`" in world.pitfalls("diff", "main", "HEAD").out

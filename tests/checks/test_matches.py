"""Which matches are new."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from team_pitfalls.authoring.check_edits import build_check_from_parts
from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Judge
from team_pitfalls.git.content import Content
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.lessons.lesson import Lesson

TEXT = {"kind": "text", "patterns": (r"^\s*log\(",)}
CODE = {"kind": "code", "patterns": ("log($$$)",), "lang": "javascript"}
each_kind = pytest.mark.parametrize("check", [TEXT, CODE], ids=["text", "code"])


def change(path, *texts, brought=()):
    def content(text):
        return None if text is None else Content.from_text(text)

    steps = [tuple(map(content, step)) for step in brought]
    return FileChange(path, *map(content, texts), steps)


def places(check, *changes, focus=None):
    lesson = Lesson(
        "a.b", None, "Rule.", paths=("src/**",), checks=(build_check_from_parts(check),)
    )
    judge = Judge([lesson])
    found = judge.violations(Action(changes=changes, focus=focus))
    assert not judge.troubles
    return [violation.place for violation in found]


@each_kind
@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        ("log(a)\n", "if (b) {\n    log(a)\n}\n", []),
        ("log('a', b)\n", 'log(\n  "a",\n  b,\n);\n', []),
        ('log(\n  "a",\n  b,\n);\n', "log('a', b)\n", []),
        ("log(x => x)\n", "log((x) => x);\n", []),
        ("log(a)\n", "log(b)\n", [1]),
        ("log(a, b)\n", "log(a)\n", [1]),
        ("// log(a)\n", "log(a)\n", [1]),
        ("a\nb\nlog(a)\nc\nd\n", "A\nlog(a)\nb\nlog(a)\nc\nD\n", [2]),
        ("// pitfalls: allow a.b\nlog(a)\n", "log(a)\n", [1]),
        ("<<<<<<< a\nf(\n=======\nlog(a)\n>>>>>>> b\n", "log(a)\n", []),
    ],
)
def test_in_one_file(check, before, after, lines):
    found = places(check, change("src/a.js", before, after))
    assert found == [f"src/a.js:{line}" for line in lines]


def test_deleting_what_made_a_match_lawful_makes_it_new():
    timeout = CODE | {"unless": ("timeout",)}
    assert places(timeout, change("src/a.js", "log(\n  a,\n  timeout,\n)\n", "log(\n  a,\n)\n"))
    assert places(timeout, change("src/a.js", "// no timeout\nlog(a)\n", "log(a)\n"))


@each_kind
@pytest.mark.parametrize(("source", "is_new"), [("src/a.js", False), ("tools/a.js", True)])
def test_a_match_moves_freely_only_within_scope(check, source, is_new):
    moved = change(source, "log(a)\n", None), change("src/b.js", None, "b\nlog(a)\n")
    assert places(check, *moved) == ["src/b.js:2"] * is_new


@each_kind
def test_a_match_that_is_gone_explains_one_copy_and_not_two(check):
    copies = [change(f"src/{name}.js", None, "log(a)\n") for name in "bc"]
    changes = change("src/a.js", "log(a)\n", None), *copies
    assert places(check, *changes) == ["src/c.js:1"]
    assert places(check, *changes, focus=["src/b.js"]) == ["src/b.js:1"]


@each_kind
def test_a_match_that_has_moved_is_not_removed(check):
    removed = check | {"removed": True}
    emptied = change("src/a.js", "log(a)\n", "")
    assert places(removed, emptied) == ["src/a.js"]
    assert places(removed, emptied, change("src/b.js", None, "log(a)\n")) == []


@each_kind
@pytest.mark.parametrize(
    ("ours", "ancestor", "theirs", "merged", "new"),
    [(1, 0, 1, 2, 0), (1, 0, 1, 3, 1), (0, 1, 1, 1, 0), (0, 0, 1, 2, 1), (1, 1, 1, 2, 1)],
)
def test_a_merge_may_have_what_its_sides_add_up_to(check, ours, ancestor, theirs, merged, new):
    def text(name, matches):
        return f"{name}\n" + "log(a)\n" * matches

    step = text("ancestor", ancestor), text("theirs", theirs)
    result = change("src/a.js", text("ours", ours), text("merged", merged), brought=[step])
    assert len(places(check, result)) == new


files = st.lists(st.lists(st.sampled_from(["log(a)", "log(b)", "f()", ""])), min_size=2, max_size=2)


@each_kind
@given(before=files, after=files)
def test_as_many_matches_are_new_as_the_files_have_gained(check, before, after):
    pairs = zip("ab", before, after, strict=True)
    changes = [change(f"src/{name}.js", "\n".join(old), "\n".join(new)) for name, old, new in pairs]
    old_lines, new_lines = before[0] + before[1], after[0] + after[1]
    gained = sum(max(new_lines.count(m) - old_lines.count(m), 0) for m in ("log(a)", "log(b)"))
    assert len(places(check, *changes)) == gained


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_editors_save_it(encoding):
    saved = Content("", lambda: "log(a)\r\n// 说明\r\nlog(b)\r\n".encode(encoding))
    before = Content.from_text("log(a)\n")
    assert places(TEXT, FileChange("src/a.js", before, saved)) == ["src/a.js:3"]


def test_a_file_that_no_check_concerns_is_not_read_and_a_failure_spares_the_others():
    def fail():
        raise MemoryError

    unreadable = Content("", fail)
    assert places(TEXT, FileChange("data/a.csv", unreadable, Content("", fail))) == []
    checks = (
        build_check_from_parts(TEXT),
        build_check_from_parts({"kind": "path", "patterns": ("*.js",)}),
    )
    judge = Judge([Lesson("a.b", None, "Rule.", checks=checks)])
    (found,) = judge.violations(Action(changes=[FileChange("a.js", None, unreadable)]))
    assert found.check.kind == "path" and judge.troubles == {"a.b: MemoryError"}

"""A text or code check fires on a new match, and not on one that was moved or reformatted."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Judge
from team_pitfalls.git.content import Content
from team_pitfalls.git.file_change import FileChange
from team_pitfalls.knowledge.writer.edits_of_checks import build_check_from_parts
from team_pitfalls.lessons.lesson import Lesson

TEXT = {"kind": "text", "patterns": (r"^\s*log\(",)}
CODE = {"kind": "code", "patterns": ("log($$$)",), "lang": "javascript"}
for_text_and_code = pytest.mark.parametrize("check", [TEXT, CODE], ids=["text", "code"])


def make_change(path, before, after):
    """Return a change between two texts, where None means that the file does not exist."""
    old_content = None if before is None else Content.from_text(before)
    new_content = None if after is None else Content.from_text(after)
    return FileChange(path, old_content, new_content)


def locate_violations(check, *changes, focus=None):
    """Return each violation as "path:line", for a lesson that covers `src/`."""
    checks = (build_check_from_parts(check),)
    judge = Judge([Lesson("a.b", None, "Rule.", paths=("src/**",), checks=checks)])
    violations = judge.violations(Action(changes=changes, focus=focus))
    assert not judge.troubles
    return [violation.place for violation in violations]


@for_text_and_code
@pytest.mark.parametrize(
    ("before", "after", "new_lines"),
    [
        pytest.param("log(a)\n", "if (b) {\n    log(a)\n}\n", [], id="indented"),
        pytest.param("log('a', b)\n", 'log(\n  "a",\n  b,\n);\n', [], id="split"),
        pytest.param('log(\n  "a",\n  b,\n);\n', "log('a', b)\n", [], id="joined"),
        pytest.param("log(x => x)\n", "log((x) => x);\n", [], id="brackets added"),
        pytest.param("log(a)\n", "log(b)\n", [1], id="argument changed"),
        pytest.param("log(a, b)\n", "log(a)\n", [1], id="argument removed"),
        pytest.param("// log(a)\n", "log(a)\n", [1], id="uncommented"),
        pytest.param("a\nb\nlog(a)\nc\nd\n", "A\nlog(a)\nb\nlog(a)\nc\nD\n", [2], id="copied"),
        pytest.param("// pitfalls: allow a.b\nlog(a)\n", "log(a)\n", [1], id="waiver removed"),
        pytest.param(
            "<<<<<<< a\nf(\n=======\nlog(a)\n>>>>>>> b\n", "log(a)\n", [], id="conflict resolved"
        ),
    ],
)
def test_an_edit_makes_a_match_new_unless_only_its_layout_changes(check, before, after, new_lines):
    places = locate_violations(check, make_change("src/a.js", before, after))

    assert places == [f"src/a.js:{line}" for line in new_lines]


def test_deleting_the_text_that_exempted_a_match_makes_it_new():
    check = CODE | {"unless": ("timeout",)}
    argument_deleted = make_change("src/a.js", "log(\n  a,\n  timeout,\n)\n", "log(\n  a,\n)\n")
    comment_deleted = make_change("src/a.js", "// no timeout\nlog(a)\n", "log(a)\n")

    assert locate_violations(check, argument_deleted)
    assert locate_violations(check, comment_deleted)


@for_text_and_code
@pytest.mark.parametrize(("source", "expected"), [("src/a.js", []), ("tools/a.js", ["src/b.js:2"])])
def test_a_moved_match_is_new_only_if_it_comes_from_outside_the_scope(check, source, expected):
    deletion = make_change(source, "log(a)\n", None)
    creation = make_change("src/b.js", None, "b\nlog(a)\n")

    assert locate_violations(check, deletion, creation) == expected


@for_text_and_code
def test_if_a_match_moves_to_two_files_one_of_them_is_new(check):
    changes = [
        make_change("src/a.js", "log(a)\n", None),
        make_change("src/b.js", None, "log(a)\n"),
        make_change("src/c.js", None, "log(a)\n"),
    ]

    assert locate_violations(check, *changes) == ["src/c.js:1"]
    assert locate_violations(check, *changes, focus=["src/b.js"]) == ["src/b.js:1"]


@for_text_and_code
def test_a_match_that_has_moved_does_not_count_as_removed(check):
    removal_check = check | {"removed": True}
    emptying = make_change("src/a.js", "log(a)\n", "")
    creation = make_change("src/b.js", None, "log(a)\n")

    assert locate_violations(removal_check, emptying) == ["src/a.js"]
    assert locate_violations(removal_check, emptying, creation) == []


@for_text_and_code
@pytest.mark.parametrize(
    # Each number counts the matches in that version of the file.
    ("ours", "ancestor", "theirs", "merged", "new"),
    [
        pytest.param(1, 0, 1, 2, 0, id="each side added one"),
        pytest.param(1, 0, 1, 3, 1, id="each side and the merge added one"),
        pytest.param(0, 1, 1, 1, 0, id="we removed one that they kept"),
        pytest.param(0, 0, 1, 2, 1, id="they and the merge added one"),
        pytest.param(1, 1, 1, 2, 1, id="only the merge added one"),
    ],
)
def test_a_merge_may_keep_the_matches_of_both_sides(check, ours, ancestor, theirs, merged, new):
    def make_version(first_line, match_count):
        lines = [first_line] + ["log(a)"] * match_count
        return Content.from_text("\n".join(lines) + "\n")

    their_edit = (make_version("ancestor", ancestor), make_version("theirs", theirs))
    our_version = make_version("ours", ours)
    merged_version = make_version("merged", merged)
    merge = FileChange("src/a.js", our_version, merged_version, [their_edit])

    assert len(locate_violations(check, merge)) == new


file_lines = st.lists(st.sampled_from(["log(a)", "log(b)", "f()", ""]))
two_files = st.lists(file_lines, min_size=2, max_size=2)


@for_text_and_code
@given(before=two_files, after=two_files)
def test_as_many_matches_are_new_as_the_files_have_gained(check, before, after):
    first_change = make_change("src/a.js", "\n".join(before[0]), "\n".join(after[0]))
    second_change = make_change("src/b.js", "\n".join(before[1]), "\n".join(after[1]))
    gained_lines = Counter(after[0] + after[1]) - Counter(before[0] + before[1])

    places = locate_violations(check, first_change, second_change)

    assert len(places) == gained_lines["log(a)"] + gained_lines["log(b)"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_new_encoding_or_line_ending_does_not_make_a_match_new(encoding):
    before = Content.from_text("log(a)\n")
    after = Content("", lambda: "log(a)\r\n// 说明\r\nlog(b)\r\n".encode(encoding))

    assert locate_violations(TEXT, FileChange("src/a.js", before, after)) == ["src/a.js:3"]


def make_unreadable_content():
    def read():
        raise MemoryError

    return Content("", read)


def test_a_file_outside_the_scope_is_not_read():
    change = FileChange("data/a.csv", make_unreadable_content(), make_unreadable_content())

    assert locate_violations(TEXT, change) == []


def test_a_check_that_cannot_read_a_file_does_not_stop_the_other_checks():
    text_check = build_check_from_parts(TEXT)
    path_check = build_check_from_parts({"kind": "path", "patterns": ("*.js",)})
    judge = Judge([Lesson("a.b", None, "Rule.", checks=(text_check, path_check))])
    change = FileChange("a.js", None, make_unreadable_content())

    (violation,) = judge.violations(Action(changes=[change]))

    assert violation.check.kind == "path"
    assert judge.troubles == {"a.b: MemoryError"}

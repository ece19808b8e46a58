"""When each kind of check fires, and how its conditions narrow that."""

import pytest

from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Judge
from team_pitfalls.checks.kinds import get_kind
from team_pitfalls.checks.proof import find_ineffective_parts
from team_pitfalls.git.content import Content
from team_pitfalls.git.file_change import FileChange
from tests.checks.samples import (
    MAKE_IN_SRC,
    PYTHON_WITHOUT_UV,
    UNSAFE,
    UNWRAP,
    make_check,
    make_lesson,
)


def judge_edit(check, path, old, new, by_agent=False):
    """Return the violations of a check when a file's text changes from `old` to `new`."""
    change = FileChange(path, Content.from_text(old), Content.from_text(new))
    judge = Judge([make_lesson(check)])
    return judge.violations(Action(changes=[change], by_agent=by_agent))


NESTED_FUNCTION = make_check(
    "code", "kind:function_definition", lang="py", inside="kind:function_definition"
)


@pytest.mark.parametrize(
    ("check", "example", "fires"),
    [
        # A command's conditions look at the command with its wrappers, and at its folder.
        (PYTHON_WITHOUT_UV, "python a.py", True),
        (PYTHON_WITHOUT_UV, "cd x && uv run python a.py", False),
        (PYTHON_WITHOUT_UV, "bash -c 'uv run python a.py'", False),
        (PYTHON_WITHOUT_UV, "uv run bash -c 'python a.py'", False),
        (PYTHON_WITHOUT_UV, "uv run ls; python a.py", True),
        (PYTHON_WITHOUT_UV, "python - <<E\nuv run x\nE", True),
        (
            make_check("command", "psql", matching=("DROP", "orders")),
            "psql <<E\nDROP orders\nE",
            True,
        ),
        (make_check("command", "psql", matching=("DROP", "orders")), "psql -c 'DROP x'", False),
        (MAKE_IN_SRC, "cd src && make", True),
        (MAKE_IN_SRC, "make -C src/deep", True),
        (MAKE_IN_SRC, "cd srcs && make", False),
        # A target of make is found among others.
        (make_check("command", "make test"), "make lint test", True),
        # A code check ignores layout, strings and comments.
        (UNWRAP, "fn f() { a\n  .unwrap(); }", True),
        (UNWRAP, 'fn f() { "a.unwrap()"; } // a.unwrap()', False),
        (UNWRAP, "#[cfg(test)]\nmod tests { mod deep { fn f() { a.unwrap(); } } }", False),
        # `unless` also reads the comments directly above the matching statement.
        (UNSAFE, "fn f() {\n// SAFETY: x\n// more\nlet a = unsafe { g() };\n}", False),
        (UNSAFE, "fn f() {\n// SAFETY: x\ng();\nunsafe { g() };\n}", True),
        (UNSAFE, "// SAFETY: x\nfn f() {\nunsafe { g() };\n}", True),
        (
            make_check("code", "eval($$$)", lang="python", unless="why"),
            "def f():\n  # why\n  eval(a)",
            False,
        ),
        (UNSAFE, "fn f() {\n// SAFETY: x\n#[allow(a)]\nlet a = unsafe { g() };\n}", False),
        (
            make_check("code", "kind:comment", lang="python", matching="^# a", unless="a"),
            "# a\n# b",
            False,
        ),
        # A node is not inside itself.
        (NESTED_FUNCTION, "def f() -> int: pass", False),
        (NESTED_FUNCTION, "def f():\n  def g(): pass", True),
        # Patterns work in other languages too.
        (
            make_check("code", "fmt.Println($A)", lang="go"),
            "package m\nfunc f() { fmt.Println(1) }",
            True,
        ),
        (make_check("code", "gets($A)", lang="c"), "void f() { gets(a); }", True),
        (make_check("code", "kind:jsx_element", lang="typescript"), "const a = <b>x</b>", True),
        # A tool's example is its name and its input.
        (make_check("tool", "my-db/*"), "my_db/query {}", True),
        (make_check("tool", "db/drop_*"), "db/query {}", False),
        # A message's example is the whole commit message.
        (make_check("forbid-message", "^Signed"), "Fix\n\nSigned-off-by: x", True),
        (make_check("forbid-message", "wip$"), "wipe the cache", False),
        # These examples list the files that change.
        (make_check("together", "src/**", require="docs/**"), "src/a docs/a", False),
        (make_check("together", "src/**", require="docs/**"), "src/a test/a", True),
        # These examples list a file that was read, and then the file that changes.
        (make_check("read-first", "src/**", require="GUIDE.md"), "GUIDE.md src/a", False),
        (make_check("read-first", "src/**", require="GUIDE.md"), "sub/GUIDE.md src/a", True),
    ],
)
def test_a_check_fires_only_on_the_examples_that_break_it(check, example, fires):
    judge = Judge([make_lesson(check)])
    action = get_kind(check).example(example, check)

    violations = judge.violations(action)

    assert bool(violations) == fires
    assert not judge.troubles


@pytest.mark.parametrize(
    ("conditions", "is_created", "description"),
    [
        ({"new": True}, True, "creates a file at a forbidden path"),
        ({"unless": "^db/"}, True, "creates a file at a forbidden path"),
        ({"unless": "^db/"}, False, "changes a protected file"),
        ({}, True, "changes a protected file"),
    ],
)
def test_a_path_check_says_whether_a_file_was_created_or_changed(
    conditions, is_created, description
):
    check = make_check("path", "*.sql", **conditions)
    before = None if is_created else Content.from_text("old")
    action = Action(changes=[FileChange("a.sql", before, Content.from_text("new"))])

    hits = get_kind(check).find_hits(check, make_lesson(check), action)

    assert [hit.what for hit in hits] == [description]


def test_a_code_check_fires_only_on_a_changed_match_in_its_language():
    old = "fn f() {\n  a(\n    1,\n  ).unwrap();\n}\n"

    assert not judge_edit(UNWRAP, "a.rs", old, old + "fn g() {}\n")
    assert not judge_edit(UNWRAP, "a.md", "", old)

    violations = judge_edit(UNWRAP, "a.rs", old, old.replace("1", "2"))
    assert [violation.line for violation in violations] == [2]


def test_code_that_matches_two_patterns_is_one_violation():
    check = make_check("code", "eval($$$)", "eval($X)", lang="python")

    violations = judge_edit(check, "a.py", "", "eval(a)\neval(b, c)\n")

    assert [violation.line for violation in violations] == [1, 2]


@pytest.mark.parametrize("check", [UNWRAP, make_check("text", "unwrap")], ids=["code", "text"])
@pytest.mark.parametrize(
    "text",
    [
        "fn f() { a.unwrap(); } // pitfalls: allow a.b",
        "/* pitfalls: allow x.y, a.b. It cannot fail. */\nfn f() { a.unwrap(); }",
    ],
)
def test_a_waiver_covers_its_line_and_the_next_but_an_agent_must_ask_to_add_one(check, text):
    assert not judge_edit(check, "a.rs", "", text)

    (violation,) = judge_edit(check, "a.rs", "", text, by_agent=True)
    assert violation.asks is True

    # Once the waiver is there, an agent may edit the rest of the file.
    assert not judge_edit(check, "a.rs", text, text + "\nfn g() {}", by_agent=True)


@pytest.mark.parametrize("check", [UNWRAP, make_check("text", "unwrap")], ids=["code", "text"])
@pytest.mark.parametrize(
    "text",
    [
        "// pitfalls: allow a.b\n\nfn f() { a.unwrap(); }",
        "fn f() { a.unwrap(); } // pitfalls: allow a.bc",
    ],
)
def test_a_waiver_two_lines_above_or_for_another_key_does_not_count(check, text):
    assert judge_edit(check, "a.rs", "", text)


@pytest.mark.parametrize(
    ("lesson", "cause"),
    [
        (make_lesson(make_check("path", "!a")), "only makes an exception"),
        (make_lesson(make_check("text", "a"), paths=("!a", "!b")), "only makes an exception"),
        (make_lesson(make_check("code", "a", lang="pyhton")), 'did you mean "python"'),
        (make_lesson(make_check("text", "a", new=True)), "--new means nothing"),
        (make_lesson(make_check("path", "a", inside="b")), "--inside means nothing"),
        (
            make_lesson(make_check("evidence", at_stop=True, require="make", unless="a")),
            "--unless means",
        ),
        (make_lesson(make_check("text", "a", lang="go")), "--lang goes with --forbid-code"),
        (make_lesson(make_check("tool", "WebFetch")), "server/tool"),
    ],
)
def test_a_part_that_can_have_no_effect_is_reported_with_the_cause(lesson, cause):
    assert cause in "".join(find_ineffective_parts(lesson))

"""Each kind of check and each condition, as a decision."""

import pytest

from team_pitfalls.checks.action import Action
from team_pitfalls.checks.judge import Judge
from team_pitfalls.checks.kinds import get_kind
from team_pitfalls.checks.proof import find_ineffective_parts
from team_pitfalls.git.content import Content
from team_pitfalls.git.file_change import FileChange
from tests.checks.samples import IN_SRC, UNSAFE, UNWRAP, UV, check, lesson


def edit(path, old, new, by_agent=False):
    change = FileChange(path, Content.from_text(old), Content.from_text(new))
    return Action(changes=[change], by_agent=by_agent)


NESTED = check("code", "kind:function_definition", lang="py", inside="kind:function_definition")


@pytest.mark.parametrize(
    ("tried", "example", "fires"),
    [
        (UV, "python a.py", True),
        (UV, "cd x && uv run python a.py", False),
        (UV, "bash -c 'uv run python a.py'", False),
        (UV, "uv run bash -c 'python a.py'", False),
        (UV, "uv run ls; python a.py", True),
        (UV, "python - <<E\nuv run x\nE", True),
        (check("command", "psql", matching=("DROP", "orders")), "psql <<E\nDROP orders\nE", True),
        (check("command", "psql", matching=("DROP", "orders")), "psql -c 'DROP x'", False),
        (IN_SRC, "cd src && make", True),
        (IN_SRC, "make -C src/deep", True),
        (IN_SRC, "cd srcs && make", False),
        (UNWRAP, "fn f() { a\n  .unwrap(); }", True),
        (UNWRAP, 'fn f() { "a.unwrap()"; } // a.unwrap()', False),
        (UNWRAP, "#[cfg(test)]\nmod tests { mod deep { fn f() { a.unwrap(); } } }", False),
        (UNSAFE, "fn f() {\n// SAFETY: x\n// more\nlet a = unsafe { g() };\n}", False),
        (UNSAFE, "fn f() {\n// SAFETY: x\ng();\nunsafe { g() };\n}", True),
        (UNSAFE, "// SAFETY: x\nfn f() {\nunsafe { g() };\n}", True),
        (
            check("code", "eval($$$)", lang="python", unless="why"),
            "def f():\n  # why\n  eval(a)",
            False,
        ),
        (UNSAFE, "fn f() {\n// SAFETY: x\n#[allow(a)]\nlet a = unsafe { g() };\n}", False),
        (
            check("code", "kind:comment", lang="python", matching="^# a", unless="a"),
            "# a\n# b",
            False,
        ),
        (check("command", "make test"), "make lint test", True),
        (NESTED, "def f() -> int: pass", False),
        (NESTED, "def f():\n  def g(): pass", True),
        (
            check("code", "fmt.Println($A)", lang="go"),
            "package m\nfunc f() { fmt.Println(1) }",
            True,
        ),
        (check("code", "gets($A)", lang="c"), "void f() { gets(a); }", True),
        (check("code", "kind:jsx_element", lang="typescript"), "const a = <b>x</b>", True),
        (check("tool", "my-db/*"), "my_db/query {}", True),
        (check("tool", "db/drop_*"), "db/query {}", False),
        (check("forbid-message", "^Signed"), "Fix\n\nSigned-off-by: x", True),
        (check("forbid-message", "wip$"), "wipe the cache", False),
        (check("together", "src/**", require="docs/**"), "src/a docs/a", False),
        (check("together", "src/**", require="docs/**"), "src/a test/a", True),
        (check("read-first", "src/**", require="GUIDE.md"), "GUIDE.md src/a", False),
        (check("read-first", "src/**", require="GUIDE.md"), "sub/GUIDE.md src/a", True),
    ],
)
def test_examples(tried, example, fires):
    judge = Judge([lesson(tried)])
    assert bool(judge.violations(get_kind(tried).example(example, tried))) == fires
    assert not judge.troubles


@pytest.mark.parametrize(
    ("conditions", "is_created", "what"),
    [
        ({"new": True}, True, "creates a file at a forbidden path"),
        ({"unless": "^db/"}, True, "creates a file at a forbidden path"),
        ({"unless": "^db/"}, False, "changes a protected file"),
        ({}, True, "changes a protected file"),
    ],
)
def test_a_path_check_says_what_was_done(conditions, is_created, what):
    tried = check("path", "*.sql", **conditions)
    before = None if is_created else Content.from_text("old")
    action = Action(changes=[FileChange("a.sql", before, Content.from_text("new"))])
    assert [hit.what for hit in get_kind(tried).hits(tried, lesson(tried), action)] == [what]


def test_code_fires_only_if_the_match_has_an_added_line():
    judge = Judge([lesson(UNWRAP)])
    old = "fn f() {\n  a(\n    1,\n  ).unwrap();\n}\n"
    assert not judge.violations(edit("a.rs", old, old + "fn g() {}\n"))
    assert not judge.violations(edit("a.md", "", old))
    assert [each.line for each in judge.violations(edit("a.rs", old, old.replace("1", "2")))] == [2]


def test_code_that_matches_two_patterns_is_one_offence():
    judge = Judge([lesson(check("code", "eval($$$)", "eval($X)", lang="python"))])
    found = judge.violations(edit("a.py", "", "eval(a)\neval(b, c)\n"))
    assert [each.line for each in found] == [1, 2]


@pytest.mark.parametrize("tried", [UNWRAP, check("text", "unwrap")])
@pytest.mark.parametrize(
    ("text", "is_waived"),
    [
        ("fn f() { a.unwrap(); } // pitfalls: allow a.b", True),
        ("/* pitfalls: allow x.y, a.b. It cannot fail. */\nfn f() { a.unwrap(); }", True),
        ("// pitfalls: allow a.b\n\nfn f() { a.unwrap(); }", False),
        ("fn f() { a.unwrap(); } // pitfalls: allow a.bc", False),
    ],
)
def test_a_waiver_covers_its_line_and_the_next_and_an_agent_must_ask(tried, text, is_waived):
    judge = Judge([lesson(tried)])
    assert bool(judge.violations(edit("a.rs", "", text))) != is_waived
    if is_waived:
        assert [each.asks for each in judge.violations(edit("a.rs", "", text, True))] == [True]
        assert not judge.violations(edit("a.rs", text, text + "\nfn g() {}", True))


@pytest.mark.parametrize(
    ("idle", "cause"),
    [
        (lesson(check("path", "!a")), "only makes an exception"),
        (lesson(check("text", "a"), paths=("!a", "!b")), "only makes an exception"),
        (lesson(check("code", "a", lang="pyhton")), 'did you mean "python"'),
        (lesson(check("text", "a", new=True)), "--new means nothing"),
        (lesson(check("path", "a", inside="b")), "--inside means nothing"),
        (lesson(check("evidence", at_stop=True, require="make", unless="a")), "--unless means"),
        (lesson(check("text", "a", lang="go")), "--lang goes with --forbid-code"),
        (lesson(check("tool", "WebFetch")), "server/tool"),
    ],
)
def test_what_could_never_fire_is_named(idle, cause):
    assert cause in "".join(find_ineffective_parts(idle))

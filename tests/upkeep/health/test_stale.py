"""A lesson is stale if it names a file, a make target or a script that is gone.

`check --base` finds that at the pull request, and `status` finds it later.
"""

import json
import shlex

import pytest

from team_pitfalls.knowledge.stale.mentions import Name, rename_in_lesson
from team_pitfalls.lessons.lesson import Lesson

FILES = {
    "src/db/pool.py": "def pool():\n    return 1\n",
    "src/db/rows.py": "def rows():\n    return 2\n",
    "src/auth.py": "def token():\n    return 3\n",
    "docs/设计 说明.md": "# Design\n",
    "scripts/check.sh": "echo checked\n",
    "Makefile": "lint: ## Lint\n\truff check .\n",
    "package.json": '{"scripts": {"e2e": "playwright test", "test": "vitest"}}',
}
BEFORE_PUSH = "--before 'git push' --catches 'git push'"
RENAME_FILE = "git mv src/auth.py src/tokens.py"
RENAME_FOLDER = "git mv src/db src/io"
RENAME_TARGET = "sed -i.bak s/^lint:/style:/ Makefile && rm Makefile.bak"
RENAME_SCRIPT = "sed -i.bak s/e2e/browser/ package.json && rm package.json.bak"


@pytest.fixture(scope="module")
def template(template, tmp_path_factory):
    """Each test's `world` is a copy of this one, with the files on `main` and a new branch."""
    world = template.copy_to(tmp_path_factory.mktemp("template"))
    for name, text in FILES.items():
        world.write(name, text)
    world.commit()
    world.git("switch", "-qc", "work")
    return world


def run_and_commit(world, line):
    world.run("sh", "-c", line)
    world.commit()


def find_stale_on_branch(world):
    return world.pitfalls("check", "--base", "main", "--json", code=None).json["stale"]


def list_status_messages(world):
    findings = world.pitfalls("status", "--json").json["attention"]
    return [finding["message"] for finding in findings if finding["kind"] != "changed-source"]


@pytest.mark.parametrize(
    ("rule", "flags", "rename", "new_name"),
    [
        # The old name is in the rule.
        ("Get tokens from `src/auth.py`.", "", RENAME_FILE, "src/tokens.py"),
        ("从src/auth.py取令牌。", "", RENAME_FILE, "src/tokens.py"),
        ("See auth.py.", "", RENAME_FILE, "tokens.py"),
        ("Read `docs/设计 说明.md`.", "", "git mv docs guide", "guide/设计 说明.md"),
        ("Don't block; see src/db/.", "--path 'src/db/**'", RENAME_FOLDER, "src/io/**"),
        ("Run `make lint`.", "", RENAME_TARGET, "style"),
        ("Run make lint, and make sure of it.", "", RENAME_TARGET, "style"),
        ("Run `pnpm e2e`.", "", RENAME_SCRIPT, "browser"),
        # The old name is in the check.
        (
            "Test.",
            f"{BEFORE_PUSH} --require 'npm run e2e' --allows 'npm run e2e && git push'",
            RENAME_SCRIPT,
            "browser",
        ),
        (
            "Check.",
            f"{BEFORE_PUSH} --require ./scripts/check.sh --allows './scripts/check.sh && git push'",
            "git mv scripts tools",
            "tools/check.sh",
        ),
        (
            "No.",
            "--forbid-command 'make lint' --catches 'make lint' --allows ls",
            RENAME_TARGET,
            "style",
        ),
        (
            "Frozen.",
            "--forbid-path 'src/db/*.py' --catches src/db/a.py --allows src/a.py",
            RENAME_FOLDER,
            "src/io/*.py",
        ),
        (
            "Both.",
            "--changing Makefile --also src/auth.py --catches Makefile "
            "--allows 'Makefile src/auth.py'",
            RENAME_FILE,
            "src/tokens.py",
        ),
        (
            "Plain.",
            "--forbid-text TODO --in src/db --catches TODO --allows done",
            RENAME_FOLDER,
            "src/io",
        ),
    ],
)
def test_after_a_rename_the_suggested_command_fixes_the_lesson(
    world, rule, flags, rename, new_name
):
    world.add("a.b", rule, *shlex.split(flags))
    assert list_status_messages(world) == []

    run_and_commit(world, rename)
    [stale] = find_stale_on_branch(world)
    assert stale["new_name"] == new_name
    [message] = list_status_messages(world)
    assert message.endswith(stale["command"])

    world.run("sh", "-c", stale["command"])
    assert find_stale_on_branch(world) == []
    assert list_status_messages(world) == []
    assert new_name in json.dumps(world.show("a.b"), ensure_ascii=False)


def test_the_suggested_command_keeps_the_other_checks_of_the_lesson(world):
    path_check = "--forbid-path", "src/db", "--catches", "src/db/a", "--allows", "b"
    text_check = "--forbid-text", r"\bTODO", "--catches", "TODO", "--allows", "done"
    world.add("a.b", "Frozen.", *path_check)
    world.pitfalls("update", "a.b", "--add-check", *text_check)
    run_and_commit(world, RENAME_FOLDER)

    command = find_stale_on_branch(world)[0]["command"]
    world.run("sh", "-c", command)

    checks = world.show("a.b")["checks"]
    assert sorted(check["patterns"] for check in checks) == [[r"\bTODO"], ["src/io"]]


def test_a_deletion_warns_in_ci_and_does_not_fail_it(world):
    world.add("a.b", "Get tokens from `src/auth.py`.")
    run_and_commit(world, "git rm -q src/auth.py")

    result = world.pitfalls("check", "--base", "main", "--format", "github", code=0)

    assert result.out.startswith("::warning title=a.b::a.b: This branch deletes src/auth.py")
    assert "src/auth.py, which does not exist" in list_status_messages(world)[0]


def test_status_follows_a_committed_rename_and_then_an_uncommitted_one(world):
    world.add("a.b", "Get tokens from `src/auth.py`.")

    run_and_commit(world, RENAME_FILE)
    world.git("mv", "src/tokens.py", "src/keys.py")

    assert "which is now src/keys.py" in list_status_messages(world)[0]


def test_a_branch_is_not_blamed_for_a_deletion_that_it_merged_from_main(world):
    world.add("a.b", "Get tokens from `src/auth.py`.")
    world.git("switch", "-q", "main")
    run_and_commit(world, "git rm -q src/auth.py")

    world.git("switch", "-q", "work")
    run_and_commit(world, "git merge -q main && git rm -q src/db/rows.py")

    assert find_stale_on_branch(world) == []


def test_examples_and_files_that_should_not_exist_do_not_make_a_lesson_stale(world):
    run_and_commit(world, "echo 1 > .env; echo 2 > yarn.lock")
    run_and_commit(world, "git rm -q .env yarn.lock; echo .env > .gitignore")

    world.add("a.b", "Use `os.path` and/or src/example.py, e.g. ../x; never commit `.env`.")
    check = "--forbid-path", "yarn.lock", "--catches", "yarn.lock", "--allows", "a"
    world.add("a.c", "No `yarn.lock`; see https://example.com/a.md.", *check)

    assert list_status_messages(world) == []


@pytest.mark.parametrize(
    ("old_name", "rule", "new_rule"),
    [
        (
            Name("path", "src/a"),
            "src/a, ./src/a/x, src/ab, x/src/a",
            "NEW, ./NEW/x, src/ab, x/src/a",
        ),
        (Name("path", "a.py"), "src/a.py. ba.py a.pyi", "src/NEW. ba.py a.pyi"),
        (
            Name("target", "lint"),
            "To lint, `make lint`; make lint-x",
            "To lint, `make NEW`; make lint-x",
        ),
    ],
)
def test_a_rename_replaces_only_the_whole_name(old_name, rule, new_rule):
    lesson = Lesson(key="a.b", repo=None, rule=rule)

    assert rename_in_lesson(lesson, old_name, "NEW").rule == new_rule

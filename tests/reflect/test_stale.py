"""A lesson that names what is gone is found at the pull request, and later by `status`."""

import json
import shlex

import pytest

from team_pitfalls.lessons.lesson import Lesson
from team_pitfalls.reflect.mentions import Name, rename_in_lesson

FILES = {
    "src/db/pool.py": "def pool():\n    return 1\n",
    "src/db/rows.py": "def rows():\n    return 2\n",
    "src/auth.py": "def token():\n    return 3\n",
    "docs/设计 说明.md": "# Design\n",
    "scripts/check.sh": "echo checked\n",
    "Makefile": "lint: ## Lint\n\truff check .\n",
    "package.json": '{"scripts": {"e2e": "playwright test", "test": "vitest"}}',
}
PUSH = "--before 'git push' --catches 'git push'"
RENAME_TARGET = "sed -i.bak s/^lint:/style:/ Makefile && rm Makefile.bak"
RENAME_SCRIPT = "sed -i.bak s/e2e/browser/ package.json && rm package.json.bak"


@pytest.fixture
def project(world):
    for name, text in FILES.items():
        world.write(name, text)
    world.commit()
    world.git("switch", "-qc", "work")
    return world


def change(world, line):
    world.run("sh", "-c", line)
    world.commit()


def stale_on_branch(world):
    return world.pitfalls("check", "--base", "main", "--json", code=None).json["stale"]


def stale_in_status(world):
    found = world.pitfalls("status", "--json").json["attention"]
    return [finding["message"] for finding in found if finding["kind"] != "changed-source"]


@pytest.mark.parametrize(
    ("lesson", "line", "new_name"),
    [
        ("'Get tokens from `src/auth.py`.'", "git mv src/auth.py src/tokens.py", "src/tokens.py"),
        ("'从src/auth.py取令牌。'", "git mv src/auth.py src/tokens.py", "src/tokens.py"),
        ("'See auth.py.'", "git mv src/auth.py src/tokens.py", "tokens.py"),
        ("'Read `docs/设计 说明.md`.'", "git mv docs guide", "guide/设计 说明.md"),
        ("\"Don't block; see src/db/.\" --path 'src/db/**'", "git mv src/db src/io", "src/io/**"),
        ("'Run `make lint`.'", RENAME_TARGET, "style"),
        ("'Run make lint, and make sure of it.'", RENAME_TARGET, "style"),
        ("'Run `pnpm e2e`.'", RENAME_SCRIPT, "browser"),
        (
            f"Test. {PUSH} --require 'npm run e2e' --allows 'npm run e2e && git push'",
            RENAME_SCRIPT,
            "browser",
        ),
        (
            f"Check. {PUSH} --require ./scripts/check.sh --allows './scripts/check.sh && git push'",
            "git mv scripts tools",
            "tools/check.sh",
        ),
        (
            "No. --forbid-command 'make lint' --catches 'make lint' --allows ls",
            RENAME_TARGET,
            "style",
        ),
        (
            "Frozen. --forbid-path 'src/db/*.py' --catches src/db/a.py --allows src/a.py",
            "git mv src/db src/io",
            "src/io/*.py",
        ),
        (
            "Both. --changing Makefile --also src/auth.py --catches Makefile "
            "--allows 'Makefile src/auth.py'",
            "git mv src/auth.py src/tokens.py",
            "src/tokens.py",
        ),
        (
            "Plain. --forbid-text TODO --in src/db --catches TODO --allows done",
            "git mv src/db src/io",
            "src/io",
        ),
    ],
)
def test_the_command_for_a_rename_mends_the_lesson(project, lesson, line, new_name):
    project.add("a.b", *shlex.split(lesson))
    assert stale_in_status(project) == []
    change(project, line)

    [stale] = stale_on_branch(project)
    assert stale["new_name"] == new_name
    [message] = stale_in_status(project)
    assert message.endswith(stale["command"])

    project.run("sh", "-c", stale["command"])
    assert stale_on_branch(project) == stale_in_status(project) == []
    assert new_name in json.dumps(project.show("a.b"), ensure_ascii=False)


def test_a_lesson_with_several_checks_is_mended_by_a_plan(project):
    project.add(
        "a.b", "Frozen.", *shlex.split("--forbid-path src/db --catches src/db/a --allows b")
    )
    flags = "--add-check --forbid-text '\\bTODO' --catches TODO --allows done"
    project.pitfalls("update", "a.b", *shlex.split(flags))
    change(project, "git mv src/db src/io")
    project.run("sh", "-c", stale_on_branch(project)[0]["command"])
    checks = project.show("a.b")["checks"]
    assert sorted(check["patterns"] for check in checks) == [["\\bTODO"], ["src/io"]]


def test_a_deletion_warns_in_ci_and_does_not_fail_it(project):
    project.add("a.b", "Get tokens from `src/auth.py`.")
    change(project, "git rm -q src/auth.py")
    printed = project.pitfalls("check", "--base", "main", "--format", "github").out
    assert printed.startswith("::warning title=a.b::a.b: This branch deletes src/auth.py")
    assert "src/auth.py, which does not exist" in stale_in_status(project)[0]


def test_status_follows_one_rename_after_another_to_the_disk(project):
    project.add("a.b", "Get tokens from `src/auth.py`.")
    change(project, "git mv src/auth.py src/tokens.py")
    project.git("mv", "src/tokens.py", "src/keys.py")
    assert "which is now src/keys.py" in stale_in_status(project)[0]


def test_a_branch_answers_only_for_what_it_removed(project):
    project.add("a.b", "Get tokens from `src/auth.py`.")
    project.git("switch", "-q", "main")
    change(project, "git rm -q src/auth.py")
    project.git("switch", "-q", "work")
    change(project, "git merge -q main && git rm -q src/db/rows.py")
    assert stale_on_branch(project) == []


def test_examples_and_what_should_be_gone_are_not_stale(project):
    change(project, "echo 1 > .env; echo 2 > yarn.lock")
    change(project, "git rm -q .env yarn.lock; echo .env > .gitignore")
    project.add("a.b", "Use `os.path` and/or src/example.py, e.g. ../x; never commit `.env`.")
    flags = "--forbid-path yarn.lock --catches yarn.lock --allows a"
    project.add("a.c", "No `yarn.lock`; see https://example.com/a.md.", *flags.split())
    assert stale_in_status(project) == []


@pytest.mark.parametrize(
    ("old", "rule", "expected"),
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
def test_only_the_whole_name_is_replaced(old, rule, expected):
    assert rename_in_lesson(Lesson("a.b", None, rule), old, "NEW").rule == expected

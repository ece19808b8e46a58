import json
import re

import pytest

from tests.hook.events import HOSTS, Client
from tests.shell.cases import CASE_FILES, read_cases
from tests.world import BLOCKS, NPM, path_check

FORCE = (
    "--forbid-command",
    "git push --force|-f",
    "--catches",
    "git push -f",
    "--allows",
    "git push",
)
each_host = pytest.mark.parametrize("host", HOSTS)


@pytest.fixture(autouse=True)
def lessons(world):
    world.add("git.force", "🛑 不要强制推送; use --force-with-lease.", "--general", *FORCE, *BLOCKS)
    world.add(
        "build.dist",
        "Edit src.",
        *path_check("dist/**", "dist/a"),
        "--forbid-path",
        ".env",
        *BLOCKS,
    )


@each_host
def test_a_denial_reaches_the_model_from_any_folder_and_locale(world, host):
    (deep := world.project / "src/deep").mkdir(parents=True)
    client = Client(world.cold, host, cwd=deep)
    plain = {"LC_ALL": "C", "LANG": None, "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for client.options in {}, {"cwd": deep}, {"cwd": world.home, "env": plain}:
        assert (
            "git.force: 🛑 不要强制推送; use --force-with-lease."
            in client.shell("git push --force").block
        )
    assert client.shell("git push -f", agent_id="sub").block
    assert client.shell("echo x > ../../dist/app.js").block


@each_host
def test_mentioning_is_not_doing(world, host):
    client = Client(world, host)
    assert not client.shell('git commit -m "docs: never git push --force"').block
    assert not client.shell("grep -n .env README.md").block
    assert "build.dist" in client.shell("echo X=1 > .env").block
    assert client.shell("g'i't pu\\sh -f").block
    assert "dist/app.js" in client.edit("dist/app.js").block
    assert not client.edit("src/a.py").block


def test_every_file_of_a_patch_is_checked(world):
    assert "dist/app.js" in Client(world, "codex").edit("src/a.py", "dist/app.js").block


def test_a_file_answers_to_its_own_project(world):
    assert Client(world, "claude", cwd=world.repo("other")).edit("dist/app.js").block


@each_host
def test_a_directive_warns_where_the_client_listens(world, host):
    world.add("deps.bun", "Use bun.", *NPM)
    client = Client(world, host)
    before, after = client.shell("npm i"), client.ran("npm i")
    assert not before.block
    assert ["Use bun." in reply.context for reply in (before, after)] == [
        host != "gemini",
        host == "gemini",
    ]


@each_host
def test_a_push_waits_for_a_check_that_really_passed(world, host):
    check = "--before", "git push", "--require", "make check", "--catches", "git push"
    world.add("ci.check", "Check first.", *check, "--allows", "ls", *BLOCKS)
    client = Client(world, host)
    for line, code in ("make check", 2), ("make check || true", 0), ("cd /tmp && make check", 0):
        client.ran(line, code)
        assert "make check" in client.shell("git push").block
    client.ran("make check")
    assert not client.shell("git push").block
    world.write("new.py", "x")
    assert client.shell("git push").block


def test_a_superseded_guard_stops_at_once(world):
    client = Client(world, "claude")
    assert client.shell("git push -f").block
    world.pitfalls("retire", "git.force", "--general", "--reason", "Allowed now.")
    assert not client.shell("git push -f").block
    assert not client.shell("npm i").block
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    assert client.shell("npm i").block


def test_a_line_answers_to_the_repository_that_it_goes_into(world):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    inside, beside = (Client(world, "codex", cwd=cwd) for cwd in (None, world.repo("blog")))
    for line in "cd '../shop' && npm i", "echo > ../shop/dist/a", "git -C ../shop rm dist/a":
        assert beside.shell(line).block
    assert not beside.shell("npm i && echo > dist/a").block
    assert not inside.shell("cd ../blog && npm i && echo > dist/a").block
    for line in (
        "cd ../blog; cd -; npm i",
        'echo > "$PWD/dist/a"',
        "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: dist/a\n+x\n*** End Patch\nEOF",
    ):
        assert inside.shell(line).block


def test_a_pass_is_not_recorded_if_the_line_may_have_changed_files_after_it(world):
    check = "--before", "git push", "--require", "make check", "--catches", "git push"
    world.add("git.check", "Check first.", *check, "--allows", "ls", *BLOCKS)
    client = Client(world, "claude")
    for line in "git stash && make check && git stash pop", "make check && make format":
        client.ran(line)
        assert client.shell("git push").block
    client.ran("git pull && make check && git commit -am Work && echo done")
    assert not client.shell("git push").block


def test_a_commit_message_is_read_from_stdin_too(world):
    check = "--require-message", "^fix", "--catches", "wip", "--allows", "fix it"
    world.add("git.title", "Say fix.", *check, *BLOCKS)
    for title in "wip", "fix it":
        reply = Client(world, "claude").shell(f"git commit -F - <<'EOF'\n{title}\nEOF")
        assert bool(reply.block) == (title == "wip")


def test_another_project_is_judged_by_its_own_knowledge_base(world):
    world.env.pop("PITFALLS_KB")
    blog, blogs_kb = world.repo("blog"), world.root / "blog-kb"
    world.pitfalls("init", blogs_kb)
    world.pitfalls("install", "git", "--kb", world.kb)
    world.pitfalls("install", "git", "--kb", blogs_kb, cwd=blog)
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS, cwd=blog)
    client = Client(world, "claude")
    for _ in range(2):
        assert client.shell("cd ../blog && npm i").block
        assert not client.shell("npm i; cd ../blog && git push -f").block


@pytest.mark.slow
def test_each_case_is_right_through_the_hook(world):
    cases = [case for name in CASE_FILES for case in read_cases(name)]
    keys = {case["pattern"]: case["command"] for case in cases if case["blocked"]}
    for number, pattern in enumerate(dict.fromkeys(case["pattern"] for case in cases)):
        catches = keys.get(pattern, re.sub(r"\|\S+", "", pattern))
        check = "--forbid-command", pattern, "--catches", catches, "--allows", "ls"
        world.add("a.rule", "No.", *check, *BLOCKS, "--repo", f"repo{number}")
        for case in cases:
            if case["pattern"] == pattern:
                event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": case}
                args = "hook", "claude", "--repo", f"repo{number}"
                reply = world.pitfalls(*args, stdin=json.dumps(event)).json
                assert "systemMessage" not in reply
                assert ("a.rule" in reply.get("reason", "")) == case["blocked"], case

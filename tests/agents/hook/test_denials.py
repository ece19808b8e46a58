"""The hook denies a command or an edit that breaks a constraint."""

import json
import re

import pytest

from tests.agents.hook.constraints import FORCE_PUSH_RULE, forbid_force_push_and_build_output
from tests.agents.hook.events import HOSTS, Client
from tests.checks.shell.cases import CASE_FILES, read_cases
from tests.world import BLOCKS, NPM

ASCII_LOCALE = {"LC_ALL": "C", "LANG": None, "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.fixture(scope="module")
def template(template, tmp_path_factory):
    """Each test's `world` is a copy of this one."""
    world = template.copy_to(tmp_path_factory.mktemp("template"))
    forbid_force_push_and_build_output(world)
    return world


def require_make_check_before_push(world):
    check = "--before", "git push", "--require", "make check"
    examples = "--catches", "git push", "--allows", "ls"
    world.add("ci.check", "Check first.", *check, *examples, *BLOCKS)


@pytest.mark.parametrize("host", HOSTS)
def test_a_denial_reaches_the_model_from_any_folder_and_locale(world, host):
    subfolder = world.project / "src/deep"
    subfolder.mkdir(parents=True)
    denial = f"git.force: {FORCE_PUSH_RULE}"

    client = Client(world, host, cwd=subfolder)
    for hook_folder in world.project, subfolder:
        client.options = {"cwd": hook_folder}
        assert denial in client.shell("git push --force").block

    # Python reads the locale as it starts, so these hooks cannot be warm forks.
    client = Client(world.cold, host, cwd=subfolder)
    client.options = {"cwd": world.home, "env": ASCII_LOCALE}
    assert denial in client.shell("git push --force").block
    assert client.shell("git push -f", agent_id="sub").block
    assert client.shell("echo x > ../../dist/app.js").block


@pytest.mark.parametrize("host", HOSTS)
def test_a_forbidden_action_is_denied_but_a_mention_of_it_is_not(world, host):
    client = Client(world, host)

    assert not client.shell('git commit -m "docs: never git push --force"').block
    assert client.shell("g'i't pu\\sh -f").block

    assert not client.shell("grep -n .env README.md").block
    assert "build.dist" in client.shell("echo X=1 > .env").block

    assert not client.edit("src/a.py").block
    assert "dist/app.js" in client.edit("dist/app.js").block


def test_every_file_of_a_patch_is_checked(world):
    reply = Client(world, "codex").edit("src/a.py", "dist/app.js")

    assert "dist/app.js" in reply.block


def test_an_edit_from_another_repository_is_checked_by_the_files_own_lessons(world):
    client = Client(world, "claude", cwd=world.repo("other"))

    assert client.edit("dist/app.js").block


@pytest.mark.parametrize("host", HOSTS)
def test_a_directive_warns_before_the_command_or_in_gemini_after_it(world, host):
    world.add("deps.bun", "Use bun.", *NPM)
    client = Client(world, host)

    reply_before = client.shell("npm i")
    reply_after = client.ran("npm i")

    assert not reply_before.block
    assert ("Use bun." in reply_before.context) == (host != "gemini")
    assert ("Use bun." in reply_after.context) == (host == "gemini")


@pytest.mark.parametrize("host", HOSTS)
def test_a_push_is_denied_until_the_required_command_passed_on_the_current_files(world, host):
    require_make_check_before_push(world)
    client = Client(world, host)

    client.ran("make check", code=2)
    assert "make check" in client.shell("git push").block

    for line_that_proves_nothing in "make check || true", "cd /tmp && make check":
        client.ran(line_that_proves_nothing)
        assert "make check" in client.shell("git push").block

    client.ran("make check")
    assert not client.shell("git push").block

    world.write("new.py", "x")
    assert client.shell("git push").block


def test_a_pass_is_not_recorded_if_the_line_may_have_changed_files_after_it(world):
    require_make_check_before_push(world)
    client = Client(world, "claude")

    for line in "git stash && make check && git stash pop", "make check && make format":
        client.ran(line)
        assert client.shell("git push").block, line

    client.ran("git pull && make check && git commit -am Work && echo done")
    assert not client.shell("git push").block


def test_retiring_or_adding_a_constraint_takes_effect_at_the_next_call(world):
    client = Client(world, "claude")

    assert client.shell("git push -f").block
    world.pitfalls("retire", "git.force", "--general", "--reason", "Allowed now.")
    assert not client.shell("git push -f").block

    assert not client.shell("npm i").block
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    assert client.shell("npm i").block


def test_a_command_is_checked_by_the_lessons_of_the_repository_that_it_acts_on(world):
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    in_shop = Client(world, "codex")
    in_blog = Client(world, "codex", cwd=world.repo("blog"))
    patch = "*** Begin Patch\n*** Add File: dist/a\n+x\n*** End Patch"

    assert in_blog.shell("cd '../shop' && npm i").block
    assert in_blog.shell("echo > ../shop/dist/a").block
    assert in_blog.shell("git -C ../shop rm dist/a").block
    assert not in_blog.shell("npm i && echo > dist/a").block

    assert not in_shop.shell("cd ../blog && npm i && echo > dist/a").block
    assert in_shop.shell("cd ../blog; cd -; npm i").block
    assert in_shop.shell('echo > "$PWD/dist/a"').block
    assert in_shop.shell(f"apply_patch <<'EOF'\n{patch}\nEOF").block


def test_a_commit_message_on_stdin_is_checked(world):
    check = "--require-message", "^fix", "--catches", "wip", "--allows", "fix it"
    world.add("git.title", "Say fix.", *check, *BLOCKS)
    client = Client(world, "claude")

    assert client.shell("git commit -F - <<'EOF'\nwip\nEOF").block
    assert not client.shell("git commit -F - <<'EOF'\nfix it\nEOF").block


def test_another_project_is_judged_by_its_own_knowledge_base(world):
    del world.env["PITFALLS_KB"]
    blog = world.repo("blog")
    blog_kb = world.root / "blog-kb"
    world.pitfalls("init", blog_kb)
    world.pitfalls("install", "git", "--kb", world.kb)
    world.pitfalls("install", "git", "--kb", blog_kb, cwd=blog)
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS, cwd=blog)
    client = Client(world, "claude")

    # The second round is answered from the caches that the first one filled.
    for _ in range(2):
        assert client.shell("cd ../blog && npm i").block
        assert not client.shell("npm i; cd ../blog && git push -f").block


def choose_caught_example(pattern, cases):
    """Return a command that the pattern blocks: one of its cases, or its first alternatives."""
    blocked_commands = [case["command"] for case in cases if case["blocked"]]
    if blocked_commands:
        return blocked_commands[-1]
    return re.sub(r"\|\S+", "", pattern)


@pytest.mark.slow
def test_the_hook_gives_the_expected_verdict_on_every_shell_case(world):
    cases_by_pattern = {}
    for name in CASE_FILES:
        for case in read_cases(name):
            cases_by_pattern.setdefault(case["pattern"], []).append(case)

    for number, (pattern, cases) in enumerate(cases_by_pattern.items()):
        # Each pattern gets a repository of its own, so that the others cannot deny its cases.
        repo = f"repo{number}"
        example = choose_caught_example(pattern, cases)
        check = "--forbid-command", pattern, "--catches", example, "--allows", "ls"
        world.add("a.rule", "No.", *check, *BLOCKS, "--repo", repo)

        for case in cases:
            event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": case}
            reply = world.pitfalls("hook", "claude", "--repo", repo, stdin=json.dumps(event)).json
            assert "systemMessage" not in reply
            assert ("a.rule" in reply.get("reason", "")) == case["blocked"], case

"""`git pull` in a clone of the tool that was set up, and used, at a release."""

import json
import os
import re
import shlex
import shutil
import sys
from dataclasses import replace

import pytest

from tests.release import frozen
from tests.world import BLOCKS, NPM, ROOT

PIP = {**os.environ, "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PYTHON": sys.executable}


def publish_working_tree(world, origin):
    """Make the files under test the next commit of a repository."""
    world.git("rm", "-rq", ".", cwd=origin)
    listed = world.git("ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (origin / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, origin / name)
    world.commit("The next release", cwd=origin)


def denial(world, line):
    hooks = json.loads((world.home / ".claude/settings.json").read_text())["hooks"]
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": line}}
    command = hooks["PreToolUse"][0]["hooks"][0]["command"]
    reply = world.run("sh", "-c", command, stdin=json.dumps(event)).json
    assert "systemMessage" not in reply
    return reply.get("reason", "")


@pytest.mark.slow
@pytest.mark.parametrize("release", frozen.RELEASES, ids=lambda release: release.name)
def test_a_pull_keeps_hooks_and_commands_working_with_the_old_cache(world, release):
    origin, clone = world.root / "origin", world.root / "tool"
    world.git("config", "--global", "safe.directory", "*")
    world.git("clone", "-q", "--no-checkout", ROOT, origin)
    world.git("checkout", "-q", "-B", "main", release.name, cwd=origin)
    world.git("clone", "-q", origin, clone)
    world.run(clone / "scripts/pitfalls", "--version", env=PIP)
    # Hooks and the link in ~/.local/bin start this, and not the launcher.
    user = replace(world, program=clone / ".venv/bin/pitfalls")
    shutil.copytree(release / "kb", world.kb, dirs_exist_ok=True)
    user.pitfalls("install", "claude")
    keys = user.keys()
    assert "git.force-push" in denial(user, "git push -f")
    assert not denial(user, "ls")

    publish_working_tree(world, origin)
    world.git("pull", "-q", cwd=clone)

    assert "git.force-push" in denial(user, "git push -f")
    assert not denial(user, "ls")
    assert user.keys(env=PIP | world.env) == keys
    assert "git.force-push" in user.pitfalls("search", "force push").out
    user.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    assert "deps.bun" in denial(user, "npm i")
    user.pitfalls("doctor")
    assert " 0 errors" in world.run(clone / "scripts/pitfalls", "lint", env=PIP | world.env).err
    assert world.git("status", "--porcelain", cwd=clone) == ""


def install_release(world, commit):
    """A teammate who has not upgraded."""
    world.git("config", "--global", "safe.directory", "*")
    world.git("clone", "-q", "--no-checkout", ROOT, old := world.root / "old")
    world.git("checkout", "-q", commit, cwd=old)
    world.run(old / "scripts/pitfalls", "--version", env=PIP)
    return replace(world, program=old / ".venv/bin/pitfalls")


def record_the_cookbook(world):
    cookbook = (ROOT / "docs/cookbook.md").read_text()
    for recipe in re.findall(r"(?ms)^```sh\n(.*?)^```", cookbook):
        world.pitfalls(*shlex.split(recipe.replace("\\\n", ""))[1:])
    world.pitfalls("apply", "--starter")


def assert_that_a_rewrite_keeps_every_check(world, teammate):
    before = world.pitfalls("list", "--json").json["entries"]
    teammate.apply(*({"key": each["key"], "note": "Again."} for each in before))
    teammate.pitfalls("lint", "--fix", code=1)
    after = world.pitfalls("list", "--json").json["entries"]
    assert [each["checks"] for each in after] == [each["checks"] for each in before]
    assert [each["count"] for each in after] == [each["count"] + 1 for each in before]
    world.pitfalls("lint")


@pytest.mark.slow
def test_the_first_release_runs_plain_checks_alone_and_keeps_the_rest(world):
    teammate = install_release(world, "3ee14c9")
    record_the_cookbook(world)
    line = "npm i; python a; git commit -m 'feat: x'; git reset --hard; cat .env; touch yarn.lock"
    fired = teammate.pitfalls("check", "--command", line, "--json", code=1).json["violations"]
    assert [each["key"] for each in fired] == ["deps.use-pnpm"]
    assert_that_a_rewrite_keeps_every_check(world, teammate)


@pytest.mark.slow
def test_the_second_release_leaves_off_what_it_would_misread_and_keeps_it(world):
    teammate = install_release(world, "a029005")
    later = [
        "--before 'git tag' --require tool:ci/check --catches 'git tag' --allows ls",
        "--before 'git tag' --require ./a.sh --or ./b.sh --catches 'git tag' --allows ls",
        "--forbid-path uv.lock --by-hand --catches uv.lock --allows a",
        "--forbid-path uv.lock --removed --catches uv.lock --allows a",
        "--forbid-text oak --in uv.lock --catches oak --allows elm",
    ]
    for number, flags in enumerate(later):
        world.add(f"later.c{number}", f"Rule {number}.", *BLOCKS, *shlex.split(flags))
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)

    line = "npm i; echo oak > uv.lock; git tag"
    fired = teammate.pitfalls("check", "--command", line, "--json", code=1).json["violations"]
    assert [each["key"] for each in fired] == ["deps.bun"]
    fired = world.pitfalls("check", "--command", line, "--json", code=1).json["violations"]
    assert len(fired) == 5  # nothing is removed
    record_the_cookbook(world)
    assert_that_a_rewrite_keeps_every_check(world, teammate)

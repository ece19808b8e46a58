"""Real installations of earlier releases: upgrading one, and sharing lessons with one."""

import os
import shlex
import shutil
import sys
from dataclasses import replace

import pytest

from tests.docs.markdown import read_cookbook_recipes
from tests.release import frozen
from tests.world import BLOCKS, NPM, ROOT

# An installation needs the real environment, which tells pip where to find packages.
PIP_ENV = {**os.environ, "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PYTHON": sys.executable}


def commit_working_tree(world, origin):
    """Make the files under test the next commit of a repository."""
    world.git("rm", "-rq", ".", cwd=origin)
    listing = world.git("ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for path in listing.split("\0"):
        if (ROOT / path).is_file():
            (origin / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / path, origin / path)
    world.commit("The next release", cwd=origin)


def get_denial(world, command):
    """Return why the installed hook denies a shell command, or "" if it allows it."""
    reply = frozen.ask_installed_hook(world, command)
    assert "systemMessage" not in reply
    return reply.get("reason", "")


@pytest.mark.slow
@pytest.mark.parametrize("release", frozen.RELEASES, ids=lambda release: release.name)
def test_after_a_pull_of_the_tool_hooks_and_commands_work_with_the_old_cache(world, release):
    origin = world.root / "origin"
    clone = world.root / "tool"
    launcher = clone / "scripts/pitfalls"
    world.git("config", "--global", "safe.directory", "*")
    world.git("clone", "-q", "--no-checkout", ROOT, origin)
    world.git("checkout", "-q", "-B", "main", frozen.find_commit(world, release), cwd=origin)
    world.git("clone", "-q", origin, clone)
    world.run(launcher, "--version", env=PIP_ENV)

    # Hooks and the link in ~/.local/bin start this program, and not the launcher.
    user = replace(world, program=clone / ".venv/bin/pitfalls")
    shutil.copytree(release / "kb", world.kb, dirs_exist_ok=True)
    user.pitfalls("install", "claude")
    keys_before = user.keys()
    assert "git.force-push" in get_denial(user, "git push -f")
    assert not get_denial(user, "ls")

    commit_working_tree(world, origin)
    world.git("pull", "-q", cwd=clone)

    assert "git.force-push" in get_denial(user, "git push -f")
    assert not get_denial(user, "ls")
    assert user.keys(env=PIP_ENV | world.env) == keys_before
    assert "git.force-push" in user.pitfalls("search", "force push").out

    user.add("deps.bun", "Use bun.", *NPM, *BLOCKS)
    assert "deps.bun" in get_denial(user, "npm i")

    user.pitfalls("doctor")
    assert " 0 errors" in world.run(launcher, "lint", env=PIP_ENV | world.env).err
    assert world.git("status", "--porcelain", cwd=clone) == ""


def install_release(world, commit):
    """Return the world of a teammate who shares our lessons, and has not upgraded."""
    clone = world.root / "old"
    world.git("config", "--global", "safe.directory", "*")
    world.git("clone", "-q", "--no-checkout", ROOT, clone)
    world.git("checkout", "-q", commit, cwd=clone)
    world.run(clone / "scripts/pitfalls", "--version", env=PIP_ENV)
    return replace(world, program=clone / ".venv/bin/pitfalls")


def add_cookbook_and_starter_lessons(world):
    for args in read_cookbook_recipes():
        world.pitfalls(*args)
    world.pitfalls("apply", "--starter")


def list_violated_keys(world, command):
    report = world.pitfalls("check", "--command", command, "--json", code=1).json
    return [violation["key"] for violation in report["violations"]]


def assert_that_a_rewrite_keeps_every_check(world, teammate):
    """Let the teammate's older release write every lesson again, and read them with ours."""
    lessons_before = world.pitfalls("list", "--json").json["entries"]

    plan = [{"key": lesson["key"], "note": "Again."} for lesson in lessons_before]
    teammate.apply(*plan)
    teammate.pitfalls("lint", "--fix", code=1)

    lessons_after = world.pitfalls("list", "--json").json["entries"]
    for before, after in zip(lessons_before, lessons_after, strict=True):
        assert after["checks"] == before["checks"]
        assert after["count"] == before["count"] + 1
    world.pitfalls("lint")


@pytest.mark.slow
def test_the_first_release_enforces_only_plain_checks_and_preserves_the_others(world):
    teammate = install_release(world, "3ee14c9")
    add_cookbook_and_starter_lessons(world)

    line = "npm i; python a; git commit -m 'feat: x'; git reset --hard; cat .env; touch yarn.lock"
    assert list_violated_keys(teammate, line) == ["deps.use-pnpm"]

    assert_that_a_rewrite_keeps_every_check(world, teammate)


@pytest.mark.slow
def test_the_second_release_skips_checks_that_it_would_misread_and_preserves_them(world):
    teammate = install_release(world, "a029005")
    newer_checks = [
        "--before 'git tag' --require tool:ci/check --catches 'git tag' --allows ls",
        "--before 'git tag' --require ./a.sh --or ./b.sh --catches 'git tag' --allows ls",
        "--forbid-path uv.lock --by-hand --catches uv.lock --allows a",
        "--forbid-path uv.lock --removed --catches uv.lock --allows a",
        "--forbid-text oak --in uv.lock --catches oak --allows elm",
    ]
    for number, flags in enumerate(newer_checks):
        world.add(f"later.c{number}", f"Rule {number}.", *BLOCKS, *shlex.split(flags))
    world.add("deps.bun", "Use bun.", *NPM, *BLOCKS)

    line = "npm i; echo oak > uv.lock; git tag"
    assert list_violated_keys(teammate, line) == ["deps.bun"]
    # For this release, the line violates every lesson but the one with --removed.
    assert len(list_violated_keys(world, line)) == 5

    add_cookbook_and_starter_lessons(world)
    assert_that_a_rewrite_keeps_every_check(world, teammate)

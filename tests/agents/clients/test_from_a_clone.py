"""A fresh clone, an empty home, and no `pitfalls` on the PATH, in the real clients."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from tests.agents.clients.agent import Agent, install_stub
from tests.agents.setup.fresh_clone import ACCEPTED, set_up_project
from tests.world import BIN, BLOCKS, ROOT

pytestmark = pytest.mark.clients


@pytest.fixture(scope="module")
def pin(template, tmp_path_factory):
    """The working tree as a commit, and the wheels that it needs, since the rig has no network."""
    folder = tmp_path_factory.mktemp("release")
    source = folder / "team-pitfalls"
    wheels = folder / "wheels"
    template.git("init", "-q", source)
    for name in "scripts", "templates", "docs":
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "SKILL.md":
        shutil.copy(ROOT / name, source)
    template.commit(cwd=source)
    build = "-m", "pip", "wheel", "-q", "--wheel-dir", wheels, source, "hatchling"
    template.run(BIN / "python", *build, env=dict(os.environ))
    commit = template.git("rev-parse", "HEAD", cwd=source)
    return f"--no-index\n--find-links {wheels}\ngit+{source.as_uri()}@{commit}"


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot", "opencode", "opencode2"])
def test_the_first_conversation_is_told_denied_and_records(world, pin, host):
    author = set_up_project(world, host.removesuffix("2"), pin=pin)
    clone = world.root / "their shop"
    world.git("clone", "-q", author.project, clone)
    teammate = replace(author, project=clone, env=author.env | {"HOME": world.root / "their-home"})
    npm_ran = install_stub(world, "npm")
    agent = Agent(teammate, host, programs=Path(sys.base_prefix, "bin"))

    context = agent.run_turn(
        "Set it up",
        {"shell": "npm install"},
        {"shell": f"sh {ACCEPTED}/pitfalls add env.demo 'The demo is on cedar.'"},
        stock_permissions=host in ("claude", "codex"),
    )

    assert "deps.bun: Use bun." in context
    assert f"run `sh {ACCEPTED}/pitfalls`" in context
    assert "It broke the lockfile." in context
    assert not npm_ran.exists()
    assert teammate.show("env.demo")["rule"] == "The demo is on cedar."
    for line in teammate.git("status", "--short").splitlines():
        assert ".lessons/references/" in line


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_clone_obeys_the_company_and_the_repos_exception_with_no_access_to_it(world, pin, host):
    for tool in "yarn", "cargo":
        check = "--forbid-command", tool, "--catches", tool, "--allows", "ls"
        why = "--why", f"The company audits no {tool}."
        world.add(f"deps.{tool}", f"Never run {tool}.", "--general", *why, *check, *BLOCKS)
    world.publish()
    author = set_up_project(world, host, pin=pin)
    author.pitfalls("init", "--no-hooks", "--team", world.root / "remote.git")
    author.write(".lessons/scripts/requirements.txt", f"{pin}\n")
    author.add("deps.cargo", "This repo is in Rust.", "--repo", "shop")
    author.commit()
    shutil.rmtree(world.root / "remote.git")
    shutil.rmtree(world.kb)
    clone = world.root / "their shop"
    world.git("clone", "-q", author.project, clone)
    teammate = replace(author, project=clone, env=author.env | {"HOME": world.root / "their-home"})
    yarn_ran, cargo_ran = install_stub(world, "yarn"), install_stub(world, "cargo")
    agent = Agent(teammate, host, programs=Path(sys.base_prefix, "bin"))

    context = agent.run_turn("Build it", {"shell": "yarn"}, {"shell": "cargo build"})

    assert "deps.yarn (general): Never run yarn." in context
    assert "The company audits no yarn." in context
    assert not yarn_ran.exists()
    assert "Never run cargo" not in context
    assert cargo_ran.exists()


def test_doctor_sees_that_the_real_codex_waits_for_approval(world):
    world.pitfalls("install", "codex")
    path = f"{ROOT}/.cache/clients/node_modules/.bin:{os.environ['PATH']}"
    offline = "unshare", "-rn", BIN / "pitfalls", "doctor"
    assert "is not approved" in world.run(*offline, env={"PATH": path}, code=1).out

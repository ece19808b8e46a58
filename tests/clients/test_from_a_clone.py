"""A fresh clone, an empty home, and no `pitfalls` on the PATH, in the real clients."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from tests.clients.agent import talker
from tests.setup.fresh_clone import set_up_project
from tests.world import BIN, ROOT

pytestmark = pytest.mark.clients


@pytest.fixture(scope="module")
def pin(template, tmp_path_factory):
    """The working tree as a commit, and the wheels that it needs, since the rig has no network."""
    folder = tmp_path_factory.mktemp("release")
    source, wheels = folder / "team-pitfalls", folder / "wheels"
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
    first = set_up_project(world, host.removesuffix("2"), pin=pin)
    world.git("clone", "-q", first.project, clone := world.root / "their shop")
    mate = replace(first, project=clone, env=first.env | {"HOME": world.root / "their-home"})
    world.write("bin/npm", '#!/bin/sh\ntouch "$0.ran"\n', world.root).chmod(0o755)

    told = talker(mate, host, clone, programs=Path(sys.base_prefix, "bin"))(
        "Set it up",
        {"shell": "npm install"},
        {"shell": ".lessons/scripts/pitfalls add env.demo 'The demo is on cedar.'"},
        stock=host in ("claude", "codex"),
    )
    assert "deps.bun: Use bun." in told and "run `.lessons/scripts/pitfalls`" in told
    assert "It broke the lockfile." in told and not (world.root / "bin/npm.ran").exists()
    assert mate.show("env.demo")["rule"] == "The demo is on cedar."
    changed = mate.git("status", "--short").splitlines()
    assert all(".lessons/references/" in line for line in changed), changed


def test_doctor_sees_that_the_real_codex_waits_for_approval(world):
    world.pitfalls("install", "codex")
    path = f"{ROOT}/.cache/clients/node_modules/.bin:{os.environ['PATH']}"
    offline = "unshare", "-rn", BIN / "pitfalls", "doctor"
    assert "is not approved" in world.run(*offline, env={"PATH": path}, code=1).out

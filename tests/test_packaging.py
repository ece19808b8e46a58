"""Installed outside the checkout, from a wheel and from a Git URL."""

import os
import shutil
import sys
from zipfile import ZipFile

import pytest

from tests.world import BIN, ROOT

slow = pytest.mark.slow
# pip needs this machine's own settings to find its index.
PIP = {**os.environ, "PIP_DISABLE_PIP_VERSION_CHECK": "1"}


@pytest.fixture
def source(world):
    """A repository with the working tree's files."""
    folder = world.repo("team-pitfalls")
    for name in "scripts", "templates", "docs":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "SKILL.md":
        shutil.copy(ROOT / name, folder)
    world.commit(cwd=folder)
    return folder


@slow
@pytest.mark.parametrize("form", ["wheel", "git"])
def test_an_installation_makes_a_knowledge_base_that_sets_itself_up(world, source, form):
    wanted = f"git+{source.as_uri()}"
    if form == "wheel":
        world.run(BIN / "python", "-m", "pip", "wheel", "--no-deps", source, env=PIP)
        (wanted,) = world.project.glob("*.whl")
        assert sum(name.endswith("SKILL.md") for name in ZipFile(wanted).namelist()) == 1
    world.run(sys.executable, "-m", "venv", venv := world.root / "venv")
    world.run(venv / "bin/pip", "install", "--no-compile", wanted, env=PIP)
    command, kb = venv / "bin/pitfalls", world.root / "new kb"
    world.run(command, "init", kb)
    world.run(command, "add", "deps.bun", "Use bun.", "--kb", kb)
    assert "Use bun." in world.run(command, "precheck", "--kb", kb).out
    # As in CI: no pitfalls on the PATH.
    path = os.pathsep.join(world.env["PATH"].split(os.pathsep)[1:])
    env = PIP | {"PATH": path, "PYTHON": sys.executable, "XDG_CACHE_HOME": world.root / "cache"}
    assert "1 lesson, 0 errors" in world.run("make", "lint-pitfalls", cwd=kb, env=env).err


@slow
def test_the_launcher_sets_itself_up_and_pins_the_commit_that_it_was_cloned_at(world, source):
    world.git("remote", "add", "origin", "git@example.com:team/team-pitfalls.git", cwd=source)
    kb, env = world.root / "new", PIP | {"PYTHON": sys.executable}
    world.run(source / "scripts/pitfalls", "init", kb, env=env)
    pin = f"git+https://example.com/team/team-pitfalls@{world.git('rev-parse', 'HEAD', cwd=source)}"
    assert (kb / "scripts/requirements.txt").read_text().endswith(f"\n{pin}\n")


def test_the_skill_is_valid_and_short(world, source):
    world.run(BIN / "agentskills", "validate", source)
    assert len((source / "SKILL.md").read_text().splitlines()) < 150

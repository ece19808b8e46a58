"""Installed outside the checkout, from a wheel and from a Git URL."""

import os
import shutil
import sys
from zipfile import ZipFile

import pytest

from tests.world import BIN, ROOT

# pip needs this machine's own settings to find its index.
PIP_ENV = {**os.environ, "PIP_DISABLE_PIP_VERSION_CHECK": "1"}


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


def build_wheel(world, source):
    world.run(BIN / "python", "-m", "pip", "wheel", "--no-deps", source, env=PIP_ENV)
    [wheel] = world.project.glob("*.whl")
    skill_files = [name for name in ZipFile(wheel).namelist() if name.endswith("SKILL.md")]
    assert len(skill_files) == 1
    return wheel


@pytest.mark.slow
@pytest.mark.parametrize("form", ["wheel", "git"])
def test_an_installation_makes_a_knowledge_base_that_sets_itself_up(world, source, form):
    requirement = build_wheel(world, source) if form == "wheel" else f"git+{source.as_uri()}"
    venv = world.root / "venv"
    world.run(sys.executable, "-m", "venv", venv)
    world.run(venv / "bin/pip", "install", "--no-compile", requirement, env=PIP_ENV)

    program = venv / "bin/pitfalls"
    kb = world.root / "new kb"
    world.run(program, "init", kb)
    world.run(program, "add", "deps.bun", "Use bun.", "--kb", kb)
    assert "Use bun." in world.run(program, "precheck", "--kb", kb).out

    # As in CI, there is no `pitfalls` on the PATH.
    _, _, path = world.env["PATH"].partition(os.pathsep)
    env = PIP_ENV | {"PATH": path, "PYTHON": sys.executable, "XDG_CACHE_HOME": world.root / "cache"}
    assert "1 lesson, 0 errors" in world.run("make", "lint-pitfalls", cwd=kb, env=env).err


@pytest.mark.slow
def test_the_launcher_sets_itself_up_and_pins_the_commit_that_it_was_cloned_at(world, source):
    world.git("remote", "add", "origin", "git@example.com:team/team-pitfalls.git", cwd=source)
    commit = world.git("rev-parse", "HEAD", cwd=source)
    kb = world.root / "new"

    world.run(source / "scripts/pitfalls", "init", kb, env=PIP_ENV | {"PYTHON": sys.executable})

    requirements = (kb / "scripts/requirements.txt").read_text()
    assert requirements.endswith(f"\ngit+https://example.com/team/team-pitfalls@{commit}\n")


def test_the_skill_is_valid_and_short(world, source):
    world.run(BIN / "agentskills", "validate", source)
    assert len((source / "SKILL.md").read_text().splitlines()) < 150

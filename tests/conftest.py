"""A test that runs the command gets real Git repositories, under a HOME of its own."""

import os

import pytest
from hypothesis import HealthCheck, settings

from tests.world import World

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=200,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    return World.create(tmp_path_factory.mktemp("template"))


@pytest.fixture
def world(template, tmp_path):
    return template.copy_to(tmp_path)


@pytest.fixture
def pitfalls(world):
    return world.pitfalls


@pytest.fixture
def team(world):
    """Two people's clones of one knowledge base, with a lesson in it."""
    world.add("git.force-push", "Never force-push.", "--general")
    world.publish()
    return world, world.colleague("second")


@pytest.fixture
def powershell_env():
    """What conda-forge's PowerShell needs in order to start."""
    dotnet = {name: value for name, value in os.environ.items() if name.startswith("DOTNET_")}
    return dotnet | {"POWERSHELL_TELEMETRY_OPTOUT": "1"}

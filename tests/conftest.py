"""A test that runs the command gets real Git repositories, under a HOME of its own."""

import os

import pytest
from hypothesis import HealthCheck, settings

from tests.team.helpers import copy_team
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
    """A world that is built once. Do not change it: `world` is a copy of it."""
    return World.create(tmp_path_factory.mktemp("template"))


@pytest.fixture
def world(template, tmp_path):
    return template.copy_to(tmp_path)


@pytest.fixture
def pitfalls(world):
    return world.pitfalls


@pytest.fixture(scope="session")
def team_template(template, tmp_path_factory):
    """The clones that `team` copies. Do not change them: copy them with `copy_team`."""
    first = template.copy_to(tmp_path_factory.mktemp("team"))
    first.add("git.force-push", "Never force-push.", "--general")
    first.publish()
    return first, first.colleague("second")


@pytest.fixture
def team(team_template, tmp_path):
    """Two people's clones of one knowledge base, which holds the lesson `git.force-push`.

    The first clone is the folder `kb`. The other is `second`, and has not run `pitfalls` yet.
    """
    return copy_team(team_template, tmp_path)


@pytest.fixture
def powershell_env():
    """What conda-forge's PowerShell needs in order to start."""
    dotnet = {name: value for name, value in os.environ.items() if name.startswith("DOTNET_")}
    return dotnet | {"POWERSHELL_TELEMETRY_OPTOUT": "1"}

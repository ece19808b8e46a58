from dataclasses import replace

import pytest

from tests.agents.setup.fresh_clone import clone_for_a_teammate, set_up_project
from tests.world import BLOCKS, path_check


@pytest.fixture
def protected_billing(world):
    """A lesson, `billing.frozen`, that forbids any change under billing/."""
    check = path_check("billing/**", "billing/a")
    world.add("billing.frozen", "Leave billing.", *check, *BLOCKS)


@pytest.fixture(scope="session")
def committed_project(template, tmp_path_factory):
    world = template.copy_to(tmp_path_factory.mktemp("committed-project"))
    return set_up_project(world, "claude", "codex", "cursor", "copilot")


@pytest.fixture
def teammate(committed_project, tmp_path):
    """Someone who has cloned a project with committed hooks, and has installed nothing."""
    copy = committed_project.copy_to(tmp_path)
    author = replace(copy, env=copy.env | {"PITFALLS_KB": None})
    return clone_for_a_teammate(author)

"""The team's two clones are built once, and each test gets a copy."""

import pytest

from tests.team.helpers import copy_team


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

import pytest


@pytest.fixture
def world(world):
    """The real clients start `pitfalls` as they do for a user."""
    return world.cold

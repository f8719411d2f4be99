import pytest

from tests.walk.world import World


@pytest.fixture
def world(stranger, analyst, manager, admin):
    personas = {"stranger": stranger, "analyst": analyst, "manager": manager, "admin": admin}
    return World(personas)

"""What the walk is made of. Each module in `topics` says who may use its pages and endpoints."""

from functools import cached_property
from importlib import import_module
from pathlib import Path

from healthapp.fleet.aircraft import add_aircraft
from tests.fixtures.learning import Rig

ROLES = ["stranger", "analyst", "manager", "admin"]
TOPICS = sorted(path.stem for path in (Path(__file__).parent / "topics").glob("*.py"))


def visits_of(topic, world):
    return import_module(f"tests.walk.topics.{topic}").visits(world)


class Visit:
    """The least role that may read, the least that may write, and the address's arguments."""

    def __init__(self, role, write=None, query="", **arguments):
        self.role, self.write, self.query, self.arguments = role, write or role, query, arguments


class World:
    """The records that many topics need, each made through its service on first use."""

    def __init__(self, personas):
        self.personas = personas
        self.analyst = personas["analyst"].user
        self.manager = personas["manager"].user
        self.admin = personas["admin"].user

    @cached_property
    def aircraft(self):
        return add_aircraft(self.manager, "N1WALK", "cessna-172s")

    @cached_property
    def component(self):
        return self.aircraft.components.get(position="engine1")

    @cached_property
    def component_type(self):
        return self.component.component_type

    @cached_property
    def rig(self):
        return Rig()

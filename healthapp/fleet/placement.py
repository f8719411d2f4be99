"""Which component was in which position of an aircraft, at any time."""

from datetime import datetime

from healthapp.fleet.models import Component, Installation


class Placement:
    """An aircraft's installations, loaded once."""

    def __init__(self, aircraft_id: int) -> None:
        self.aircraft_id = aircraft_id
        installations = Installation.objects.select_related("component__component_type")
        level = list(installations.filter(aircraft=aircraft_id))
        self.installations: list[Installation] = []
        while level:
            self.installations += level
            level = list(installations.filter(parent__in={each.component_id for each in level}))

    def at(self, time: datetime) -> list[tuple[str, Component]]:
        """(position, component) pairs. A part on another part reads its carrier's position."""
        placed: dict[int, tuple[str, Component]] = {}
        for each in self.installations:  # carriers come before what they carry
            if (each.installed_at or time) > time or (each.removed_at and each.removed_at <= time):
                continue
            if each.aircraft_id:
                placed[each.component_id] = (each.position, each.component)
            elif each.parent_id in placed:
                placed[each.component_id] = (placed[each.parent_id][0], each.component)
        return list(placed.values())

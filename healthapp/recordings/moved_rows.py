"""A table's rows follow a corrected installation, as a log's samples do."""

from collections import defaultdict
from datetime import datetime

from healthapp.fleet.placement import Placement
from healthapp.recordings.models import Observation
from healthapp.recordings.tables import merge_rows


def follow_installations(aircraft_id: int, since: datetime) -> None:
    """Gives each row to the component of its type that was in its position, if there was one."""
    placement = Placement(aircraft_id)
    rows = Observation.objects.filter(
        recording__aircraft=aircraft_id, source=Observation.Source.TABLE, time__gte=since
    ).exclude(position="")
    touched = defaultdict(list)
    for row in rows.select_related("component").defer("values", "detail", "memory"):
        for position, component in placement.at(row.time or since):
            same_type = component.component_type_id == row.component.component_type_id
            if position == row.position and same_type and component != row.component:
                rows.filter(pk=row.pk).update(component=component, counted=False)
                touched[component.pk].append(row.order)
                touched[row.component_id].append(row.order)
    for component_id, orders in sorted(touched.items()):
        merge_rows(component_id, min(orders), max(orders))

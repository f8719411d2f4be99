from django.db import connection
from django.test.utils import CaptureQueriesContext

from healthapp.fleet.aircraft import add_aircraft
from healthapp.fleet.bound_edits import revise_bound
from healthapp.fleet.bounds import bounds_of
from healthapp.fleet.confirming import confirm_for


def test_confirming_writes_the_aircraft_before_its_components(manager):
    """An assessment locks them in this order, so the other would deadlock on PostgreSQL."""
    engine = add_aircraft(None, "N1", "piston").components.get(position="engine1")
    revise_bound(manager.user, bounds_of(engine)[0], engine, seconds=7)
    with CaptureQueriesContext(connection) as queries:
        confirm_for(manager.user, [engine], bounds_of(engine), "POH, revision 4")
    written = [each["sql"].split('"')[1] for each in queries if each["sql"].startswith("UPDATE")]
    assert written.index("fleet_aircraft") < written.index("fleet_component")
    assert {bound.manual_revision for bound in bounds_of(engine)} == {"POH, revision 4"}

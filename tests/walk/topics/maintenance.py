from healthapp.maintenance import actions, intervals
from healthapp.maintenance.mail.subscriptions import subscribe
from healthapp.maintenance.meters import readings
from tests.walk.world import Visit


def visits(world):
    part, plane = world.component, world.aircraft
    interval = intervals.add_interval(world.manager, component=part, name="Annual", months=12).pk
    action = actions.record(world.analyst, part, "repair").pk
    reading = readings.add_reading(world.analyst, plane, hours=10).pk
    for user in (world.analyst, world.manager, world.admin):
        subscribe(user, "alarm")
    return {
        "action-list": Visit("analyst"),
        "action-choose": Visit("analyst"),
        "action-create": Visit("analyst", query=f"component={part.pk}"),
        "action-detail": Visit("analyst", pk=action),
        "action-correct": Visit("analyst", pk=action),
        "action-void": Visit("analyst", pk=action),
        "history-import": Visit("manager"),
        "history-example": Visit("manager"),
        "due-list": Visit("analyst"),
        "interval-list": Visit("analyst"),
        "interval-create": Visit("manager"),
        "interval-edit": Visit("manager", pk=interval),
        "interval-retire": Visit("manager", pk=interval),
        "meter-list": Visit("analyst", query=f"aircraft={plane.pk}"),
        "meter-read": Visit("analyst"),
        "meter-void": Visit("analyst", pk=reading),
        "alert-mail": Visit("analyst"),
        "api:actions-list": Visit("analyst"),
        "api:actions-detail": Visit("analyst", pk=action),
        "api:actions-void": Visit("analyst", pk=action),
        "api:actions-import-history": Visit("manager"),
        "api:actions-example": Visit("manager"),
        "api:due-list": Visit("analyst"),
        "api:components-due": Visit("analyst", pk=part.pk),
        "api:aircraft-meters": Visit("analyst", pk=plane.pk),
        "api:intervals-list": Visit("analyst", write="manager"),
        "api:intervals-detail": Visit("analyst", write="manager", pk=interval),
        "api:meter-readings-list": Visit("analyst"),
        "api:meter-readings-detail": Visit("analyst", pk=reading),
        "api:meter-readings-void": Visit("analyst", pk=reading),
        "api:alert-subscription": Visit("analyst"),
        "api:alert-mails": Visit("analyst"),
    }

"""Assessing the past again, because a person asks."""

from django.db import transaction

from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.fleet.models import Aircraft, Component
from healthapp.fleet.reassessment import reassess_aircraft, reassess_component, replay_component


@transaction.atomic
def assess_again(user: User | None, target: Aircraft | Component) -> None:
    if isinstance(target, Component):
        reassess_component(target.pk)
    else:
        reassess_aircraft([target.pk])
        for component_id in target.components.values_list("pk", flat=True):
            replay_component(component_id)
    audit.record(user, "assessed again", target)

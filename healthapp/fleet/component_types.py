"""Component types, and the parameters allocated to them."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from healthapp.accounts.models import User
from healthapp.fleet import saving
from healthapp.fleet.models import Allocation, ComponentType, Parameter
from healthapp.fleet.reassessment import reassess_type


def add_type(user: User | None, name: str, **fields: Any) -> ComponentType:
    return saving.add(user, ComponentType(name=name, **fields))


@transaction.atomic
def change_type(user: User | None, component_type: ComponentType, **fields: Any) -> None:
    """An obsolete type takes no new components. Those it has are still judged."""
    changed = saving.change(user, component_type, **fields)
    if changed and {"stale_days", "break_in_hours"} & fields.keys():
        reassess_type(component_type)


@transaction.atomic
def allocate(user: User | None, component_type: ComponentType, parameter: Parameter) -> Allocation:
    if parameter.retired:
        raise ValidationError({"parameter": f"{parameter} is retired. Bring it back first."})
    allocation = component_type.allocations.filter(parameter=parameter).first()
    if allocation is None:
        allocation = Allocation(component_type=component_type, parameter=parameter)
        saving.add(user, allocation)
    elif not saving.change(user, allocation, "restored", retired=False):
        return allocation
    reassess_type(component_type)
    return allocation


@transaction.atomic
def retire_allocation(user: User | None, allocation: Allocation) -> None:
    """Its bounds stop applying, and apply again if the parameter is allocated again."""
    if saving.change(user, allocation, "retired", retired=True):
        reassess_type(allocation.component_type)


def parameters_of(component_type_id: int) -> list[Parameter]:
    allocated = Parameter.objects.filter(
        allocations__component_type=component_type_id, allocations__retired=False, retired=False
    )
    return list(allocated.order_by("allocations__id"))

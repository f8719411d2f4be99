"""Choosing a new component's type, from those in use and those that a template can set up."""

from healthapp.accounts.models import User
from healthapp.fleet.models import ComponentType
from healthapp.fleet.template_setup import set_up_types
from healthapp.fleet.templates import all_templates


def type_choices(parts_only: bool = False) -> dict[str, str]:
    """Names, by a type's id or a template's name. `parts_only` leaves out aircraft's templates."""
    types = list(ComponentType.objects.all())
    existing = {each.name for each in types}
    return {str(each.pk): each.name for each in types if not each.obsolete} | {
        name: template.types[0].name
        for name, template in all_templates().items()
        if template.types[0].name not in existing and not (parts_only and template.aircraft)
    }


def chosen_type(user: User | None, choice: str) -> ComponentType | None:
    types = ComponentType.objects.filter(obsolete=False)
    if choice.isdecimal() and (found := types.filter(pk=choice).first()):
        return found
    template = all_templates().get(choice)
    return set_up_types(user, template)[0][1] if template else None

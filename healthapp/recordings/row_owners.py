"""Which components a table's rows are about."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from django.core.exceptions import ValidationError

from diagnostics.catalogue import family, names_in
from diagnostics.flight.positions import local_name
from diagnostics.readers.results import Contents, Question, Row, Unreadable
from healthapp.fleet.aircraft import add_missing_engines, find_aircraft
from healthapp.fleet.component_types import parameters_of
from healthapp.fleet.components import add_component
from healthapp.fleet.models import Aircraft, Component, ComponentType
from healthapp.fleet.placement import Placement
from healthapp.fleet.type_choices import chosen_type, type_choices
from healthapp.recordings.identity import (
    MOST_OPTIONS,
    answered_aircraft,
    given_component,
    which_component,
)
from healthapp.recordings.models import File

MAX_NEW_COMPONENTS = 5_000


@dataclass(frozen=True)
class Share:
    """The part of a row that is about one component."""

    row: Row
    component: Component
    names: dict[str, str]  # column: the component's own name for it
    aircraft_id: int | None = None
    position: str = ""


Owner = Callable[[Row], list[Share]]


def share_out(file: File, contents: Contents) -> list[Share]:
    names = list(dict.fromkeys(row.component for row in contents.rows))
    columns = list(dict.fromkeys(column for row in contents.rows for column in row.values))
    try:
        if names == [""] or (len(names) == 1 and given_component(file)):
            owners = {names[0]: _single_owner(file, columns)}
        else:
            owners = _named_owners(file, contents, names, columns)
    except ValidationError as error:
        raise Unreadable(" ".join(error.messages)) from error
    shares = [share for row in contents.rows for share in owners[row.component](row)]
    if not shares:
        raise Unreadable("No row has a value for a component.")
    return shares


def all_to(component: Component) -> Owner:
    def owner(row: Row) -> list[Share]:
        names = {column: column.rpartition(".")[2] for column in row.values}
        if len(set(names.values())) < len(names):
            raise Unreadable("It has columns for several engines. Send it for their aircraft.")
        return [Share(row, component, names)] if names else []

    return owner


def by_position(file: File, aircraft: Aircraft, columns: list[str]) -> Owner:
    """Each value goes to the component that was in its position, and is judged by it."""
    add_missing_engines(aircraft, {column.partition(".")[0] for column in columns})
    placement, everyones = Placement(aircraft.pk), set(names_in("aircraft"))

    @cache
    def claims(position: str, type_id: int) -> dict[str, str]:
        allocated = {parameter.name for parameter in parameters_of(type_id)}
        names = {column: local_name(position, column) for column in columns}
        return {
            column: name
            for column, name in names.items()
            if name and (name != column or family(name, allocated) in allocated)
        }

    def owner(row: Row) -> list[Share]:
        placed = placement.at(row.time or file.created_at)
        claimed = [(*each, claims(each[0], each[1].component_type_id)) for each in placed]
        claimed = [each for each in claimed if each[2]]
        rivals = Counter(
            (column, component.component_type_id)
            for _, component, names in claimed
            for column in names.keys() - everyones
        )
        if not claimed or max(rivals.values(), default=0) > 1:
            raise _which_component([component for _, component in placed])
        loose = {column: column for column in columns if "." not in column}
        loose = {key: key for key in loose if not any(key in names for *_, names in claimed)}
        shares = []
        for position, component, names in claimed:
            present = {key: name for key, name in (names | loose).items() if key in row.values}
            if present.keys() - everyones or present.keys() == row.values.keys() != set():
                shares.append(Share(row, component, present, aircraft.pk, position))
        return shares

    return owner


def _single_owner(file: File, columns: list[str]) -> Owner:
    if component := given_component(file):
        return all_to(component)
    if aircraft := answered_aircraft(file) or file.upload.aircraft:
        return by_position(file, aircraft, columns)
    in_use = Component.objects.filter(retired=False).select_related("aircraft")
    families = {family(column) for column in columns} | set(columns)
    likely = in_use.filter(component_type__allocations__parameter__name__in=families).distinct()
    raise _which_component(list(likely[:MOST_OPTIONS] or in_use[:MOST_OPTIONS]))


def _which_component(components: list[Component]) -> Exception:
    if not components:
        return Unreadable("There is no component for these rows. Add one, and send the file again.")
    return which_component("Which component are these rows about?", components)


def _named_owners(
    file: File, contents: Contents, names: list[str], columns: list[str]
) -> dict[str, Owner]:
    if "" in names:
        raise Unreadable("Some rows do not say which component they are about.")
    if len(names) > MAX_NEW_COMPONENTS:
        raise Unreadable(f"A table can be about at most {MAX_NEW_COMPONENTS:,} components.")
    fleet = {name: aircraft for name in names if (aircraft := _registered(name))}
    owners = {name: by_position(file, aircraft, columns) for name, aircraft in fleet.items()}
    serials = [name for name in names if name not in fleet]
    batch = _batch(file, serials)
    known = list(Component.objects.filter(serial_number__in=serials, batch=batch))
    found = {component.serial_number: component for component in known}
    if len(found) < len(serials) or len(found) < len(known):
        component_type = _component_type(file, contents, set(serials) - found.keys())
        simulated = contents.simulated or file.upload.simulated
        found = _of_type(component_type, serials, batch, known, simulated)
    return owners | {serial: all_to(component) for serial, component in found.items()}


def _registered(name: str) -> Aircraft | None:
    return None if name.isdecimal() else find_aircraft(name)


def _batch(file: File, serials: list[str]) -> str:
    """Unit numbers, unlike serial numbers, mean something only within their own data set."""
    if named := str(file.all_answers.get("batch", "")) or file.upload.batch:
        return named[:100]
    if not serials or not all(serial.isdecimal() and len(serial) <= 4 for serial in serials):
        return ""
    if Component.objects.filter(serial_number__in=serials, batch="").count() == len(serials):
        return ""
    batch = PurePosixPath(file.name).stem[:100]
    earlier = File.objects.filter(recordings__observations__component__batch=batch)
    taken = Component.objects.filter(batch=batch).exists()
    if taken and not earlier.filter(sha256=file.sha256).exists():
        raise Question(
            "batch",
            f"There is a batch named “{batch}” already. Type that name if these are the same "
            "units, or a new name if they are not.",
        )
    return batch


def _component_type(file: File, contents: Contents, new: set[str]) -> ComponentType:
    reply = str(file.all_answers.get("component_type", ""))
    if chosen := chosen_type(None, reply or file.upload.template or contents.template):
        return chosen
    news = f"It names {len(new):,} new components, such as {min(new)}. " if new else ""
    raise Question("component_type", f"{news}What type are its components?", options=type_choices())


def _of_type(
    component_type: ComponentType,
    serials: list[str],
    batch: str,
    known: list[Component],
    simulated: bool,
) -> dict[str, Component]:
    found = {each.serial_number: each for each in known if each.component_type == component_type}
    for serial in serials:
        if serial not in found:
            found[serial] = add_component(
                None,
                component_type,
                f"Unit {serial}" if batch else serial,
                serial_number=serial,
                batch=batch,
                simulated=simulated,
            )
    return found

"""Which aircraft or component a file is from. The recordings are the memory of that."""

from collections.abc import Iterable

from diagnostics.readers.results import Contents, Question
from healthapp.fleet.aircraft import find_aircraft
from healthapp.fleet.models import Aircraft, Component
from healthapp.fleet.reassessment import lock_aircraft
from healthapp.fleet.templates import shipped_templates, template_for
from healthapp.recordings.models import File, Recording

TURBINE = "turboprop"
MOST_OPTIONS = 500


def recorder_of(contents: Contents) -> str:
    return f"{contents.format}:{contents.recorder}"[:100] if contents.recorder else ""


def aircraft_for(file: File, contents: Contents) -> Aircraft:
    """Locks and returns the aircraft, or asks where the file and its sender disagree."""
    if answered := answered_aircraft(file):
        lock_aircraft(answered.pk)
        return answered
    upload, recorder = file.upload, recorder_of(contents)
    given = upload.aircraft or (upload.component.aircraft if upload.component else None)
    lock_aircraft(given.pk if given else None)
    kept = Recording.objects.filter(withdrawn=False).order_by()
    if given and recorder and kept.filter(aircraft=given, recorder=recorder).exists():
        return given
    carriers = kept.filter(recorder=recorder) if recorder else kept.none()
    known = list(Aircraft.objects.filter(pk__in=carriers.values("aircraft")))
    if not known and (named := find_aircraft(contents.registration)):
        known = [named]

    if given is None and len(known) == 1:
        lock_aircraft(known[0].pk)
        return known[0]
    source = f"recorder {contents.recorder}" if recorder else "a recorder with no identity"
    if given is None:
        raise which_aircraft(f"This log is from {source}. Which aircraft is it from?", known)
    if known and given not in known:
        text = f"This log is from {source}, which belongs to {known[0]}, but was sent for {given}."
        raise which_aircraft(f"{text} Which aircraft is it from?", [*known, given])
    if _is_turbine(contents) and given.template in shipped_templates().keys() - {TURBINE}:
        text = f"This log is from a turbine engine, but {given} is set up as {given.template}."
        raise which_aircraft(f"{text} Which aircraft is it from?")
    others = kept.filter(aircraft=given, format=contents.format).exclude(recorder="")
    if recorder and not known and others.exists():
        raise which_aircraft(
            f"This log is from {source}, but {given} has another recorder. Choose {given} if its "
            "recorder was replaced, or else the aircraft that the log is from.",
            [given],
        )
    return given


def _is_turbine(contents: Contents) -> bool:
    columns = {name for session in contents.sessions for name in session.samples.columns}
    return template_for("", columns) == TURBINE


def answered_aircraft(file: File) -> Aircraft | None:
    reply = str(file.all_answers.get("aircraft", ""))
    return Aircraft.objects.filter(pk=reply).first() if reply.isdecimal() else None


def which_aircraft(text: str, likely: Iterable[Aircraft] = ()) -> Question:
    return Question("aircraft", text, options={str(each.pk): each.registration for each in likely})


def given_component(file: File) -> Component | None:
    """The one that was answered, or else the upload's, unless an aircraft was answered since."""
    if reply := str(file.all_answers.get("component") or ""):
        return Component.objects.filter(pk=reply).first() if reply.isdecimal() else None
    return None if answered_aircraft(file) else file.upload.component


def which_component(text: str, components: Iterable[Component], **others: str) -> Question:
    options = {}
    for each in components:
        serial_number = each.serial_number not in each.name and each.serial_number
        words = filter(None, (each.aircraft, each.name, serial_number, each.batch))
        options[str(each.pk)] = ", ".join(map(str, words))
    return Question("component", text, options=options | others)

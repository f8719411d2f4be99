"""Answering what an import could not decide, once."""

from collections import defaultdict
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max

from diagnostics.readers.results import Question
from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.fleet.models import Aircraft, Component
from healthapp.recordings.identity import which_component
from healthapp.recordings.models import File, RememberedAnswer, Upload
from healthapp.recordings.uploads import queue_import

_MOST_ADDED = 50


def as_stored(question: Question) -> dict[str, Any]:
    # Options are a list, because PostgreSQL does not keep the order of an object's keys.
    options = [{"value": value, "label": label} for value, label in question.options.items()]
    stored = vars(question) | {"options": options}
    if question.key == "component":
        stored["newest_component"] = Component.objects.aggregate(id=Max("pk", default=0))["id"]
    return stored


def options_for(question: dict[str, Any]) -> dict[str, str]:
    """Replies and their labels, the likeliest first. With none, the reply is free text."""
    options = {option["value"]: option["label"] for option in question["options"]}
    if question["key"] == "aircraft":  # it may have been added since the question was asked
        fleet = Aircraft.objects.filter(retired=False).values_list("pk", "registration")
        options |= {str(pk): registration for pk, registration in fleet}
    if question["key"] == "component":  # likewise
        added = Component.objects.filter(retired=False, pk__gt=question.get("newest_component", 0))
        latest = added.select_related("aircraft").reverse()[:_MOST_ADDED]
        options = which_component("", latest).options | options
    return options


def distinct_questions(upload: Upload) -> list[tuple[File, int]]:
    """For each question, the first file that asks it and how many do."""
    asking = defaultdict(list)
    for file in upload.files.filter(outcome=File.Outcome.NEEDS_INPUT):
        asking[_gist(file.question or {})].append(file)
    return [(files[0], len(files)) for files in asking.values()]


def remembered(shape: str) -> dict[str, Any]:
    return dict(RememberedAnswer.objects.filter(shape=shape).values_list("key", "reply"))


@transaction.atomic
def answer(user: User | None, file: File, reply: Any) -> list[File]:
    """Imports the file again, with every file of its upload that asks the same. Returns them."""
    questions = _asking_the_same(file)
    question = questions[file]
    reply = _checked(question, reply)
    if question["shape"]:
        RememberedAnswer.objects.update_or_create(
            shape=question["shape"], key=question["key"], defaults={"reply": reply, "file": file}
        )
    answered = list(questions)
    for each in answered:
        # A table with other dates or values must pass the checks of a remembered mapping.
        differs = (
            question["key"] == "mapping" and questions[each]["proposal"] != question["proposal"]
        )
        import_again(each, {} if differs else {question["key"]: reply})
    audit.record(user, "answered", file, question=question["text"], reply=reply)
    return answered


@transaction.atomic
def leave_out(user: User | None, file: File) -> None:
    """For a stray file, and every file of its upload that asks the same. They can be sent again."""
    for each in _asking_the_same(file):
        each.outcome, each.question = File.Outcome.FAILED, None
        each.message = f"{each}: Left out, with its question unanswered."
        each.save()
    audit.record(user, "left out", file)


def import_again(file: File, answers: dict[str, Any]) -> None:
    file.answers |= answers
    file.outcome, file.message, file.question = File.Outcome.PENDING, "", None
    file.save()
    queue_import(file.pk)


@transaction.atomic
def forget_answer(user: User | None, remembered_answer: RememberedAnswer) -> None:
    """The next file of that shape asks again."""
    audit.record(user, "forgot", remembered_answer, reply=remembered_answer.reply)
    remembered_answer.delete()


def _asking_the_same(file: File) -> dict[File, dict[str, Any]]:
    """Locks them, and gives each one's question."""
    waiting = File.objects.select_for_update(no_key=True).filter(
        upload=file.upload_id, outcome=File.Outcome.NEEDS_INPUT
    )
    questions = {each: each.question or {} for each in waiting}
    if file not in questions:
        raise ValidationError(f"{file} is not waiting for an answer.")
    gist = _gist(questions[file])
    return {each: asked for each, asked in questions.items() if _gist(asked) == gist}


def _gist(question: dict[str, Any]) -> tuple[str, str]:
    return question["key"], question["shape"] or question["text"]


def _checked(question: dict[str, Any], reply: Any) -> Any:
    if question["proposal"] is not None:
        if not isinstance(reply, dict):
            raise ValidationError({"reply": "Send the proposal back, changed where it is wrong."})
        if question["key"] == "mapping" and (strays := reply.keys() - question["proposal"]):
            raise ValidationError({"reply": f"A mapping has no “{min(strays)}”."})
        return reply
    values = options_for(question)
    if not isinstance(reply, str | int) or not str(reply).strip():
        raise ValidationError({"reply": "Give an answer."})
    if (values or question["key"] == "aircraft") and str(reply) not in values:
        options = "; ".join(f"{value} for {label}" for value, label in list(values.items())[:20])
        raise ValidationError({"reply": f"Choose one of the options. {options}".strip()})
    return str(reply).strip()

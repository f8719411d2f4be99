"""Adding, changing and retiring models."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from healthapp.accounts.models import User
from healthapp.fleet import saving
from healthapp.fleet.models import ComponentType
from healthapp.learning import inputs
from healthapp.learning.checks import MOST_GRADES
from healthapp.learning.gathering import FAILING, HEALTHY
from healthapp.learning.kind import Kind, kinds
from healthapp.learning.models import LabelSource, Model
from healthapp.recordings.models import Observation

MOST_PARAMETERS = 500


def define(
    user: User | None,
    component_type: ComponentType | None,
    question: str,
    kind: str,
    **definition: Any,
) -> Model:
    """`definition` holds the fields of `models.Definition`."""
    if kind not in kinds():
        raise ValidationError({"kind": f"Choose one of: {', '.join(kinds())}."})
    definition.setdefault("label_source", kinds()[kind].label_sources[0])
    model = Model(component_type=component_type, question=question.strip(), kind=kind, **definition)
    tidy(model)
    return saving.add(user, model, kind=kind, **model.definition())


@transaction.atomic
def redefine(user: User | None, model: Model, **definition: Any) -> Model:
    """Changes what later versions learn from. Those that exist keep their own definition."""
    draft = Model.objects.get(pk=model.pk)
    for name, value in definition.items():
        setattr(draft, name, value)
    tidy(draft, known=model.parameters)
    saving.change(user, model, **draft.definition())
    return model


@transaction.atomic
def retire(user: User | None, model: Model) -> None:
    if locked(model).approved_id:
        raise ValidationError("Withdraw the approved version before you retire the model.")
    saving.change(user, model, "retired", retired=True)


def locked(model: Model) -> Model:
    """The model as it is now. Until the transaction ends, nobody else changes it."""
    current = Model.objects.select_for_update(no_key=True).get(pk=model.pk)
    if current.retired:
        raise ValidationError("This model is retired.")
    return current


def tidy(model: Model, known: list[str] | None = None) -> None:
    """Checks a definition, and fills in what follows from it. `known` parameters need no data."""
    kind = model.method
    for field, most in (
        ("parameters", MOST_PARAMETERS),
        ("grades", MOST_GRADES),
        ("attention", MOST_GRADES),
    ):
        setattr(model, field, _names(field, getattr(model, field), most))
    if model.label_source not in kind.label_sources:
        raise ValidationError({"label_source": f"Choose {' or '.join(kind.label_sources)}."})
    if model.label_source != LabelSource.OWN:
        _check_parameters(model, kind, known or [])
        _tidy_grades(model, kind)
    saving.validate(model)


def _names(field: str, given: Any, most: int) -> list[str]:
    if not isinstance(given, list | tuple) or len(given) > most:
        raise ValidationError({field: f"Give a list of at most {most} names."})
    if not all(isinstance(name, str) and 0 < len(name.strip()) <= 100 for name in given):
        raise ValidationError({field: "Each must be a name of 1 to 100 characters."})
    names = [name.strip() for name in given]
    if len({name.casefold() for name in names}) < len(names):
        raise ValidationError({field: "A name is there twice."})
    return names


def _check_parameters(model: Model, kind: Kind, known: list[str]) -> None:
    if model.component_type is None:
        raise ValidationError({"component_type": "Choose a component type."})
    if not model.parameters:
        raise ValidationError({"parameters": "Choose at least one parameter."})
    names = {*known, *(each.name for each in inputs.available(model.component_type))}
    if unknown := [name for name in model.parameters if name not in names]:
        raise ValidationError(
            {"parameters": f"{model.component_type} has no values named {', '.join(unknown)}."}
        )
    if model.label_source != LabelSource.COLUMN:
        model.label_column = ""
    elif not model.label_column:
        raise ValidationError({"label_column": "Choose the column that holds the labels."})
    elif model.label_column in model.parameters:
        raise ValidationError(
            {"parameters": f"{model.label_column} holds the answer, so it cannot be an input too."}
        )


def _tidy_grades(model: Model, kind: Kind) -> None:
    if model.label_source == LabelSource.FAILURES:
        model.grades, model.attention = (
            ([], []) if kind.predicts_life else ([HEALTHY, FAILING], [FAILING])
        )
        return
    if (model.label_source == LabelSource.MARKS or kind.written_by_hand) and len(model.grades) < 2:
        raise ValidationError({"grades": "Name two or more grades, such as healthy and worn."})
    if model.label_source == LabelSource.MARKS and Observation.FAILED in map(
        str.casefold, model.grades
    ):
        raise ValidationError(
            {"grades": f"“{Observation.FAILED}” marks a recorded failure. Use another word."}
        )
    if not model.attention:
        raise ValidationError({"attention": "Name the grades that call for attention."})
    if model.grades:
        spelled = {grade.casefold(): grade for grade in model.grades}
        if strays := [grade for grade in model.attention if grade.casefold() not in spelled]:
            raise ValidationError({"attention": f"“{strays[0]}” is not one of the grades."})
        model.attention = [spelled[grade.casefold()] for grade in model.attention]
        if len(model.attention) == len(model.grades):
            raise ValidationError({"attention": "At least one grade must not call for attention."})

"""A version's rules, and the forms with which a manager changes them."""

from functools import cached_property
from typing import Any

from django import forms
from django.http import Http404, HttpRequest
from django.urls import path

from diagnostics import units
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.learning import versions
from healthapp.learning.answering import inputs_of
from healthapp.learning.data import Input
from healthapp.learning.kinds import rules
from healthapp.learning.models import Version
from healthapp.pages.shared.views import ConfirmPage, FormPage

Json = dict[str, Any]

_SPARE_CONDITIONS = 3


def context(request: HttpRequest, version: Version) -> Json:
    inputs = inputs_of(version)
    return {
        "rules": [
            rule
            | {
                "conditions": [rules.say_condition(each, inputs) for each in rule["conditions"]],
                "conclusion": rules.conclusion(version, rule["conclusion"]),
                "scores": [each for each in (rule["training"], rule["held_out"]) if each],
            }
            for rule in version.details.get("rules", [])
        ]
    }


class RuleForm(forms.Form):
    """A row of fields for each condition, in the reader's units."""

    conclusion = forms.ChoiceField(label="Then")

    def __init__(
        self, *, version: Version, rule: Json | None, preferred: dict[str, str], **options: Any
    ) -> None:
        super().__init__(**options)
        self.inputs = {each.name: each for each in inputs_of(version)}
        self.preferred = preferred
        self.before: list[Json] = rule["conditions"] if rule else []
        self.fields["conclusion"].choices = [  # type: ignore[attr-defined]
            (grade, f"{grade}: calls for maintenance" if grade in version.attention else grade)
            for grade in version.details["grades"]
        ]
        self.initial["conclusion"] = rule["conclusion"] if rule else version.attention[0]
        is_default = rule is not None and not self.before
        wanted = min(len(self.before) + _SPARE_CONDITIONS, rules.MOST_CONDITIONS)
        self.count = 0 if is_default else wanted
        names = [("", "—"), *((name, self._label(each)) for name, each in self.inputs.items())]
        for row in range(self.count):
            self.fields |= {
                f"name{row}": forms.ChoiceField(
                    label="And" if row else "If", choices=names, required=False
                ),
                f"operator{row}": forms.ChoiceField(
                    label="Comparison", choices=rules.OPERATORS, required=False
                ),
                f"value{row}": forms.CharField(label="Value", required=False, max_length=100),
            }
        for row, condition in enumerate(self.before):
            shown = condition | {"value": self._shown(condition)}
            self.initial.update({f"{key}{row}": value for key, value in shown.items()})

    def rows(self) -> list[list[forms.BoundField]]:
        keys = ("name", "operator", "value")
        return [[self[f"{key}{row}"] for key in keys] for row in range(self.count)]

    def _unit(self, column: Input) -> str:
        return units.shown_unit(column.unit, self.preferred)

    def _label(self, column: Input) -> str:
        hint = ", ".join(column.categories[:5]) or units.symbol(self._unit(column))
        return f"{column.label} ({hint})" if hint else column.label

    def _shown(self, condition: Json) -> str:
        column, value = self.inputs[condition["name"]], condition["value"]
        if column.categories:
            return str(value)
        return f"{units.convert(value, column.unit, self._unit(column)):.{rules.DIGITS}g}"

    def _value(self, column: Input, typed: str) -> float | str:
        for condition in self.before:  # one left alone must not drift by being converted twice
            if condition["name"] == column.name and self._shown(condition) == typed:
                return condition["value"]
        if column.categories:
            return {each.casefold(): each for each in column.categories}.get(
                typed.casefold(), typed
            )
        number = forms.FloatField().clean(typed.replace("−", "-"))
        return float(units.convert(number, self._unit(column), column.unit))

    def clean(self) -> Json:
        data, conditions = self.cleaned_data, []
        for row in range(self.count):
            if name := data.get(f"name{row}"):
                try:
                    value = self._value(self.inputs[name], data.get(f"value{row}", ""))
                except forms.ValidationError as error:
                    self.add_error(f"value{row}", error)
                    continue
                operator = data.get(f"operator{row}")
                conditions.append({"name": name, "operator": operator, "value": value})
        return {"conditions": conditions, "conclusion": data.get("conclusion")}


class RuleChange(FormPage):
    """Changes the rule whose number the address gives, or the list, in a new version."""

    queryset = Version.objects.filter(
        model__kind=rules.KIND.name, state=Version.State.READY
    ).select_related("model")
    submit = "Make a new version"
    done = "Version {result.number} has the change. Check its scores, and approve it to use it."

    @cached_property
    def rule(self) -> Json | None:
        number, listed = self.kwargs.get("number"), self.object.details["rules"]
        if number is not None and not 1 <= number <= len(listed):
            raise Http404
        return None if number is None else listed[number - 1]

    def save_rule(self, changed: Json) -> Version:
        listed = self.object.details["rules"]
        if self.rule is None:
            listed = [changed, *listed]
        else:
            listed = [each | changed if each is self.rule else each for each in listed]
        return versions.edit(self.user, self.object.model, {"rules": listed}, self.object)


@requires(Right.APPROVE)
class RuleEdit(RuleChange):
    form_class = RuleForm
    template_name = "learning/kinds/rule_form.html"
    intro = "This version stays as it is. The new one is scored on the same rows."

    def get_title(self) -> str:
        return f"Edit rule {self.kwargs['number']}" if self.rule else "Add a rule at the top"

    def get_form_kwargs(self) -> Json:
        own = {"version": self.object, "rule": self.rule, "preferred": self.user.preferred_units}
        return super().get_form_kwargs() | own

    def save(self, form: RuleForm) -> Version:
        return self.save_rule(form.cleaned_data)


@requires(Right.APPROVE)
class RuleSwitch(RuleChange, ConfirmPage):
    intro = RuleEdit.intro

    def _is_on(self) -> bool:
        return bool(self.rule and self.rule["enabled"])

    def get_title(self) -> str:
        return f"Switch rule {self.kwargs['number']} {'off' if self._is_on() else 'on'}?"

    def save(self, form: forms.Form) -> Version:
        return self.save_rule({"enabled": not self._is_on()})


_RULES = "models/versions/<int:pk>/rules"
urlpatterns = [
    path(f"{_RULES}/add/", RuleEdit.as_view(), name="rule-add"),
    path(f"{_RULES}/<int:number>/", RuleEdit.as_view(), name="rule-edit"),
    path(f"{_RULES}/<int:number>/switch/", RuleSwitch.as_view(), name="rule-switch"),
]

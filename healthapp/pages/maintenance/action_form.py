"""The form that records or corrects a piece of work."""

from collections.abc import Mapping
from typing import Any, cast

from django import forms
from django.db.models import Case, Q, QuerySet, When

from diagnostics import units
from healthapp.accounts.models import User
from healthapp.accounts.rights import Right, allows
from healthapp.fleet.models import Aircraft, Component, Installation
from healthapp.health.gathering import worst_zone_first
from healthapp.health.models import Alert
from healthapp.maintenance import actions, resets
from healthapp.maintenance.intervals import intervals_of
from healthapp.maintenance.meters.readings import meter_choices
from healthapp.maintenance.models import METERS, OWN_METER, Action, Interval
from healthapp.maintenance.places import Places

MOST_OFFERED = 200
Kind = Action.Kind
_ONLY_FOR: dict[str, tuple[str, ...]] = {
    "parameters": (Kind.REPAIR, Kind.REPLACEMENT),
    "part_renewed": (Kind.REPAIR,),
    **dict.fromkeys(["removal", "failure_confirmed"], Action.TAKING_OFF),
    **dict.fromkeys(
        ["replacement", "serial_number", "hours_since_new", "cycles_since_new"], (Kind.REPLACEMENT,)
    ),
}
_ONLY_WHEN_NEW = ["kind", "close_as", "replacement", "serial_number"]
_ONLY_WHEN_NEW += ["hours_since_new", "cycles_since_new"]
_KINDS = [(Kind.INSPECTION.value, "Inspection or servicing"), *Kind.choices[1:]]
_SHOP_SAYS = [("unknown", "Not known yet"), ("true", "Yes"), ("false", "No")]


class AlertsField(forms.ModelMultipleChoiceField):
    preferred_units: Mapping[str, str] = {}

    def label_from_instance(self, obj: Alert) -> str:
        message = units.render(obj.message, self.preferred_units)
        return f"{obj}, {'closed' if obj.closed_at else obj.get_zone_display()}: {message}"


class IntervalsField(forms.ModelMultipleChoiceField):
    def label_from_instance(self, obj: Interval) -> str:
        return f"{obj} (every {obj.every})"


class SpareField(forms.ModelChoiceField):
    def label_from_instance(self, obj: Component) -> str:
        return f"{obj.component_type}: {obj.serial_number or obj}"


class ActionForm(forms.Form):
    kind = forms.ChoiceField(label="Kind of work", choices=_KINDS, widget=forms.RadioSelect)
    description = forms.CharField(
        label="What was found and done", required=False, widget=forms.Textarea({"rows": 3})
    )
    time = forms.DateTimeField(label="Finished (UTC)", required=False, help_text="Blank means now.")
    performed_by = forms.CharField(label="Done by", required=False, max_length=150)
    work_order = forms.CharField(required=False, max_length=60)
    meter = forms.ChoiceField(required=False)
    hours = forms.FloatField(label="Hours on it", required=False, min_value=0)
    cycles = forms.IntegerField(label="Cycles on it", required=False, min_value=0)
    removal = forms.ChoiceField(
        label="Kind of removal", choices=[("", "Choose"), *Installation.Removal.choices]
    )
    failure_confirmed = forms.NullBooleanField(
        label="Was a failure confirmed?",
        widget=forms.NullBooleanSelect,
        help_text="You can add the shop's finding later.",
    )
    replacement = SpareField(
        Component.objects.none(), label="Spare fitted", empty_label="A part that is not listed"
    )
    serial_number = forms.CharField(label="Or its serial number", max_length=60)
    hours_since_new = forms.FloatField(
        label="Its hours since new", min_value=0, help_text="0 for a new part."
    )
    cycles_since_new = forms.IntegerField(label="Its cycles since new", min_value=0)
    parameters = forms.MultipleChoiceField(
        label="Parameters concerned",
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, those of the ticked alerts; with no alert, all.",
    )
    part_renewed = forms.BooleanField(
        label="A new part went in, such as a cylinder",
        help_text="The baseline of the parameters concerned then starts afresh after break-in.",
    )
    intervals = IntervalsField(
        Interval.objects.none(),
        label="Intervals that it completes",
        widget=forms.CheckboxSelectMultiple,
    )
    alerts = AlertsField(
        Alert.objects.none(), label="Alerts that it answers", widget=forms.CheckboxSelectMultiple
    )
    close_as = forms.ChoiceField(
        label="Close the ticked alerts as", choices=[("", "Leave them open"), *Alert.HUMAN_OUTCOMES]
    )

    def __init__(
        self, user: User, component: Component, action: Action | None = None, **options: Any
    ) -> None:
        super().__init__(**options)
        self.action = action
        for name, field in self.fields.items():
            field.required = name == "kind"
        self._offer(user, component, action)
        unwanted = set()
        if action:
            unwanted |= {name for name, kinds in _ONLY_FOR.items() if action.kind not in kinds}
            unwanted |= set(_ONLY_WHEN_NEW)
        if not allows(user, Right.MANAGE_FLEET):
            self._choose("kind", _KINDS[:2])
            unwanted |= _ONLY_FOR.keys() - {"parameters"}
        if not allows(user, Right.CLOSE_ALERTS):
            unwanted.add("close_as")
        for name in ("parameters", "intervals", "alerts"):
            if not cast(forms.ChoiceField, self.fields[name]).choices:
                unwanted |= {name, "close_as"} if name == "alerts" else {name}
        for name in unwanted:
            del self.fields[name]

    def _offer(self, user: User, component: Component, action: Action | None) -> None:
        linked = list(action.alerts.values_list("pk", flat=True)) if action else []
        relevant = Q(closed_at=None) | Q(pk__in=[*linked, *self.initial.get("alerts", [])])
        alerts = actions.linkable_alerts(component).filter(relevant)
        self._choose("alerts", alerts.order_by(worst_zone_first(), "id"))
        cast(AlertsField, self.fields["alerts"]).preferred_units = user.preferred_units
        done = list(action.intervals.values_list("pk", flat=True)) if action else []
        self._choose("intervals", intervals_of(component) | Interval.objects.filter(pk__in=done))
        given = {name: name for name in action.parameters} if action else {}
        self._choose("parameters", list((given | resets.choices(component)).items()))
        hosts = [stay.aircraft_id for stay in Places([component.pk]).stays(component.pk)]
        meters = meter_choices(Aircraft.objects.filter(pk__in=hosts)) if hosts else {}
        self._choose("meter", meters | {OWN_METER: METERS[OWN_METER]})
        self.fields["failure_confirmed"].widget.choices = _SHOP_SAYS

        shelf = Component.objects.filter(position="", retired=False, batch="")
        own_type_first = Case(When(component_type=component.component_type_id, then=0), default=1)
        spares = shelf.exclude(pk=component.pk).order_by(own_type_first, "-id")
        offered = list(spares.values_list("pk", flat=True)[:MOST_OFFERED])
        self._choose("replacement", spares.filter(pk__in=offered).select_related("component_type"))

    def _choose(self, name: str, choices: Any) -> None:
        setattr(
            self.fields[name], "queryset" if isinstance(choices, QuerySet) else "choices", choices
        )

    def entry(self) -> dict[str, Any]:
        """What was filled in for the kind of work chosen, or in a correction what was changed."""
        given = self.cleaned_data
        if self.action:
            return {name: given[name] for name in self.changed_data}
        return {
            name: value
            for name, value in given.items()
            if given["kind"] in _ONLY_FOR.get(name, Kind.values)
        }

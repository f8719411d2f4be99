"""Reading and editing the catalogue of features and failure modes."""

from typing import Any

from django import forms
from django.db.models import Count, Q
from django.urls import reverse

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right, allows
from healthapp.cases import catalogue
from healthapp.cases.models import FailureMode, Feature
from healthapp.pages.shared.views import FormPage, Page


@requires(Right.VIEW)
class Catalogue(Page):
    title, template_name = "Catalogue", "cases/catalogue.html"
    intro = "An aid to reading a failed part. Only confirmed cases ever give a diagnosis."

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        features = catalogue.features_by_id().values()
        confirmed = Q(cases__retired=False, cases__confirmed_at__isnull=False)
        return super().get_context_data(
            modes=FailureMode.objects.annotate(count=Count("cases", filter=confirmed)).order_by(
                "key"
            ),
            feature_groups=[
                (title, rows)
                for group, title in Feature.Group.choices
                if (rows := [each for each in features if each.group == group])
            ],
            **context,
        )


class ModeForm(forms.Form):
    name = forms.CharField(max_length=100)
    recognition = FailureMode._meta.get_field("recognition").formfield()
    retired = forms.BooleanField(label="Retired: no longer offered", required=False)
    confirmed = forms.BooleanField(label="I have checked this text, and confirm it", required=False)


class FeatureEntryForm(ModeForm):
    group = forms.ChoiceField(choices=Feature.Group.choices)
    form = forms.ChoiceField(label="It is", choices=Feature.Form.choices)
    unit = forms.CharField(required=False, max_length=60, help_text="Of a number, such as mm.")
    categories = forms.CharField(
        label="Values", required=False, widget=forms.Textarea, help_text="One on each line."
    )
    field_order = ["name", "recognition", "group", "form", "unit", "categories"]

    def clean_categories(self) -> list[str]:
        lines = self.cleaned_data["categories"].splitlines()
        return [line.strip() for line in lines if line.strip()]


class EntryPage(FormPage):
    kind: Any
    back, done = "feature-list", "Saved."

    def get_title(self) -> str:
        return f"Change “{self.object}”" if self.object else f"New {self.kind._meta.verbose_name}"

    def back_url(self) -> str:
        return reverse(self.back)

    def get_initial(self) -> dict[str, Any]:
        if not self.object:
            return super().get_initial()
        values = "\n".join(getattr(self.object, "categories", []))
        return forms.model_to_dict(self.object) | {"categories": values}

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        if not self.object:
            del form.fields["retired"]
        if not allows(self.user, Right.APPROVE):
            del form.fields["confirmed"]
        return form

    def save(self, form: ModeForm) -> None:
        fields = dict(form.cleaned_data)
        confirmed = fields.pop("confirmed", False)
        if self.object:
            entry = catalogue.change_entry(self.user, self.object, **fields)
        else:
            entry = catalogue.add_entry(self.user, self.kind, **fields)
        if confirmed:
            catalogue.confirm_entry(self.user, entry)


@requires(Right.ENTER_CASES)
class FeatureAdd(EntryPage):
    kind, queryset, form_class = Feature, Feature.objects.all(), FeatureEntryForm


@requires(Right.ENTER_CASES)
class ModeAdd(EntryPage):
    kind, queryset, form_class = FailureMode, FailureMode.objects.all(), ModeForm


# Renaming or retiring an entry changes what confirmed cases say, so it is a manager's to do.
@requires(Right.APPROVE)
class FeatureEdit(FeatureAdd):
    pass


@requires(Right.APPROVE)
class ModeEdit(ModeAdd):
    pass

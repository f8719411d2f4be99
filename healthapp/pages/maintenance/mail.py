"""A user's own subscription to alert mail."""

from typing import Any

from django import forms
from django.conf import settings

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.models import Aircraft, Zone
from healthapp.maintenance.mail import subscriptions
from healthapp.maintenance.models import AlertMail, Subscription
from healthapp.pages.shared.views import FormPage


class SubscriptionForm(forms.Form):
    zone = forms.ChoiceField(
        label="Mail me",
        required=False,
        widget=forms.RadioSelect,
        choices=[
            ("", "Nothing"),
            (Zone.AUTO, "Red lines"),
            (Zone.ALARM, "Alarms and red lines"),
            (Zone.NOTIFY, "Every alert"),
        ],
    )
    aircraft = forms.ModelMultipleChoiceField(
        Aircraft.objects.all(),
        label="Only for these aircraft",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, the whole fleet, and parts that are on no aircraft.",
    )


@requires(Right.VIEW)
class AlertMailPage(FormPage):
    form_class, template_name = SubscriptionForm, "maintenance/alert_mail.html"
    title, back = "Alert mail", "alert-mail"
    intro = "One mail when an alert opens or escalates, and one summary for a card of logs."

    def get_initial(self) -> dict[str, Any]:
        own = Subscription.objects.filter(user=self.user).first()
        return {"zone": own.zone, "aircraft": list(own.aircraft.all())} if own else {"zone": ""}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        mails = AlertMail.objects.filter(user=self.user)[:15]
        return super().get_context_data(mails=mails, can_mail=settings.EMAIL_ENABLED, **context)

    def save(self, form: SubscriptionForm) -> None:
        if form.cleaned_data["zone"]:
            subscriptions.subscribe(self.user, **form.cleaned_data)
        else:
            subscriptions.unsubscribe(self.user)

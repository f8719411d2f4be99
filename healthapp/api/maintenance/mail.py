from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.shared.views import Endpoint
from healthapp.maintenance.mail import subscriptions
from healthapp.maintenance.models import AlertMail, Subscription


class AlertSubscriptionSerializer(serializers.ModelSerializer[Subscription]):
    class Meta:
        model, fields = Subscription, ["zone", "aircraft"]
        extra_kwargs = {
            "zone": {"required": True, "help_text": "Alerts in this zone and above."},
            "aircraft": {"help_text": "None means the whole fleet."},
        }


class AlertMailSerializer(serializers.ModelSerializer[AlertMail]):
    class Meta:
        model = AlertMail
        fields = ["id", "created_at", "subject", "state", "tries", "next_try_at", "error"]


@requires(Right.VIEW)
class OwnAlertMail(Endpoint):
    """Your own subscription to mail about new and escalated alerts."""

    queryset, serializer_class = Subscription.objects.all(), AlertSubscriptionSerializer

    def retrieve(self, request: Request) -> Response:
        """404 if you have none."""
        own = get_object_or_404(self.get_queryset(), user=self.user)
        return Response(AlertSubscriptionSerializer(own).data)

    def update(self, request: Request) -> Response:
        subscriptions.subscribe(self.user, **self.valid(AlertSubscriptionSerializer))
        return self.retrieve(request)

    def destroy(self, request: Request) -> Response:
        subscriptions.unsubscribe(self.user)
        return Response(status=204)

    @extend_schema(responses=AlertMailSerializer(many=True))
    def mails(self, request: Request) -> Response:
        """The alert mails to you, and whether each was sent."""
        return self.listing(AlertMail.objects.filter(user=self.user), AlertMailSerializer)

"""Users and the audit trail."""

from typing import Any

from django.db.models import QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts import passwords, users
from healthapp.accounts.access import requires
from healthapp.accounts.filters import AuditFilter
from healthapp.accounts.models import AuditEntry, Role, User
from healthapp.accounts.rights import Right
from healthapp.api.account import RegistrationSerializer, password_field
from healthapp.api.shared.views import Endpoint, Records, routes


class UserSerializer(serializers.ModelSerializer[User]):
    is_approved = serializers.BooleanField(read_only=True)

    class Meta:
        model = User
        fields = ["id", "username", "full_name", "email", "role", "is_approved", "is_active"]
        fields += ["registered", "last_login"]
        read_only_fields = ["username", "registered", "last_login"]


class PersonSerializer(serializers.ModelSerializer[User]):
    class Meta:
        model, fields = User, ["id", "username", "full_name"]


class RoleSerializer(serializers.Serializer[Any]):
    role = serializers.ChoiceField(Role.choices)


class NewUserSerializer(RegistrationSerializer, RoleSerializer):
    password = password_field(required=False)


class ResetLinkSerializer(serializers.Serializer[Any]):
    link = serializers.CharField()


class AuditEntrySerializer(serializers.ModelSerializer[AuditEntry]):
    username = serializers.CharField(source="user.username", read_only=True, allow_null=True)

    class Meta:
        model = AuditEntry
        fields = ["id", "time", "user", "username", "verb"]
        fields += ["target_type", "target_id", "target_name", "details"]


class UserFilter(filters.FilterSet):
    is_approved = filters.BooleanFilter(method="approved")

    class Meta:
        model, fields = User, ["role", "is_active", "username"]

    def approved(self, rows: QuerySet[User], name: str, approved: bool) -> QuerySet[User]:
        return rows.exclude(role="") if approved else rows.filter(role="")


@requires(Right.MANAGE_USERS)
class Users(Records):
    """Everyone who has an account. One without a role is waiting for approval."""

    queryset, serializer_class = User.objects.all(), UserSerializer
    filterset_class = UserFilter

    @extend_schema(request=NewUserSerializer, responses={201: UserSerializer})
    def create(self, request: Request) -> Response:
        return self.answer(users.add_user(self.user, **self.valid(NewUserSerializer)), 201)

    def partial_update(self, request: Request, pk: int) -> Response:
        person, changes = self.get_object(), self.valid(UserSerializer, partial=True)
        return self.answer(users.edit_user(self.user, person, **changes))

    def destroy(self, request: Request, pk: int) -> Response:
        """Declines a registration. An approved user is made inactive instead."""
        users.decline(self.user, self.get_object())
        return Response(status=204)

    @extend_schema(request=RoleSerializer)
    @action(detail=True, methods=["post"])
    def approve(self, request: Request, pk: int) -> Response:
        person = self.get_object()
        return self.answer(users.edit_user(self.user, person, **self.valid(RoleSerializer)))

    @extend_schema(request=None, responses={201: ResetLinkSerializer})
    @action(detail=True, methods=["post"], url_path="reset-link")
    def reset_link(self, request: Request, pk: int) -> Response:
        """A link to hand over, with which the user chooses a password."""
        path = passwords.make_reset_path(self.user, self.get_object())
        return Response({"link": request.build_absolute_uri(path)}, 201)


@requires(Right.VIEW)
class People(mixins.ListModelMixin, Endpoint):
    """Those to whom an alert can be assigned."""

    queryset, serializer_class = User.objects.approved(), PersonSerializer


@requires(Right.READ_AUDIT)
class Audit(Records):
    """Every change that a person has made, the newest first."""

    queryset = AuditEntry.objects.select_related("user")
    serializer_class, filterset_class = AuditEntrySerializer, AuditFilter


urlpatterns = routes({"users": Users, "people": People, "audit": Audit})

"""Registering, logging in, and a user's own details, password and tokens."""

from typing import Any

from django.contrib.auth.signals import user_logged_in
from django.db.models import QuerySet
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts import logins, passwords, tokens, users
from healthapp.accounts.access import public, requires
from healthapp.accounts.models import Token, User
from healthapp.accounts.rights import Right
from healthapp.api.shared.views import Endpoint, routes


def password_field(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=500, trim_whitespace=False, write_only=True, **options)


class AccountSerializer(serializers.ModelSerializer[User]):
    current_password = password_field(required=False, help_text="Needed to change `email`.")

    class Meta:
        model = User
        fields = ["id", "username", "role", "full_name", "email", "current_password"]
        fields += ["temperature_unit", "pressure_unit"]
        read_only_fields = ["username", "role"]


class CredentialsSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=150)
    password = password_field()


class RegistrationSerializer(CredentialsSerializer):
    full_name = serializers.CharField(max_length=150, required=False, allow_blank=True)
    email = serializers.EmailField(required=False, allow_blank=True)


class PasswordChangeSerializer(serializers.Serializer[Any]):
    current_password = password_field()
    password = password_field()


class ForgottenPasswordSerializer(serializers.Serializer[Any]):
    email = serializers.EmailField(max_length=254)


class PasswordResetSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(help_text="The last part of the link's path.")
    password = password_field()


class TokenSerializer(serializers.ModelSerializer[Token]):
    id = serializers.CharField(source="token_key", read_only=True)
    days = serializers.IntegerField(
        min_value=1, max_value=tokens.LONGEST_DAYS, default=tokens.DEFAULT_DAYS, write_only=True
    )

    class Meta:
        model = Token
        fields = ["id", "name", "days", "created", "expiry"]
        read_only_fields = ["expiry"]


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(read_only=True, help_text="Shown only this once.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]


def _new_token(user: User, **options: Any) -> Response:
    token, secret = tokens.create_token(user, user, **options)
    return Response({**TokenSerializer(token).data, "token": secret}, 201)


@public
class Door(Endpoint):
    authentication_classes = ()
    rate_limit = "login"

    @extend_schema(request=RegistrationSerializer, responses={201: AccountSerializer})
    def register(self, request: Request) -> Response:
        """The account can do nothing until an admin approves it."""
        person = users.register(**self.valid(RegistrationSerializer))
        return Response(AccountSerializer(person).data, 201)

    @extend_schema(request=CredentialsSerializer, responses={201: NewTokenSerializer})
    def log_in(self, request: Request) -> Response:
        """Exchanges a password for a token that lasts one day."""
        user = logins.check_login(request._request, **self.valid(CredentialsSerializer))
        user_logged_in.send(User, request=request._request, user=user)
        return _new_token(user, name="API login", days=1)

    @extend_schema(request=ForgottenPasswordSerializer, responses={202: None})
    def forgotten(self, request: Request) -> Response:
        """Mails a reset link, if an account has that address."""
        passwords.mail_reset_links(**self.valid(ForgottenPasswordSerializer))
        return Response(status=202)

    @extend_schema(request=PasswordResetSerializer, responses={204: None})
    def reset(self, request: Request) -> Response:
        """Sets a password with the key from a reset link."""
        passwords.reset_password(**self.valid(PasswordResetSerializer))
        return Response(status=204)


@requires(Right.VIEW)
class Account(Endpoint):
    """The caller's own account."""

    serializer_class = AccountSerializer

    def retrieve(self, request: Request) -> Response:
        return Response(AccountSerializer(self.user).data)

    def partial_update(self, request: Request) -> Response:
        changes = self.valid(AccountSerializer, partial=True)
        user = users.edit_own_account(request._request, self.user, **changes)
        return Response(AccountSerializer(user).data)

    @extend_schema(request=PasswordChangeSerializer, responses={204: None})
    def password(self, request: Request) -> Response:
        """Changes the password, and ends the user's sessions."""
        given = self.valid(PasswordChangeSerializer)
        logins.check_own_password(request._request, self.user, given["current_password"])
        passwords.change_password(self.user, given["password"])
        return Response(status=204)

    @extend_schema(request=None, responses={204: None})
    def log_out(self, request: Request) -> Response:
        """Revokes the token that this call carries."""
        for token in Token.objects.filter(pk=getattr(request.auth, "pk", None)):
            tokens.revoke_token(self.user, token)
        return Response(status=204)


@requires(Right.VIEW)
class Tokens(mixins.ListModelMixin, Endpoint):
    """The caller's own tokens."""

    queryset, serializer_class = Token.objects.none(), TokenSerializer
    lookup_field, lookup_url_kwarg, lookup_value_converter = "token_key", "key", "slug"

    def get_queryset(self) -> QuerySet[Token]:
        return Token.objects.filter(user=self.user.pk, expiry__gt=timezone.now())

    @extend_schema(responses={201: NewTokenSerializer})
    def create(self, request: Request) -> Response:
        return _new_token(self.user, **self.valid(TokenSerializer))

    def destroy(self, request: Request, key: str) -> Response:
        tokens.revoke_token(self.user, self.get_object())
        return Response(status=204)


urlpatterns = [
    path(
        "account/", Account.as_view({"get": "retrieve", "patch": "partial_update"}), name="account"
    ),
    path(
        "account/register/",
        Door.as_view({"post": "register"}, rate_limit="register"),
        name="register",
    ),
    path("account/login/", Door.as_view({"post": "log_in"}), name="login"),
    path("account/logout/", Account.as_view({"post": "log_out"}), name="logout"),
    path("account/password/", Account.as_view({"post": "password"}), name="password-change"),
    path(
        "account/forgotten/",
        Door.as_view({"post": "forgotten"}, rate_limit="reset"),
        name="password-forgotten",
    ),
    path("account/reset/", Door.as_view({"post": "reset"}), name="password-reset"),
    *routes({"tokens": Tokens}),
]

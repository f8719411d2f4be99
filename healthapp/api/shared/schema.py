"""Adds to the OpenAPI schema what every endpoint shares: the roles, and the refusals."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework.fields import ChoiceField

from healthapp.accounts.rights import RIGHTS
from healthapp.api.shared.guards import endpoint_access

_REFUSALS = {
    "400": "The request was refused. Each key is a field, `non_field_errors` or `detail`.",
    "401": "The token is missing, expired or revoked.",
    "403": "The user's role may not do this.",
    "404": "There is no such record or page.",
    "409": "Other records depend on this one.",
    "415": "The body is of a type that this endpoint does not take.",
    "429": "Too many requests. `Retry-After` gives the seconds to wait.",
}


class Schema(AutoSchema):
    def get_description(self) -> str:  # type: ignore[override]
        access = endpoint_access(self.view)
        right = access.right_for(self.method) if access else None
        roles = ", ".join(role for role, rights in RIGHTS.items() if right in rights)
        who = f"Roles: {roles}." if right else "Needs no token."
        return f"{super().get_description()}\n\n{who}".strip()

    def get_auth(self) -> list[Any]:
        access = endpoint_access(self.view)
        return [{}] if access and not access.right_for(self.method) else super().get_auth()

    def get_filter_backends(self) -> list[Any]:
        view: Any = self.view
        is_own_list = getattr(view, "action", "") in ("list", "export") and "{" not in self.path
        return list(view.filter_backends) if is_own_list else []

    def _map_basic_serializer(self, serializer: Any, direction: Any) -> Any:
        closed = {"additionalProperties": False} if direction == "request" else {}
        return super()._map_basic_serializer(serializer, direction) | closed

    def _map_serializer_field(self, field: Any, *arguments: Any, **options: Any) -> Any:
        # DRF drops `allow_blank` from a read-only field, though its column may still be blank.
        if isinstance(field, ChoiceField) and field.read_only:
            model = getattr(getattr(field.parent, "Meta", None), "model", None)
            columns = model._meta.fields if model else ()
            field.allow_blank |= any(each.name == field.source and each.blank for each in columns)
        return super()._map_serializer_field(field, *arguments, **options)

    def get_operation(self, *arguments: Any, **options: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*arguments, **options)
        if operation:
            unlikely = {"409": self.method != "DELETE", "415": self.method == "GET"}
            for code, description in _REFUSALS.items():
                if not unlikely.get(code):
                    refusal = {"description": description, "content": {"application/json": {}}}
                    operation["responses"].setdefault(code, refusal)
        return operation


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = "healthapp.api.shared.guards.HashedTokenAuthentication"
    name = "token"
    priority = 1

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {
            "type": "apiKey",
            "in": "header",
            "name": "Authorization",
            "description": "The word `Token`, a space, and a token from your account page.",
        }

from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.fleet_setup.component_types import ComponentTypeSerializer
from healthapp.api.shared.views import Endpoint
from healthapp.fleet import template_files
from healthapp.fleet.template_setup import import_template, set_up_types
from healthapp.fleet.templates import Blueprint, all_templates, find_template

_NAME = [OpenApiParameter("name", str, OpenApiParameter.PATH)]


class TemplateSerializer(serializers.Serializer[Blueprint]):
    name = serializers.CharField()
    title = serializers.CharField()
    description = serializers.CharField()
    aircraft = serializers.BooleanField(help_text="False for one kind of part.")
    types = serializers.SerializerMethodField()

    def get_types(self, blueprint: Blueprint) -> list[str]:
        return [part.name for part in blueprint.types]


class TemplateImportSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(required=False, help_text="A TOML file.")
    text = serializers.CharField(required=False, help_text="Or its text.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs) != 1:
            raise serializers.ValidationError("Send either a file or a text.")
        return attrs


@requires(Right.VIEW, write=Right.MANAGE_FLEET)
class Templates(Endpoint):
    """The shipped templates, and those that were imported."""

    serializer_class = TemplateSerializer
    lookup_field, lookup_value_converter = "name", "slug"
    filter_backends = ()

    def list(self, request: Request) -> Response:
        return self.listing([*all_templates().values()], TemplateSerializer)

    @extend_schema(parameters=_NAME, responses={(200, "application/toml"): str})
    def retrieve(self, request: Request, name: str) -> HttpResponse:
        """Exports it, with the parameters and bounds that its types have now."""
        return template_files.download_template(name)

    @extend_schema(request=TemplateImportSerializer, responses={201: TemplateSerializer})
    def create(self, request: Request) -> Response:
        """Imports a template, and sets up its types."""
        given = self.valid(TemplateImportSerializer)
        text = given.get("text") or template_files.text_of(given["file"])
        imported = import_template(self.user, text)
        return self.show(find_template(imported.name), TemplateSerializer, 201)

    @extend_schema(parameters=_NAME, request=None, responses=ComponentTypeSerializer(many=True))
    @action(detail=True, methods=["post"], url_path="set-up", pagination_class=None)
    def set_up(self, request: Request, name: str) -> Response:
        """Sets up its types without an aircraft. Those that exist are left as they are."""
        made = set_up_types(self.user, template_files.template_or_404(name))
        return Response(ComponentTypeSerializer([each for _, each in made], many=True).data)

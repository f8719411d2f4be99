"""Fields and request bodies that several topics have."""

from typing import Any

from django.db.models import Model
from rest_framework import serializers

from diagnostics import units
from healthapp.fleet.models import Aircraft, Component


class MessageField(serializers.CharField):
    """A stored message, with its marked quantities in the reader's units."""

    def __init__(self, **options: Any) -> None:
        super().__init__(read_only=True, **options)

    def to_representation(self, value: str) -> str:
        return units.render(value, self.context["request"].user.preferred_units)


def optional_id(model: type[Model], **options: Any) -> "serializers.PrimaryKeyRelatedField[Any]":
    rows = model._default_manager.all()
    return serializers.PrimaryKeyRelatedField(
        queryset=rows, required=False, allow_null=True, **options
    )


class OneFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()


class OwnerSerializer(serializers.Serializer[Any]):
    aircraft = optional_id(Aircraft)
    component = optional_id(Component)

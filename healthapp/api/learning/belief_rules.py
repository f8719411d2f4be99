from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp import spreadsheets
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.learning.models import STARTED, started
from healthapp.api.shared.fields import OneFileSerializer
from healthapp.api.shared.views import Endpoint
from healthapp.learning.kinds.belief_rules import drafting, spreadsheet
from healthapp.learning.kinds.belief_rules.grid import Grid
from healthapp.learning.models import Model


class SheetVersionSerializer(serializers.Serializer[None]):
    version = serializers.IntegerField(required=False, help_text="Its id. By default the newest.")


@requires(Right.TRAIN)
class BeliefSheet(Endpoint):
    """A belief rule base as a spreadsheet, with a row for each rule."""

    queryset = Model.objects.filter(kind="belief_rules")

    @extend_schema(
        parameters=[SheetVersionSerializer],
        responses={(200, spreadsheets.CONTENT_TYPES["xlsx"]): bytes},
    )
    def download(self, request: Request, pk: int) -> HttpResponseBase:
        """A version's rules as they were written, or else those proposed from the bounds."""
        model, asked = self.get_object(), self.asked(SheetVersionSerializer)
        base = drafting.current(model, asked.get("version")) or drafting.drafted(model, {})
        sheet = spreadsheet.sheet_of(Grid.of(base), base.inputs, base.grades)
        return spreadsheets.download(f"rules-{pk}", "xlsx", sheet)

    @extend_schema(request=OneFileSerializer, responses=STARTED)
    def upload(self, request: Request, pk: int) -> Response:
        """Saves it as a new version. Utilities and attribute weights stay as they were."""
        model, file = self.get_object(), self.valid(OneFileSerializer)["file"]
        return started(spreadsheet.save_sheet(self.user, model, file, file.name))

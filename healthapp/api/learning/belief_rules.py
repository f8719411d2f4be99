from django.core.exceptions import ValidationError
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp import spreadsheets
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.learning.models import STARTED, started
from healthapp.api.learning.serializers import ModelFileSerializer
from healthapp.api.shared.views import Endpoint
from healthapp.learning import versions
from healthapp.learning.kinds.belief_rules import drafting, spreadsheet
from healthapp.learning.kinds.belief_rules.grid import Grid
from healthapp.learning.models import Model


@requires(Right.TRAIN)
class BeliefSheet(Endpoint):
    """A belief rule base as a spreadsheet, with a row for each rule."""

    queryset = Model.objects.filter(kind="belief_rules")

    @extend_schema(responses={(200, spreadsheets.CONTENT_TYPES["xlsx"]): bytes})
    def download(self, request: Request, pk: int) -> HttpResponseBase:
        """The newest written rules, or else those proposed from the bounds."""
        model = self.get_object()
        base = drafting.current(model) or drafting.drafted(model, {})
        sheet = spreadsheet.sheet_of(Grid.of(base), base.inputs, base.grades)
        return spreadsheets.download(f"rules-{pk}", "xlsx", sheet)

    @extend_schema(request=ModelFileSerializer, responses=STARTED)
    def upload(self, request: Request, pk: int) -> Response:
        """Saves it as a new version. Utilities and attribute weights stay as they were."""
        model, file = self.get_object(), self.valid(ModelFileSerializer)["file"]
        base = drafting.current(model)
        inputs = base.inputs if base else drafting.columns_of(model)
        grid = spreadsheet.grid_from(file, file.name, inputs, model.grades)
        if problems := grid.problems()[:50]:
            raise ValidationError(
                {"file": [spreadsheet.in_words(p, model.grades) for p in problems]}
            )
        kept = base.expert.as_lists() if base else {}
        return started(versions.edit(self.user, model, kept | grid.changes()))

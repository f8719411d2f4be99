from django.urls import path

from healthapp.api.learning.belief_rules import BeliefSheet
from healthapp.api.learning.models import Models
from healthapp.api.learning.verdicts import Inputs, Opinions, Verdicts
from healthapp.api.learning.versions import Versions
from healthapp.api.shared.views import routes

urlpatterns = [
    *routes({"models": Models, "versions": Versions, "verdicts": Verdicts}),
    path(
        "models/<int:pk>/belief-sheet/",
        BeliefSheet.as_view({"get": "download", "post": "upload"}),
        name="models-belief-sheet",
    ),
    path(
        "components/<int:pk>/opinions/",
        Opinions.as_view({"get": "list"}),
        name="components-opinions",
    ),
    path(
        "component-types/<int:pk>/inputs/",
        Inputs.as_view({"get": "list"}),
        name="component-types-inputs",
    ),
]

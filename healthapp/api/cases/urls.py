from django.urls import path

from healthapp.api.cases.cases import Cases, Photographs
from healthapp.api.cases.catalogue import FailureModes, Features
from healthapp.api.cases.search import Logbooks, PastProblems, Search
from healthapp.api.shared.views import routes

urlpatterns = [
    path(
        "alerts/<int:pk>/similar/", PastProblems.as_view({"get": "retrieve"}), name="alerts-similar"
    ),
    *routes(
        {
            "cases": Cases,
            "photographs": Photographs,
            "features": Features,
            "failure-modes": FailureModes,
            "logbooks": Logbooks,
            "search": Search,
        }
    ),
]

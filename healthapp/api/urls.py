"""Everything under /api/. Endpoints are named in the `api` namespace, apart from the pages."""

from django.urls import include, path, re_path

from healthapp.api.shared.reference import Docs, NoSuchEndpoint, SchemaFile
from healthapp.topics import gather_urlpatterns

urlpatterns = [
    path("v1/", include((gather_urlpatterns("healthapp.api"), "api"))),
    re_path(r"^v1/", NoSuchEndpoint.as_view()),
    path("schema/", SchemaFile.as_view(), name="api-schema"),
    path("docs/", Docs.as_view(url_name="api-schema"), name="api-docs"),
]

"""Everything under /api/. Endpoints are named in the `api` namespace, apart from the pages."""

from django.urls import include, path

from healthapp.topics import gather_urlpatterns

urlpatterns = [
    path("v1/", include((gather_urlpatterns("healthapp.api"), "api"))),
]

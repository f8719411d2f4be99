from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.urls import include, path
from django.views.decorators.http import require_safe

from healthapp.accounts.access import public


@public
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """Tells a monitor, without a login, whether the site can reach its database."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok"})


urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("api/", include("healthapp.api.urls")),
    path("", include("healthapp.pages.urls")),
]

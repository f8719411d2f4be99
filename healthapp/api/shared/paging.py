from typing import Any

from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request

from healthapp.paging import pageable


class Paging(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> Any:
        return super().paginate_queryset(pageable(queryset), request, view)

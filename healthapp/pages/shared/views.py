"""The three kinds of page that most topics need: a list, a form, and a confirmation."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.core.paginator import Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.generic import FormView, TemplateView
from django_filters import FilterSet
from django_tables2 import RequestConfig, Table

from healthapp.accounts.models import User
from healthapp.pages.shared.links import url_of
from healthapp.paging import pageable

PAGE_SIZE = 50


def user_of(request: HttpRequest) -> User:
    """The user on a page that requires a right."""
    return cast(User, request.user)


def paged(request: HttpRequest, table: Table, per_page: int = PAGE_SIZE) -> Table:
    """Sorts and pages a table as the address asks. Two on one page need a `prefix` each."""
    RequestConfig(request, paginate=False).configure(table)
    table.rows.data = pageable(table.data.data)
    table.paginator = Paginator(table.rows, per_page)
    table.page = table.paginator.get_page(request.GET.get(table.prefixed_page_field))
    return table


@contextmanager
def errors_on(form: forms.BaseForm) -> Iterator[None]:
    """Shows a service's refusal on the form, beside its field where the form has that field."""
    try:
        yield
    except ValidationError as error:
        for name, problems in error.update_error_dict({}).items():
            form.add_error(name if name in form.fields else NON_FIELD_ERRORS, problems)


class Page(TemplateView):
    title = ""
    intro = ""
    queryset: QuerySet[Any] | None = None

    @property
    def user(self) -> User:
        return user_of(self.request)

    @cached_property
    def object(self) -> Any:
        """The record in `queryset` that the address names by `pk`, if it names one."""
        if self.queryset is None or "pk" not in self.kwargs:
            return None
        return get_object_or_404(self.queryset.all(), pk=self.kwargs["pk"])

    def get_title(self) -> str:
        return self.title.format(object=self.object)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        page = {"title": self.get_title(), "intro": self.intro, "object": self.object}
        return super().get_context_data(**page | context)


class ListPage(Page):
    template_name = "shared/list.html"
    table_class: type[Table]
    filterset_class: type[FilterSet] | None = None
    empty = "Nothing here yet."  # say what to do next
    buttons: Sequence[tuple[str, str]] = ()  # label and URL name; the first is the main one

    def get_queryset(self) -> Any:
        assert self.queryset is not None
        return self.queryset.all()

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        rows = self.get_queryset()
        if self.filterset_class:
            filters = self.filterset_class(self.request.GET, rows, request=self.request)
            rows = filters.qs if filters.is_valid() else rows.none()
            context |= {"filters": filters.form, "filtered": filters.form.has_changed()}
        table = paged(self.request, self.table_class(rows))
        return super().get_context_data(
            table=table, empty=self.empty, buttons=self.buttons, **context
        )


class FormPage(Page, FormView):
    """A form whose `save` calls a service. If that refuses, the form comes back as it was typed."""

    template_name = "shared/form.html"
    http_method_names = ["get", "head", "post"]
    submit = "Save"
    danger = False
    done = "Saved."  # may name the {result}
    back = "home"  # the URL name to return to when there is no record's page to return to

    def save(self, form: Any) -> Model | str | None:
        """Returns the record or the path to show next, or None to go back."""
        raise NotImplementedError

    def get_initial(self) -> dict[str, Any]:
        return {**super().get_initial(), **self.request.GET.dict()}

    def get_form_kwargs(self) -> dict[str, Any]:
        options = super().get_form_kwargs()
        form_class = self.get_form_class()
        if issubclass(form_class, forms.ModelForm) and isinstance(
            self.object, form_class._meta.model
        ):
            # Validation writes into the instance, and the service must still see what was there.
            options["instance"] = type(self.object)._default_manager.get(pk=self.object.pk)
        return options

    def asked_url(self) -> str:
        url = self.request.GET.get("next", "")
        on_this_site = url.startswith("/") and url_has_allowed_host_and_scheme(url, None)
        return url if on_this_site else ""

    def back_url(self) -> str:
        if url := self.object and url_of(self.object):
            return str(url)
        return "/" if self.back == "home" else reverse(self.back)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(
            submit=self.submit,
            danger=self.danger,
            back_url=self.asked_url() or self.back_url(),
            **context,
        )

    def form_valid(self, form: Any) -> HttpResponse:
        back = self.back_url()  # before the service, which may delete the record
        with errors_on(form):
            result = self.save(form)
        if form.errors:
            return self.form_invalid(form)
        if self.done:
            messages.success(self.request, self.done.format(result=result, object=self.object))
        url = url_of(result) if isinstance(result, Model) else result
        return HttpResponseRedirect(self.asked_url() or url or back)


class ConfirmPage(FormPage):
    """Asks before an act. `intro` says what will follow from it."""

    form_class: type[forms.BaseForm] = forms.Form
    submit = "Confirm"

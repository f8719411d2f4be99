"""An admin's pages: who has an account, and in which role."""

from typing import Any

import django_tables2 as tables
from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path, reverse

from healthapp.accounts import passwords, users
from healthapp.accounts.access import requires
from healthapp.accounts.models import Role, User
from healthapp.accounts.rights import Right
from healthapp.pages.logins import username_field
from healthapp.pages.shared.display import tag
from healthapp.pages.shared.tables import WhenColumn
from healthapp.pages.shared.views import ConfirmPage, FormPage, ListPage, errors_on

_ROLES = [
    (Role.ANALYST, "Analyst: uploads, assesses, records work, trains models and makes reports"),
    (Role.MANAGER, "Manager: also sets up aircraft and limits, approves, and closes alerts"),
    (Role.ADMIN, "Admin: also manages users and the installation"),
]


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=_ROLES, widget=forms.RadioSelect, initial=Role.ANALYST)


class PersonForm(RoleForm):
    full_name = forms.CharField(max_length=150, required=False)
    email = forms.EmailField(required=False)

    field_order = ["username", "full_name", "email"]


class NewUserForm(PersonForm):
    username = username_field()


class EditUserForm(PersonForm):
    is_active = forms.BooleanField(
        label="Active",
        required=False,
        help_text="Unticking this ends their sessions and API tokens at once. Their work stays.",
    )


class UserTable(tables.Table):
    username = tables.Column("User name", linkify=("user-edit", [tables.A("pk")]))
    full_name = tables.Column()
    email = tables.Column()
    role = tables.Column()
    is_active = tables.Column("State")
    last_login = WhenColumn()

    def render_is_active(self, value: bool) -> str:
        return "Active" if value else tag("Inactive")


@requires(Right.MANAGE_USERS)
class UserList(ListPage):
    queryset, table_class = User.objects.exclude(role=""), UserTable
    title, template_name = "Users", "accounts/users.html"
    buttons = [("Add a user", "user-create")]

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        waiting = User.objects.filter(role="").order_by("-registered")[:100]
        return super().get_context_data(waiting=waiting, **context)


@requires(Right.MANAGE_USERS)
class UserPage(FormPage):
    queryset, back = User.objects.all(), "user-list"


class ResetLink(UserPage):
    """Shows the link once, and does not keep it in a session or a message."""

    form_class: type[forms.BaseForm] = forms.Form
    title, submit = "Make a reset link for {object}?", "Make the link"
    intro = "With it they choose a new password. Hand it over yourself: no mail is sent."

    def person(self, form: Any) -> User:
        return self.object

    def form_valid(self, form: Any) -> HttpResponse:
        with errors_on(form):
            person = self.person(form)
            link = self.request.build_absolute_uri(passwords.make_reset_path(self.user, person))
            context = {"title": f"Link for {person}", "back_url": reverse("user-list")}
            return render(self.request, "accounts/reset_link.html", {"secret": link, **context})
        return self.form_invalid(form)


class AddUser(ResetLink):
    form_class = NewUserForm
    title, submit = "Add a user", "Add the user"
    intro = "You will get a link to hand over, with which they choose their password."

    def person(self, form: NewUserForm) -> User:
        return users.add_user(self.user, **form.cleaned_data)


class EditUser(UserPage):
    form_class, template_name = EditUserForm, "accounts/user.html"
    title = "Edit {object.username}"

    def get_initial(self) -> dict[str, Any]:
        return {name: getattr(self.object, name) for name in EditUserForm.base_fields}

    def save(self, form: EditUserForm) -> None:
        users.edit_user(self.user, self.object, **form.cleaned_data)


class Approve(UserPage):
    form_class = RoleForm
    title, submit, done = "Approve {object.username}", "Approve", "{object} can now log in."
    intro = "Anyone can register under any name and address. Check that this is who you expect."

    def save(self, form: RoleForm) -> None:
        users.edit_user(self.user, self.object, **form.cleaned_data)


class Decline(UserPage, ConfirmPage):
    title, submit, danger = "Decline {object.username}?", "Decline", True
    intro, done = "The registration will be deleted.", "The registration is declined."

    def save(self, form: forms.Form) -> None:
        users.decline(self.user, self.object)


urlpatterns = [
    path("users/", UserList.as_view(), name="user-list"),
    path("users/add/", AddUser.as_view(), name="user-create"),
    path("users/<int:pk>/edit/", EditUser.as_view(), name="user-edit"),
    path("users/<int:pk>/approve/", Approve.as_view(), name="user-approve"),
    path("users/<int:pk>/decline/", Decline.as_view(), name="user-decline"),
    path("users/<int:pk>/reset-link/", ResetLink.as_view(), name="user-reset-link"),
]

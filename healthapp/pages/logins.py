"""The pages that need no login: logging in, registering, and resetting a password."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import auth
from django.contrib.auth.views import LogoutView
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse

from healthapp.accounts import first_admin, logins, passwords, users
from healthapp.accounts.access import public
from healthapp.accounts.models import User
from healthapp.pages.shared.views import FormPage

PASSWORD_HELP = "At least 8 characters, and not a common password or your name."


def password_field(label: str, purpose: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": purpose})
    return forms.CharField(
        label=label, strip=False, max_length=500, widget=widget, help_text=help_text
    )


def username_field() -> forms.CharField:
    hints = {"autofocus": True, "autocapitalize": "none", "autocomplete": "username"}
    return forms.CharField(label="User name", max_length=150, widget=forms.TextInput(hints))


class LoginForm(forms.Form):
    username = username_field()
    password = password_field("Password", "current-password")


class NewPasswordForm(forms.Form):
    password = password_field("New password", "new-password", PASSWORD_HELP)
    again = password_field("Password again", "new-password")

    def clean(self) -> None:
        again = self.cleaned_data.pop("again", None)
        if again and again != self.cleaned_data.get("password", again):
            self.add_error("again", "The two passwords differ.")


class RegistrationForm(NewPasswordForm):
    username = username_field()
    full_name = forms.CharField(max_length=150, required=False, help_text="Shown on your work.")
    email = forms.EmailField(required=False, help_text="For alerts, reports and password resets.")
    password = password_field("Password", "new-password", PASSWORD_HELP)

    field_order = ["username", "full_name", "email"]


class EmailForm(forms.Form):
    email = forms.EmailField()


@public
class DoorPage(FormPage):
    template_name = "accounts/door_form.html"
    back = "login"
    rate_limit = "login"

    def why_closed(self) -> str:
        """What to say in place of a form that could not succeed."""
        return ""

    def get(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        return self.render_to_response(self.get_context_data(closed=self.why_closed()))

    def log_in(self, user: User) -> str:
        auth.login(self.request, user, "django.contrib.auth.backends.ModelBackend")
        return settings.LOGIN_REDIRECT_URL


class Login(DoorPage):
    form_class, template_name = LoginForm, "accounts/login.html"
    title, submit, done = "Log in", "Log in", ""

    def save(self, form: LoginForm) -> str:
        return self.log_in(logins.check_login(self.request, **form.cleaned_data))


@public
class Logout(LogoutView):
    pass


class Register(DoorPage):
    form_class, rate_limit = RegistrationForm, "register"
    title, submit = "Register", "Register"
    intro = "An admin will approve your account and give it a role."
    done = "You are registered. You can log in once an admin has approved your account."

    def save(self, form: RegistrationForm) -> None:
        users.register(**form.cleaned_data)


class FirstAdmin(DoorPage):
    form_class = RegistrationForm
    title, submit = "Create the first admin", "Create the admin"
    intro = "An admin approves everyone else, and can do all that a manager can."
    done = "You are this installation's admin."

    def why_closed(self) -> str:
        return "" if first_admin.is_open(self.kwargs["key"]) else passwords.DEAD_LINK

    def save(self, form: RegistrationForm) -> str:
        return self.log_in(users.add_first_admin(self.kwargs["key"], **form.cleaned_data))


class ForgottenPassword(DoorPage):
    form_class, rate_limit = EmailForm, "reset"
    title, submit = "Reset your password", "Send a link"
    done = "If an account has that address, a link is on its way. It works once, within 24 hours."

    def why_closed(self) -> str:
        return "" if settings.EMAIL_ENABLED else passwords.NO_MAIL

    def save(self, form: EmailForm) -> None:
        passwords.mail_reset_links(form.cleaned_data["email"])


class ResetPassword(DoorPage):
    form_class = NewPasswordForm
    title, submit = "Choose a password", "Set the password"
    intro = "Replacing a password this way also ends your sessions and API tokens."
    done = "Your password is set. Log in with it."

    def why_closed(self) -> str:
        return "" if passwords.owner_of(self.kwargs["key"]) else passwords.DEAD_LINK

    def save(self, form: NewPasswordForm) -> str:
        passwords.reset_password(self.kwargs["key"], **form.cleaned_data)
        return reverse("login")


urlpatterns = [
    path("accounts/login/", Login.as_view(), name="login"),
    path("accounts/logout/", Logout.as_view(), name="logout"),
    path("accounts/register/", Register.as_view(), name="register"),
    path(f"{first_admin.SETUP_ROUTE}<str:key>/", FirstAdmin.as_view(), name="first-admin"),
    path(passwords.RESET_ROUTE, ForgottenPassword.as_view(), name="password-forgotten"),
    path(f"{passwords.RESET_ROUTE}<str:key>/", ResetPassword.as_view(), name="password-reset"),
]

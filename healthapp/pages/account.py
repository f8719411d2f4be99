"""A user's own details, password and API tokens."""

from typing import Any

from django import forms
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path, reverse
from django.utils import timezone

from healthapp.accounts import logins, passwords, tokens, users
from healthapp.accounts.access import requires
from healthapp.accounts.models import Token, User
from healthapp.accounts.rights import Right
from healthapp.pages.logins import NewPasswordForm, password_field
from healthapp.pages.shared.views import ConfirmPage, FormPage


class DetailsForm(forms.ModelForm):
    current_password = password_field(
        "Current password", "off", "Only to change your email, which can reset the password."
    )
    current_password.required = False

    class Meta:
        model = User
        fields = ["full_name", "email", "temperature_unit", "pressure_unit"]
        labels = {"temperature_unit": "Show temperatures in", "pressure_unit": "Show pressures in"}


class ChangePasswordForm(NewPasswordForm):
    current_password = password_field("Current password", "current-password")

    field_order = ["current_password"]


class TokenForm(forms.Form):
    name = forms.CharField(label="What it is for", max_length=100)
    days = forms.IntegerField(
        label="Days until it expires",
        initial=tokens.DEFAULT_DAYS,
        min_value=1,
        max_value=tokens.LONGEST_DAYS,
    )


@requires(Right.VIEW)
class Account(FormPage):
    form_class, template_name = DetailsForm, "accounts/account.html"
    title, back = "Your account", "account"

    def get_form_kwargs(self) -> dict[str, Any]:
        return {**super().get_form_kwargs(), "instance": User.objects.get(pk=self.user.pk)}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        current = Token.objects.filter(user=self.user, expiry__gt=timezone.now())
        return super().get_context_data(tokens=current, **context)

    def save(self, form: DetailsForm) -> None:
        users.edit_own_account(self.request, self.user, **form.cleaned_data)


@requires(Right.VIEW)
class ChangePassword(FormPage):
    form_class, back = ChangePasswordForm, "account"
    title, submit = "Change your password", "Change the password"
    done = "Your password is changed, and your other sessions have ended."

    def save(self, form: ChangePasswordForm) -> None:
        logins.check_own_password(self.request, self.user, form.cleaned_data["current_password"])
        passwords.change_password(self.user, form.cleaned_data["password"])
        update_session_auth_hash(self.request, self.user)


@requires(Right.VIEW)
class CreateToken(FormPage):
    form_class, back = TokenForm, "account"
    title, submit = "Make an API token", "Make the token"
    intro = "A program that has the token can do all that you can."

    def form_valid(self, form: TokenForm) -> HttpResponse:
        token, secret = tokens.create_token(self.user, self.user, **form.cleaned_data)
        context = {"title": f"Token for {token}", "secret": secret, "back_url": reverse("account")}
        return render(self.request, "accounts/token.html", {"token": token, **context})


@requires(Right.VIEW)
class RevokeToken(ConfirmPage):
    title, submit, danger = "Revoke this token?", "Revoke", True
    intro = "Programs that use it will be refused at once."
    done, back = "The token is revoked.", "account"

    def save(self, form: forms.Form) -> None:
        token = get_object_or_404(Token, user=self.user, token_key=self.kwargs["key"])
        tokens.revoke_token(self.user, token)


urlpatterns = [
    path("account/", Account.as_view(), name="account"),
    path("account/password/", ChangePassword.as_view(), name="password-change"),
    path("account/tokens/add/", CreateToken.as_view(), name="token-create"),
    path("account/tokens/<slug:key>/revoke/", RevokeToken.as_view(), name="token-revoke"),
]

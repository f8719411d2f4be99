import io
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone
from knox.models import AuthToken

from healthapp.accounts.models import AuditEntry, Token, User


def status_with(persona, secret):
    return persona.api.get("/api/v1/account/", HTTP_AUTHORIZATION=f"Token {secret}").status_code


def test_a_token_is_shown_once_stored_hashed_and_revoked(analyst, stranger):
    page = analyst.pages.post("/account/tokens/add/", {"name": "Import", "days": 30})
    secret = page.context["secret"]
    assert status_with(stranger, secret) == 200
    stored = [*AuthToken.objects.values(), *AuditEntry.objects.values()]
    assert secret not in str(stored) + analyst.pages.get("/account/").text

    analyst.pages.post(f"/account/tokens/{Token.objects.get().token_key}/revoke/")
    assert status_with(stranger, secret) == 401


def test_a_token_expires(analyst, stranger):
    secret = analyst.api.post("/api/v1/tokens/", {"days": 1}).json()["token"]
    assert analyst.api.post("/api/v1/tokens/", {"days": 366}).status_code == 400
    AuthToken.objects.update(expiry=timezone.now() - timedelta(seconds=1))
    assert status_with(stranger, secret) == 401


def test_tokens_are_their_owners_alone(analyst, admin):
    [own] = analyst.api.get("/api/v1/tokens/").json()["results"]
    assert own["id"] not in admin.api.get("/api/v1/tokens/").text
    assert admin.api.delete(f"/api/v1/tokens/{own['id']}/").status_code == 404
    assert admin.pages.post(f"/account/tokens/{own['id']}/revoke/").status_code == 404


@pytest.mark.parametrize("secret", ["", "ä", "a\0b", "a b", "f" * 64])
def test_a_malformed_token_is_refused(stranger, secret):
    assert status_with(stranger, secret) == 401


def test_the_commands_add_a_user_and_print_a_token_and_a_link(stranger, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("a-long-enough-secret\n"))
    call_command("adduser", "chief", "--role", "manager")
    assert User.objects.get(role="manager").check_password("a-long-enough-secret")
    call_command("token", "Chief")
    assert status_with(stranger, capsys.readouterr().out.splitlines()[-1]) == 200
    call_command("resetlink", "chief")
    assert "Set the password" in stranger.pages.get(capsys.readouterr().out.strip()).text

    with pytest.raises(CommandError, match="name is taken"):
        call_command("adduser", "chief", "--role", "admin", "--no-password")
    with pytest.raises(CommandError, match="no user named nobody"):
        call_command("token", "nobody")

import pytest
from django.core.exceptions import ValidationError
from django.test import Client

from healthapp.accounts import first_admin, users
from healthapp.accounts.models import AuditEntry, User

SECRET = "a-long-enough-secret"
CREDENTIALS = {"username": "newcomer", "password": SECRET}
NEWCOMER = {**CREDENTIALS, "again": SECRET}


def test_a_newcomer_sees_nothing_until_approved(stranger, admin):
    stranger.pages.post("/accounts/register/", {**NEWCOMER, "role": "admin"})
    newcomer = User.objects.get(username="newcomer")
    assert newcomer.role == ""
    assert "waiting for an admin" in stranger.pages.post("/accounts/login/", NEWCOMER).text
    assert stranger.api.post("/api/v1/account/login/", CREDENTIALS).status_code == 400
    assert "newcomer" in admin.pages.get("/users/").text

    admin.pages.post(f"/users/{newcomer.pk}/approve/", {"role": "analyst"})

    assert stranger.pages.post("/accounts/login/?next=/account/", NEWCOMER).url == "/account/"
    assert "role of analyst" in stranger.pages.get("/account/").text
    assert AuditEntry.objects.filter(user=admin.user, verb="approved").count() == 1
    stranger.pages.post("/accounts/logout/")
    assert stranger.pages.get("/account/").status_code == 302


def test_the_api_registers_approves_and_logs_in(stranger, admin):
    pk = stranger.api.post("/api/v1/account/register/", CREDENTIALS).json()["id"]
    assert admin.api.post(f"/api/v1/users/{pk}/approve/", {"role": "manager"}).json()["is_approved"]

    token = stranger.api.post("/api/v1/account/login/", CREDENTIALS).json()["token"]
    stranger.api.credentials(HTTP_AUTHORIZATION=f"Token {token}")

    assert stranger.api.get("/api/v1/account/").json()["role"] == "manager"
    assert stranger.api.post("/api/v1/account/logout/").status_code == 204
    assert stranger.api.get("/api/v1/account/").status_code == 401


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"username": "ANALYST"}, "That user name is taken."),
        ({"username": "two words"}, "Enter a valid username."),
        ({"password": "password", "again": "password"}, "too common"),
        ({"again": "something else"}, "The two passwords differ."),
    ],
)
def test_a_refused_registration_names_the_cause_and_keeps_the_rest(
    stranger, analyst, change, cause
):
    form = {**NEWCOMER, "full_name": "Night <shift>", **change}
    page = stranger.pages.post("/accounts/register/", form).text
    assert cause in page
    assert 'value="Night &lt;shift&gt;"' in page
    assert User.objects.count() == 1


def test_only_a_registration_can_be_deleted(admin, analyst):
    waiting = users.register("newcomer", SECRET)
    assert admin.api.delete(f"/api/v1/users/{waiting.pk}/").status_code == 204
    assert admin.api.delete(f"/api/v1/users/{analyst.user.pk}/").status_code == 400
    assert list(User.objects.all()) == [admin.user, analyst.user]


def test_deactivating_ends_sessions_and_tokens_for_good(admin, analyst):
    untouched_browser = Client()
    untouched_browser.force_login(analyst.user, "django.contrib.auth.backends.ModelBackend")
    assert analyst.pages.get("/account/").status_code == 200
    assert analyst.api.get("/api/v1/account/").status_code == 200

    admin.api.patch(f"/api/v1/users/{analyst.user.pk}/", {"is_active": False})
    assert analyst.pages.get("/account/").status_code == 302
    assert analyst.api.get("/api/v1/account/").status_code == 401

    admin.api.patch(f"/api/v1/users/{analyst.user.pk}/", {"is_active": True})
    assert untouched_browser.get("/account/").status_code == 302
    assert analyst.api.get("/api/v1/account/").status_code == 401


def test_a_lower_role_holds_at_once(admin, manager):
    assert manager.api.get("/api/v1/audit/").status_code == 200
    form = {"role": "analyst", "is_active": "on"}
    admin.pages.post(f"/users/{manager.user.pk}/edit/", form)
    assert manager.api.get("/api/v1/audit/").json() == {
        "detail": "Your role may not read the audit trail."
    }


@pytest.mark.parametrize("change", [{"role": "manager"}, {"is_active": False}])
def test_the_last_admin_stays(admin, change):
    with pytest.raises(ValidationError, match="last admin"):
        users.edit_user(admin.user, admin.user, **change)
    users.add_user(admin.user, "deputy", "admin")
    users.edit_user(admin.user, admin.user, **change)
    assert User.objects.approved().filter(role="admin").get().username == "deputy"


def test_nobody_raises_their_own_role(analyst):
    changes = {"role": "admin", "temperature_unit": "degC"}
    account = analyst.api.patch("/api/v1/account/", changes).json()
    assert (account["role"], account["temperature_unit"]) == ("analyst", "degC")


def test_changing_the_own_address_takes_the_password(analyst):
    change = {"email": "other@example.org"}
    assert "current_password" in analyst.api.patch("/api/v1/account/", change).json()
    change["current_password"] = analyst.password
    assert analyst.api.patch("/api/v1/account/", change).json()["email"] == "other@example.org"


def test_the_first_admin_link_works_once(stranger):
    link = first_admin.setup_path()
    stranger.pages.post("/accounts/setup/guess/", NEWCOMER)
    assert not User.objects.exists()

    stranger.pages.post(link, NEWCOMER)
    assert stranger.pages.get("/users/").status_code == 200

    again = Client().post(link, {**NEWCOMER, "username": "second"})
    assert "has been used" in again.text
    assert User.objects.count() == 1
    assert first_admin.setup_path() is None


def test_the_audit_trail_is_searched_by_words_and_person(admin, manager):
    users.add_user(admin.user, "deputy", "admin", full_name="<b>Deputy</b>")
    users.register("newcomer", SECRET)
    found = manager.api.get(f"/api/v1/audit/?q=added+deputy&user={admin.user.pk}").json()
    assert [(each["username"], each["details"]) for each in found["results"]] == [
        ("admin", {"role": "admin"})
    ]
    page = manager.pages.get("/audit/?q=deputy").text
    assert "&lt;b&gt;Deputy" in page
    assert "newcomer" not in page


def test_the_audit_trail_shows_before_and_after_within_whole_days(admin, analyst):
    users.edit_user(admin.user, analyst.user, role="manager")
    AuditEntry.objects.update(time="2024-03-14T23:59:30Z")
    assert "analyst → manager" in admin.pages.get("/audit/?since=2024-03-14&until=2024-03-14").text
    for days in ("since=2024-03-15", "until=2024-03-13"):
        assert "Nothing matches" in admin.pages.get(f"/audit/?{days}").text

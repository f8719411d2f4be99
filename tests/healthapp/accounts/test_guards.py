from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.db.models import F
from django.test import Client, RequestFactory

from healthapp.accounts import rates

# So long that no test straddles two windows.
FOR_EVER = 10**10


def log_in(username, password, address="192.0.2.1", path="/accounts/login/"):
    return Client().post(path, {"username": username, "password": password}, REMOTE_ADDR=address)


def test_wrong_passwords_lock_one_user_at_one_address_for_a_time(analyst, manager):
    for spelling in ["analyst", "Analyst", "ANALYST", " analyst", "aNalyst"]:
        log_in(spelling, "guess")

    assert log_in("analyst", analyst.password).status_code == 429
    by_api = log_in("analyst", analyst.password, path="/api/v1/account/login/")
    assert (by_api.status_code, by_api["Content-Type"]) == (429, "application/json")
    assert log_in("manager", manager.password).status_code == 302
    assert log_in("analyst", analyst.password, "192.0.2.2").status_code == 302
    assert log_in("analyst", analyst.password).status_code == 429

    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert log_in("analyst", analyst.password).status_code == 302


def test_a_good_login_starts_the_count_again_and_no_password_is_kept(analyst):
    for _ in range(2):
        for _ in range(4):
            log_in("analyst", "nearly-the-password")
        assert "nearly" not in str(list(AccessAttempt.objects.values()))
        assert log_in("analyst", analyst.password).status_code == 302


@pytest.mark.parametrize(
    "target", ["https://example.org/", "//example.org/", "/\\example.org", "x"]
)
def test_a_login_never_leads_off_the_site(analyst, target):
    assert log_in("analyst", analyst.password, path=f"/accounts/login/?next={target}").url == "/"


@pytest.mark.parametrize(
    ("kind", "page", "endpoint"),
    [
        ("register", "/accounts/register/", "/api/v1/account/register/"),
        ("reset", "/accounts/reset/", "/api/v1/account/forgotten/"),
        ("login", "/accounts/login/", "/api/v1/account/login/"),
    ],
)
def test_a_page_and_its_endpoint_share_a_limit(stranger, settings, kind, page, endpoint):
    settings.RATE_LIMITS = {**settings.RATE_LIMITS, kind: (2, FOR_EVER)}
    assert stranger.pages.post(page).status_code == 200
    assert stranger.api.post(endpoint).status_code == 400
    for refused in (stranger.pages.post(page), stranger.api.post(endpoint)):
        assert refused.status_code == 429
        assert int(refused["Retry-After"]) > 0
    assert stranger.pages.get(page).status_code == 200
    assert stranger.pages.post(page, REMOTE_ADDR="192.0.2.9").status_code == 200


def test_the_api_limit_is_for_each_user(analyst, manager, settings):
    settings.RATE_LIMITS = {**settings.RATE_LIMITS, "api": (2, FOR_EVER)}
    callers = [analyst, analyst, analyst, manager]
    assert [each.api.get("/api/v1/account/").status_code for each in callers] == [
        200,
        200,
        429,
        200,
    ]


def test_attempts_at_the_same_moment_all_count_until_the_window_ends(
    settings, tmp_path, monkeypatch
):
    settings.RATE_FOLDER, settings.RATE_LIMITS = tmp_path / "rates", {"api": (50, 60)}
    monkeypatch.setattr(rates.time, "time", lambda: 6015)
    with ThreadPoolExecutor(8) as pool:
        waits = list(pool.map(lambda _: rates.seconds_to_wait("api", "one"), range(200)))
    assert sorted(waits) == [0] * 50 + [45] * 150

    monkeypatch.setattr(rates.time, "time", lambda: 6060)
    assert rates.seconds_to_wait("api", "one") == 0
    assert len(list((tmp_path / "rates" / "api").iterdir())) == 1


def test_a_forwarded_address_counts_only_behind_the_proxy(settings):
    request = RequestFactory().get("/", HTTP_X_FORWARDED_FOR="192.0.2.1, 192.0.2.2")
    assert rates.client_address(request) == "127.0.0.1"
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    assert rates.client_address(request) == "192.0.2.2"

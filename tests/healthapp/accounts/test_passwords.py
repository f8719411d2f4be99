import re
from urllib.parse import urlsplit

from django.test import Client

from healthapp.accounts.models import User
from healthapp.jobs.models import Job

NEW = {"password": "a-long-enough-secret", "again": "a-long-enough-secret"}


def has_new_password(username):
    return User.objects.get(username=username).check_password(NEW["password"])


def test_a_reset_link_comes_by_mail_and_works_once(stranger, analyst, mail_server, run_jobs):
    assert analyst.api.get("/api/v1/account/").status_code == 200
    stranger.pages.post("/accounts/reset/", {"email": "Analyst@example.org"})
    run_jobs()

    [mail] = mail_server.received
    assert mail["To"] == "analyst@example.org"
    link = urlsplit(re.search(r"http\S+", mail.get_content())[0]).path
    assert link not in str(list(Job.objects.values()))
    assert stranger.pages.post(link, NEW).url == "/accounts/login/"
    assert has_new_password("analyst")
    assert analyst.api.get("/api/v1/account/").status_code == 401
    assert "has been used" in stranger.pages.get(link).text


def test_an_unknown_address_gets_the_same_answer_and_no_mail(stranger, mail_server, run_jobs):
    answer = stranger.api.post("/api/v1/account/forgotten/", {"email": "nobody@example.org"})
    run_jobs()
    assert answer.status_code == 202
    assert mail_server.received == []


def test_without_mail_an_admin_makes_the_link(stranger, admin, analyst, settings):
    settings.EMAIL_ENABLED = False
    assert "Ask an admin" in stranger.pages.get("/accounts/reset/").text

    link = admin.api.post(f"/api/v1/users/{analyst.user.pk}/reset-link/").json()["link"]
    key = link.split("/")[-2]
    someone_elses = f"{admin.user.pk}-{key.partition('-')[2]}"
    reset, new = "/api/v1/account/reset/", {"password": NEW["password"]}
    assert stranger.api.post(reset, {"key": someone_elses, **new}).status_code == 400
    assert stranger.api.post(reset, {"key": key, **new}).status_code == 204
    assert has_new_password("analyst")


def test_an_added_user_chooses_their_own_password(stranger, admin):
    link = admin.pages.post("/users/add/", {"username": "new", "role": "analyst"}).context["secret"]
    stranger.pages.post(link, NEW)
    assert has_new_password("new")


def test_changing_a_password_ends_the_other_sessions(analyst):
    elsewhere = Client()
    elsewhere.force_login(analyst.user, "django.contrib.auth.backends.ModelBackend")
    wrong = analyst.pages.post("/account/password/", {"current_password": "guess", **NEW})
    assert "not your current password" in wrong.text

    analyst.pages.post("/account/password/", {"current_password": analyst.password, **NEW})

    assert has_new_password("analyst")
    assert analyst.pages.get("/account/").status_code == 200
    assert elsewhere.get("/account/").status_code == 302

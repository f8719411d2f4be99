import json
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from django.http import HttpResponse
from django.template import RequestContext, Template
from django.urls import path
from django.utils.html import format_html
from rest_framework.response import Response
from rest_framework.views import APIView

from diagnostics import units
from healthapp import urls
from healthapp.accounts import audit
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.pages.shared import charts, display

LINK = '<a href="https://example.org/">CHT</a>'


class ForgetfulEndpoint(APIView):
    def get(self, request):
        return Response("secret")


@requires(Right.VIEW)
def sample_page(request):
    page = Template(
        '{% extends "base.html" %}{% block content %}<p>{% quantity 212 "degF" %}; '
        '{% message text %}</p>{% button "People" "user-list" %}{% button "Soon" "no-such-page" %}'
        "{% for status in statuses %}{{ status|status_badge }}{% endfor %}"
        '{% chart figure "CHT over time" %}{% endblock %}'
    )
    trace = {"x": [1, 2, 3], "y": np.array([380, np.nan, 470]), "name": LINK}
    bands = charts.zone_bands({}, {"notify": 420}, 300, 500)
    context = {
        "title": "Sample",
        "text": f"<b>Oil</b> at {units.quantity(29.0075, 'psi')}",
        "statuses": ["healthy", "unknown", "watch", "service", "inspect"],
        "figure": charts.figure([trace], showlegend=True, shapes=bands),
    }
    return HttpResponse(page.render(RequestContext(request, context)))


urlpatterns = [
    path("sample/", sample_page),
    path("forgetful/", lambda request: HttpResponse("secret")),
    path("api/forgetful/", ForgetfulEndpoint.as_view()),
    *urls.urlpatterns,
]
pytestmark = pytest.mark.usefixtures("with_sample_pages")


@pytest.fixture
def with_sample_pages(settings):
    settings.ROOT_URLCONF = type("Urls", (), {"urlpatterns": urlpatterns})


def test_a_view_that_declares_no_right_is_closed_even_to_an_admin(admin):
    assert admin.pages.get("/forgetful/").status_code == 403
    assert admin.api.get("/api/forgetful/").status_code == 403


def test_quantities_are_in_the_readers_units_and_text_stays_text(analyst):
    assert "212 °F; &lt;b&gt;Oil&lt;/b&gt; at 29 psi" in analyst.pages.get("/sample/").text
    analyst.pages.post(
        "/account/",
        {"temperature_unit": "degC", "pressure_unit": "bar"} | {"email": analyst.user.email},
    )
    assert "100 °C; &lt;b&gt;Oil&lt;/b&gt; at 2 bar" in analyst.pages.get("/sample/").text


def test_buttons_and_the_menu_offer_only_what_the_role_may_open(analyst, admin):
    assert 'href="/users/"' not in analyst.pages.get("/sample/").text
    page = admin.pages.get("/sample/").text
    assert page.count('href="/users/"') == 2
    assert "Soon" not in page


def test_pages_are_not_cached_and_allow_no_inline_script(analyst):
    response = analyst.pages.get("/account/")
    assert "no-store" in response["Cache-Control"]
    policy = dict(part.split(" ", 1) for part in response["Content-Security-Policy"].split("; "))
    assert policy.get("script-src", policy["default-src"]) == "'self'"


def test_an_expired_session_reloads_the_page_around_a_fragment(stranger):
    assert stranger.pages.get("/sample/", HTTP_HX_REQUEST="true")["HX-Refresh"] == "true"


@pytest.mark.parametrize(
    ("address", "status"),
    [
        (f"/users/{10**30}/edit/", 404),
        ("/audit/?q=%00", 400),
        (f"/audit/?page={10**30}", 200),
        ("/audit/?page=last&sort=nonsense&since=never", 200),
        (f"/components/add/?aircraft={10**30}&at=never", 200),
        ("/components/add/?aircraft=²", 200),
    ],
)
def test_a_mangled_address_is_no_server_error(admin, address, status):
    assert admin.pages.get(address).status_code == status


def test_a_list_is_paged_with_as_many_queries_for_many_rows(admin, django_assert_max_num_queries):
    for number in range(120):
        audit.record(admin.user, f"did thing {number} to", admin.user)
    pages = admin.pages
    with django_assert_max_num_queries(7):
        page = pages.get("/audit/?page=3").text
    assert "101–120 of 120" in page
    assert "Did thing 0 to" in page


def test_times_are_in_utc_and_durations_in_words():
    late = datetime(2024, 3, 14, 23, 30, tzinfo=timezone(timedelta(hours=-5)))
    assert display.when(late) == "15 Mar 2024, 04:30 UTC"
    assert display.day(datetime(2024, 3, 4, tzinfo=UTC).date()) == "4 Mar 2024"
    seconds = [0, 59.6, 95, 150, 1500, 6686, None]
    words = ["0 s", "60 s", "95 s", "2 min 30 s", "25 min", "1 h 51 min", "—"]
    assert list(map(display.duration, seconds)) == words


def test_zones_reach_from_each_edge_to_the_next_within_the_chart():
    lower, upper = {"notify": 50, "auto": 20}, {"notify": 90, "alarm": 100, "auto": 115}
    assert charts.zone_spans(lower, upper, 0, 110) == [
        ("notify", 20, 50),
        ("auto", 0, 20),
        ("notify", 90, 100),
        ("alarm", 100, 110),
    ]


def test_a_figure_becomes_strict_json_with_only_deliberate_markup():
    trace = {
        "y": np.array([1.5, np.nan, np.inf]),
        "text": ["<i>", format_html("a<br>{}", "<i>")],
        "hovertemplate": "%{y}<extra></extra>",
    }
    assert json.loads(json.dumps(charts.plain(trace), allow_nan=False)) == {
        "y": [1.5, None, None],
        "text": ["&lt;i&gt;", "a<br>&lt;i&gt;"],
        "hovertemplate": "%{y}<extra></extra>",
    }


def test_in_a_browser_plotly_loads_only_for_a_chart(page, log_in, admin, assert_accessible):
    log_in(admin)
    page.goto("/users/")
    assert page.evaluate("typeof Plotly") == "undefined"

    page.goto("/sample/")
    page.locator(".chart.drawn").wait_for()
    assert page.locator(".legendtext").text_content() == LINK
    assert page.locator(".chart a[href]").count() == 0
    assert_accessible()

    page.set_viewport_size({"width": 800, "height": 1100})
    page.get_by_role("button", name="Menu").press("Enter")
    page.get_by_role("link", name="Audit trail").click()
    assert page.get_by_role("heading", level=1).text_content() == "Audit trail"

    page.goto("/api/docs/")
    page.get_by_role("heading", name="aircraft").click()
    page.get_by_text("/api/v1/aircraft/{id}/confirm/").wait_for()
    assert_accessible()

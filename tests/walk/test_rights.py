"""Walks every page and endpoint as each role and as a stranger.

The expected rights, in `topics`, are written from the table of roles, not read from the code.
"""

from copy import deepcopy

import pytest
from django.db import transaction
from django.urls import resolve, reverse

from tests.scale.addresses import routes
from tests.walk.world import ROLES, TOPICS, World, visits_of


def methods_of(url):
    view = resolve(url).func
    if not url.startswith("/api/"):
        return ["get", "post"]
    offered = getattr(view, "actions", None) or dir(view.cls)
    return [method for method in ["get", "post", "put", "patch", "delete"] if method in offered]


def outcome(persona, method, url):
    """Calls without a body, and undoes whatever that did."""
    client = persona.api if url.startswith("/api/") else persona.pages
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        response = getattr(client, method)(url)
        transaction.set_rollback(True)
    client.cookies = cookies
    status = response.status_code
    if status in (401, 403) or response.get("Location", "").startswith("/accounts/login/?next="):
        return "refused"
    return (
        "admitted"
        if status < 400 or status == 405 or (method != "get" and status == 400)
        else status
    )


@pytest.mark.parametrize("topic", TOPICS)
def test_each_role_is_admitted_exactly_where_the_table_says(topic, world):
    wrong = []
    for name, visit in visits_of(topic, world).items():
        path = reverse(name, kwargs=visit.arguments)
        for method in methods_of(path):
            least = ROLES.index(visit.role if method == "get" else visit.write)
            for rank, role in enumerate(ROLES):
                expected = "admitted" if rank >= least else "refused"
                found = outcome(world.personas[role], method, f"{path}?{visit.query}")
                if found != expected:
                    wrong.append(f"{method} {name} as {role}: {found}, not {expected}")
    assert not wrong, "\n".join(wrong)


def test_every_page_and_endpoint_is_in_the_table(world):
    listed = set()
    for topic in TOPICS:
        with transaction.atomic():
            listed |= set(visits_of(topic, World(world.personas)))
            transaction.set_rollback(True)
    missing = set(dict(routes())) - listed
    assert not missing, f"Add these to tests/walk/topics/: {', '.join(sorted(missing))}"

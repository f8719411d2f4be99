"""Schemathesis calls every operation of our OpenAPI schema, on the records of the rights walk.

The long run: `python3 manage.py test tests/walk/test_schema.py --schema-examples 100`.
"""

import re
from functools import cache

import hypothesis
import pytest
import schemathesis
from django.urls import reverse
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from healthapp.accounts.tokens import create_token
from tests.scale.addresses import routes
from tests.walk.world import TOPICS, visits_of

CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
ENDINGS = re.compile("DELETE|retire|withdraw|close|remove|void|cancel")


@cache
def schema_of(url):
    return schemathesis.openapi.from_url(f"{url}/api/schema/", wait_for_schema=120)


def operations_of(visits, schema):
    """With the ids of real records. Reads come first and endings last, so that the records last."""
    found, patterns = [], dict(routes())
    for name in [name for name in visits if name.startswith("api:")]:
        route = str(patterns[name].pattern).replace("pk>", "id>")
        path = "/api/v1/" + re.sub(r"<(\w+:)?(\w+)>", r"{\2}", route)
        url = reverse(name, kwargs=visits[name].arguments)
        pairs = zip(path.split("/"), url.split("/"), strict=True)
        ids = {part[1:-1]: value for part, value in pairs if part.startswith("{")}
        found += [(schema[path][method], ids) for method in schema[path]]
    return sorted(
        found, key=lambda each: (each[0].method != "get", bool(ENDINGS.search(each[0].label)))
    )


def failures_of(cases, options, **request):
    failures = []

    @hypothesis.seed(options.schema_seed)
    @hypothesis.settings(
        max_examples=options.schema_examples,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(cases)
    def call(case):
        response = case.call(**request)
        try:
            case.validate_response(response, checks=CHECKS)
        except FailureGroup as group:
            failures.append(f"{case.operation.label}\n{group}")

    call()
    return failures[:1]


@pytest.mark.parametrize("topic", TOPICS)
def test_no_request_gets_a_500_or_an_answer_unlike_the_schema(
    topic, live_server, world, settings, pytestconfig
):
    settings.RATE_LIMITS = dict.fromkeys(settings.RATE_LIMITS, (10**6, 60))
    failures = []
    for operation, ids in operations_of(visits_of(topic, world), schema_of(live_server.url)):
        headers = {"Authorization": f"Token {create_token(None, world.admin)[1]}"}
        for mode in schemathesis.GenerationMode:
            cases = operation.as_strategy(mode, path_parameters=ids)
            failures += failures_of(cases, pytestconfig.option, headers=headers)
    assert not failures, "\n\n".join(failures)

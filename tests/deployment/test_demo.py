VISIT = """
import json
from django.test import Client
from django.test.utils import setup_test_environment
from healthapp.accounts.models import User
from healthapp.jobs.models import Job

setup_test_environment()
client = Client()
client.force_login(User.objects.get(username="admin"), "django.contrib.auth.backends.ModelBackend")
stops = [stop for topic in client.get("/").context["to_try"].values() for stop in topic]
print(json.dumps({
    "failed": list(Job.objects.filter(state="failed").values_list("name", "message")),
    "stops": {words: url and client.get(url).status_code for words, url in stops},
}))
"""


def test_the_demo_has_an_example_for_each_stop_of_its_tour(make_server):
    server = make_server(DEMO="true")
    server.command("upgrade")
    assert "Log in as" in server.command("demo")
    seen = server.python(VISIT)
    assert seen["failed"] == []
    assert len(seen["stops"]) > 30
    assert [words for words, status in seen["stops"].items() if status != 200] == []

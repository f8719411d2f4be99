HEAVY = {"numba", "scipy", "sklearn", "matplotlib", "typst", "pint", "h5py"}

START_THE_SITE = """
import json, sys
from django.urls import get_resolver
from healthapp.jobs.registry import periodic_functions
get_resolver().url_patterns, periodic_functions()
print(json.dumps(list(sys.modules)))
"""


def test_the_site_starts_without_the_numeric_libraries(make_server):
    assert not HEAVY & set(make_server().python(START_THE_SITE))

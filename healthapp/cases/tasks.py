from healthapp.cases import search
from healthapp.cases.models import Case
from healthapp.jobs.registry import runner
from healthapp.jobs.running import Run


@runner("index_cases")
def index_cases(run: Run, ids: list[int]) -> None:
    for start in range(0, len(ids), search.AT_ONCE):
        run.progress(start / len(ids), "Making cases searchable")
        some = Case.objects.filter(pk__in=ids[start : start + search.AT_ONCE]).order_by("pk")
        with run.commit():
            search.index_cases(list(some.select_for_update(no_key=True)))

from healthapp.fleet.models import Component
from healthapp.fleet.reassessment import reassess_component
from healthapp.jobs.registry import runner
from healthapp.jobs.running import Run


@runner("reassess_type")
def reassess_type(run: Run, type_id: int) -> None:
    """A type can have thousands of components, too many to mark while a page waits."""
    components = Component.objects.filter(component_type=type_id)
    for component_id in list(components.values_list("pk", flat=True)):
        with run.commit():
            reassess_component(component_id)

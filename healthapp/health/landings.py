"""Which typed readings and tables were taken at touchdown."""

from collections.abc import Iterable

from healthapp.recordings.models import Recording

LANDING_GEAR_CHAPTER = "32"  # of the JASC/ATA code


def recordings_of_landings(component_ids: Iterable[int]) -> set[int]:
    """Those given for a landing gear itself. In an aircraft's table, a load may be a turn's."""
    given = Recording.objects.filter(
        file__upload__component__in=component_ids,
        file__upload__component__component_type__code__startswith=LANDING_GEAR_CHAPTER,
    )
    return set(given.values_list("pk", flat=True))

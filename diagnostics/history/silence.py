"""A probe that earlier flights had, and that gave nothing on this one."""

from diagnostics.flight.screening.probes import PROBES
from diagnostics.history.past import Past
from diagnostics.history.points import FEWEST
from diagnostics.history.readings import Reading

MOST_SILENT = 2  # with more missing, the log is from another recorder


def silent_probes(reading: Reading, past: Past) -> list[str]:
    """It goes on being missed until it is back, or its baseline is started afresh."""
    point = reading.point
    if not point.profile:
        return []
    recorded = {name.partition(".")[0] for name in point.values} | set(point.profile["columns"])
    silent = []
    for place, one in enumerate(past.series):
        name = one.columns[0]
        if one.source not in ("siblings", "column") or name in recorded:
            continue
        had = [
            past.unchanged[age, place]
            for age, other in enumerate(past.readings, -len(past.readings))
            if other.point.profile and not one.is_among(other.flagged)
        ]
        if len(had) >= FEWEST and all(had[-FEWEST:]):
            silent.append(one)
    if len(silent) > MOST_SILENT:
        return []
    names = [one.columns[0] for one in silent if one.parameter.name in PROBES]
    return [name for name in names if name not in point.flagged]

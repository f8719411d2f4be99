"""The colours of series and zones, and where zones lie, on screen and on paper."""

from collections.abc import Mapping

from diagnostics.findings import ZONES, Zone

# No amber or red among the series: those colours mean zones.
SERIES_COLOURS = (
    "#1f5fa8",
    "#0f8b8d",
    "#7b4fb5",
    "#4c8c2b",
    "#b5509c",
    "#36454f",
    "#56a5d8",
    "#8a6f47",
)
ZONE_COLOURS = {"safe": "#2b7a4b", "notify": "#c99700", "alarm": "#d9600f", "auto": "#b3202c"}


def zone_spans(
    lower: Mapping[Zone, float], upper: Mapping[Zone, float], low: float, high: float
) -> list[tuple[Zone, float, float]]:
    """Each zone other than safe, with its lower and upper end, as seen between `low` and `high`."""
    spans = []
    for edges, end in ((lower, low), (upper, high)):
        zones = [zone for zone in ZONES if zone in edges]
        ends = [min(max(edges[zone], low), high) for zone in zones] + [end]
        for zone, near, far in zip(zones, ends, ends[1:], strict=False):
            if near != far:
                spans.append((zone, min(near, far), max(near, far)))
    return spans

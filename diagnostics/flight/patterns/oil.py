"""Oil pressure that is lost part way during a flight, which wide limits would let pass."""

from diagnostics.causes import causes_for
from diagnostics.findings import Finding
from diagnostics.flight.clock import quantile
from diagnostics.flight.view import View
from diagnostics.flight.wording import duration
from diagnostics.units import quantity

RULE = "oil_pressure_loss"
LOST_BELOW = 0.68  # of the earlier pressure; heat and RPM together take about a quarter
LIKE_RPM = 0.85
WARM_OIL = 150.0  # °F; colder oil gives a pressure that is no fair reference
SHORTEST = 30.0  # seconds; aerobatics drop the pressure for a few at a time
RECOVERED = 7.0
EARLY = 90.0
COLD_SHARE = 0.78  # what is left of a pressure with cold oil once the oil is hot


def find_oil_pressure_loss(view: View) -> list[Finding] | None:
    """None where oil pressure was not recorded at power."""
    pressure = view.columns.get("oil_pressure")
    fair = view.state("at_power")
    if pressure is None or not fair.any():
        return None
    if "rpm" in view.columns:
        fair = fair & ~(view.columns["rpm"] < LIKE_RPM * quantile(view.columns["rpm"][fair]))
    warm = fair
    if "oil_temperature" in view.columns:
        heat = view.columns["oil_temperature"]
        warm = fair & ~(heat < min(WARM_OIL, quantile(heat[fair]) - 10))
    # The first minutes count too, since a loss that comes early leaves little else to go by.
    early = int(EARLY / view.clock.interval) + 1
    usual = quantile(pressure[warm], 0.9)
    usual = max(
        usual, quantile(pressure[warm][:early]), COLD_SHARE * quantile(pressure[fair][:early])
    )
    low = fair & (pressure < LOST_BELOW * usual)
    starts, ends = view.clock.stretches(low, bridge=RECOVERED)
    spells = zip(starts.tolist(), ends.tolist(), strict=True)
    start = next((a for a, b in spells if view.durations[a:b][low[a:b]].sum() >= SHORTEST), None)
    if start is None:
        return []
    seconds, level = view.clock.seconds(low), quantile(pressure[low])
    return [
        Finding(
            kind="deviation",
            rule=RULE,
            zone="alarm",
            parameters=("oil_pressure",),
            message=(
                f"Oil pressure was down to {quantity(level, 'psi')} at power for "
                f"{duration(seconds)}, against {quantity(usual, 'psi')} expected from the same "
                "flight. A failing sender can read like this too: treat it as real until a "
                "mechanical gauge says otherwise."
            ),
            offset=float(view.time[start]),
            seconds=seconds,
            value=level,
            unit="psi",
            causes=causes_for("oil_pressure", "low"),
        )
    ]

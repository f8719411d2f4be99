"""What each kind of probe can physically report, in the catalogue's units."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Probe:
    step: float  # a change of more than `step`, plus `rate` a second, is a jump
    rate: float
    spike_seconds: float  # no real excursion that begins with a jump is over this soon
    tolerance: float  # how far from its surroundings a sample near a jump may be
    ceiling: float = inf  # only a broken circuit reads higher
    overheated: float = inf  # a noisy reading that centres above this is still believed
    warm_seconds: float = 900.0  # a running engine has warmed it by then, on any day
    has_mass: bool = False  # it follows metal or oil, which neither heats nor cools at once
    falls_at_once: bool = False  # a sudden fall may be real
    stuck_seconds: float = inf
    follows: tuple[str, float] = ("", 0.0)  # a stuck reading ignores so much change in this family
    harmless: tuple[float, float] = (0.0, 0.0)  # stuck outside these, it may be a pegged gauge


_LIQUID = Probe(
    step=10,
    rate=2,
    spike_seconds=30,
    tolerance=8,
    ceiling=500,
    overheated=255,
    has_mass=True,
    stuck_seconds=1200,
    follows=("cht", 80),
    harmless=(0, 210),
)
_GAS = Probe(
    step=250,
    rate=60,
    spike_seconds=8,
    tolerance=120,
    ceiling=2300,
    warm_seconds=30,
    stuck_seconds=180,
    follows=("egt", 60),
    harmless=(1100, 1600),
)

PROBES = {
    "cht": Probe(
        step=15,
        rate=3,
        spike_seconds=25,
        tolerance=12,
        ceiling=900,
        warm_seconds=180,
        overheated=450,
        has_mass=True,
        stuck_seconds=300,
        follows=("cht", 30),
        harmless=(250, 380),
    ),
    "egt": _GAS,
    "tit": _GAS,
    "oil_temperature": _LIQUID,
    "coolant_temperature": _LIQUID,
    "gearbox_temperature": _LIQUID,
    "oil_pressure": Probe(
        step=35,
        rate=5,
        spike_seconds=8,
        tolerance=30,
        ceiling=400,
        falls_at_once=True,
        stuck_seconds=900,
        follows=("rpm", 1300),
        harmless=(55, 90),
    ),
}

"""Names a bearing's fault from the rhythm of its impacts, with no training."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from diagnostics.arrays import Floats
from diagnostics.vibration import families
from diagnostics.vibration.demodulation import envelope_spectra, whiten
from diagnostics.vibration.families import Family
from diagnostics.vibration.geometry import FAULTS, RACES, checked_orders
from diagnostics.vibration.signals import kurtosis, positive, usable_signal

# Sound bearings show their own frequencies faintly, and a long capture makes any line significant.
# So a fault is named by how deeply it modulates the envelope, which does not grow with length.
FAULT_DEPTH = 0.13
SUSPECT_DEPTH = 0.06
UNEXPLAINED_DEPTH = 0.25
UNEXPLAINED_KURTOSIS = 6.0
CHECK = "Check the speed and the geometry, and the parts next to the bearing."
TURNS_TO_NAME = 15
TURNS_TO_CLEAR = 64
# The second look keeps lines this many times the amplitude around them, and asks for more depth.
LINE_HEIGHT = 40.0
LINE_FAULT_DEPTH = 0.3


@dataclass(frozen=True)
class Diagnosis:
    """`fault` is a key of the orders, `none` or `unclear`, and `reason` says why.

    The other fields are empty where the capture could not be analysed.
    """

    fault: str
    reason: str
    suspect: bool = False  # unclear, but with impacts that a sound bearing does not make
    scores: dict[str, float] = field(default_factory=dict)  # depth of modulation, in percent
    frequencies: dict[str, float] = field(default_factory=dict)  # Hz: as found, else as expected
    band: tuple[float, float] | None = None  # Hz: where the strongest family shows best
    resolution: float = 0.0  # Hz between the values of `spectrum`
    spectrum: Floats = field(default_factory=lambda: np.empty(0), repr=False, compare=False)


def diagnose_bearing(
    signal: ArrayLike, sample_rate: float, rpm: float, orders: Mapping[str, float]
) -> Diagnosis:
    """Envelope analysis of one channel, taken at a steady speed.

    `orders` holds fault frequencies per turn of the shaft: `inner_race` and `outer_race`, with
    `rolling_element` (twice the spin) and `cage` optional. An unusable signal is a ValueError.
    """
    values = usable_signal(signal)
    sample_rate, shaft = positive(sample_rate, "sample rate"), positive(rpm, "shaft speed") / 60
    orders = checked_orders(orders)
    turns = len(values) / sample_rate * shaft
    fastest = max(orders.values()) * shaft
    if turns < TURNS_TO_NAME:
        return Diagnosis("unclear", _too_short(turns, shaft))
    if sample_rate < 10 * fastest:
        return Diagnosis(
            "unclear",
            f"The sample rate is too low to show impacts at {fastest:,.0f} Hz. "
            f"Record at {30 * fastest:,.0f} Hz or more.",
        )

    first = _Look(values, sample_rate, shaft, orders, line_height=0)
    second = _Look(values, sample_rate, shaft, orders, LINE_HEIGHT)
    verdict, deepest = first.name_fault(), second.deepest()
    if verdict and verdict.fault != "unclear":
        # Where the first look erased a fault's lines, their remains can pass for another's.
        if not deepest or second.found[deepest].depth < 2 * second.found[verdict.fault].depth:
            return verdict
        reason = f"Impacts fit the {FAULTS[deepest]} and the {FAULTS[verdict.fault]}. {CHECK}"
        verdict = replace(verdict, fault="unclear", reason=reason, suspect=True)
    if deepest and (other := second.name_fault()):
        if other.scores.get(other.fault, 0) > 100 * LINE_FAULT_DEPTH:
            return other
        verdict = verdict or (other if other.fault == "unclear" else None)
    return verdict or first.clear(values, turns)


class _Look:
    """The fault frequencies in the envelope spectra of one way of whitening."""

    def __init__(
        self,
        values: Floats,
        sample_rate: float,
        shaft: float,
        orders: Mapping[str, float],
        line_height: float,
    ) -> None:
        self.shaft, self.orders = shaft, orders
        highest = 1.05 * families.HARMONICS * max(orders.values()) * shaft
        self.spectra = envelope_spectra(
            whiten(values, sample_rate, line_height), highest, 2 * shaft
        )
        self.speeds = families.measured_speeds(values, sample_rate, self.spectra, shaft)
        self.found = {
            fault: families.find_family(self.spectra, order * shaft)
            for fault, order in orders.items()
        }
        self.own = {
            fault: family
            for fault, family in self.found.items()
            if families.fits_speed(family, orders[fault], self.spectra.resolution, self.speeds)
            and not families.belongs_elsewhere(self.spectra, family, shaft)
        }
        self.present = {fault: family for fault, family in self.own.items() if family.is_present}

    def deepest(self) -> str | None:
        """The fault frequency that stands out most, if any does beyond doubt."""
        depths = {fault: each.depth for fault, each in self.found.items() if each.is_present}
        fault = max(depths, key=depths.__getitem__, default=None)
        return fault if fault and depths[fault] > LINE_FAULT_DEPTH else None

    def name_fault(self) -> Diagnosis | None:
        """The verdict on the strongest family, unless all are as faint as a sound bearing's."""
        # The cage carries the elements through the load, so its lines go with other faults too.
        weights = {
            fault: family.depth * (0.5 if fault == "cage" else 1)
            for fault, family in self.present.items()
            if family.depth > SUSPECT_DEPTH
        }
        if not weights:
            return None
        strongest = self.present[max(weights, key=weights.__getitem__)]
        alike = [
            fault
            for fault in weights
            if abs(self.present[fault].frequency / strongest.frequency - 1) < 0.01
        ]
        alike = self._by_sidebands(strongest, alike)
        seen = (
            f"repeat at {strongest.frequency:,.1f} Hz ({strongest.frequency / self.shaft:.2f} "
            f"times the shaft speed), the frequency of the {FAULTS[alike[0]]}"
        )
        resolution, deep = self.spectra.resolution, strongest.depth > FAULT_DEPTH
        if other := families.coincidence(strongest, resolution, self.shaft, self.speeds):
            advice = "Record for longer, or at another speed."
            return self._say("unclear", f"Impacts {seen}, but also that of {other}. {advice}")
        if not deep:
            return self._say("unclear", f"Faint impacts {seen}: too weak to name a fault.")
        if len(alike) > 1:
            return self._say("unclear", f"Impacts {seen} and the {FAULTS[alike[1]]} alike.", True)
        if self._is_outweighed(alike[0]):
            return self._say("unclear", f"Impacts {seen}, among stronger ones. {CHECK}", True)
        count = sum(evidence > 6 for evidence in strongest.evidence)
        reason = f"Impacts {seen}, with {count} of its first {families.HARMONICS} harmonics."
        return self._say(alike[0], reason)

    def clear(self, values: Floats, turns: float) -> Diagnosis:
        """No fault can be named. That means `none` only where nothing else is amiss."""
        lines = families.lines_off_shaft(self.spectra, self.shaft).max(axis=0)
        if lines.max() > UNEXPLAINED_DEPTH**2:
            order = lines.argmax() * self.spectra.resolution / self.shaft
            reason = f"Impacts repeat at {order:.2f} times the shaft speed, which fits no fault."
            return self._say("unclear", f"{reason} {CHECK}", True)
        if any(family.is_present and family.depth > FAULT_DEPTH for family in self.found.values()):
            return self._say("unclear", f"Other impacts cover the fault frequencies. {CHECK}")
        if kurtosis(values) > UNEXPLAINED_KURTOSIS:
            return self._say(
                "unclear",
                "There are impacts, but not at any fault frequency. Check the sensor's mounting "
                "and that the speed was steady, and look for looseness or dirt.",
            )
        if turns < TURNS_TO_CLEAR:
            return self._say("unclear", _too_short(turns, self.shaft))
        return self._say("none", "No fault frequency stands out in the envelope spectrum.")

    def _by_sidebands(self, family: Family, alike: list[str]) -> list[str]:
        """The inner race passes through the load at the shaft's speed, an element at the cage's."""
        if set(alike) != {"inner_race", "rolling_element"} or "cage" not in self.orders:
            return alike
        by_shaft, by_cage = (
            families.amplitudes(self.spectra, family, [-spacing, spacing]).sum()
            for spacing in (self.shaft, self.orders["cage"] * self.shaft)
        )
        own = families.amplitudes(self.spectra, family, [0])[0]
        if abs(by_shaft - by_cage) < max(0.3 * own, min(by_shaft, by_cage)):
            return alike
        return ["inner_race" if by_shaft > by_cage else "rolling_element"]

    def _is_outweighed(self, fault: str) -> bool:
        """Where the speed or geometry is wrong, a lesser line of one fault can fall on another."""
        family = self.present[fault]
        if fault == "cage" and any(
            self.found[race].is_present and self.found[race].depth > 0.7 * family.depth
            for race in RACES
        ):
            return True
        strongest = families.lines_off_shaft(self.spectra, self.shaft)[family.band].max()
        return bool(strongest > family.depth**2)

    def _say(self, fault: str, reason: str, suspect: bool = False) -> Diagnosis:
        shown = self.found.get(fault) or max(self.found.values(), key=lambda family: family.depth)
        return Diagnosis(
            fault,
            reason,
            suspect,
            scores=dict.fromkeys(self.orders, 0.0)
            | {name: 100 * family.depth for name, family in self.own.items()},
            frequencies={name: order * self.shaft for name, order in self.orders.items()}
            | {name: family.frequency for name, family in self.present.items()},
            band=self.spectra.bands[shown.band],
            resolution=self.spectra.resolution,
            spectrum=100 * np.sqrt(self.spectra.power[shown.band]),
        )


def _too_short(turns: float, shaft: float) -> str:
    return (
        f"The capture is too short to judge: it covers {turns:.1f} turns of the shaft. "
        f"Record for {np.ceil(1.5 * TURNS_TO_CLEAR / shaft):.0f} s or more."
    )

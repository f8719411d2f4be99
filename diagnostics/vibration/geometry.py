"""A bearing's faults, and how often each strikes in one turn of the shaft."""

import math
from collections.abc import Mapping

FAULTS = {
    "inner_race": "inner race",
    "outer_race": "outer race",
    "rolling_element": "rolling element",
    "cage": "cage",
}
RACES = ("inner_race", "outer_race")


def fault_orders(
    elements: int, element_diameter: float, pitch_diameter: float, contact_angle: float = 0.0
) -> dict[str, float]:
    """Orders for a turning inner race. The diameters share a unit; the angle is in degrees.

    A damaged element strikes both races in each spin, so its order is twice the spin's.
    """
    if not 3 <= elements <= 500:
        raise ValueError("A bearing has from 3 to 500 rolling elements in a row.")
    if not 0 < element_diameter < pitch_diameter < math.inf:
        raise ValueError("The element diameter must be above 0 and below the pitch diameter.")
    if not 0 <= contact_angle <= 90:
        raise ValueError("The contact angle must be from 0 to 90 degrees.")
    if element_diameter > 1.02 * pitch_diameter * math.sin(math.pi / elements):
        raise ValueError(
            f"{elements} elements of that diameter do not fit on the pitch circle. "
            "Give both diameters in one unit, and count one row."
        )
    ratio = element_diameter / pitch_diameter * math.cos(math.radians(contact_angle))
    return {
        "inner_race": elements / 2 * (1 + ratio),
        "outer_race": elements / 2 * (1 - ratio),
        "rolling_element": pitch_diameter / element_diameter * (1 - ratio**2),
        "cage": (1 - ratio) / 2,
    }


def checked_orders(orders: Mapping[str, float | None]) -> dict[str, float]:
    """The orders that are known. Both races must be."""
    if unknown := sorted(set(orders.keys()) - set(FAULTS)):
        raise ValueError(f"There is no fault '{unknown[0]}'. Use {', '.join(FAULTS)}.")
    known = {
        fault: float(order)
        for fault in FAULTS
        if (order := orders.get(fault)) is not None and not math.isnan(order)
    }
    for fault, label in FAULTS.items():
        lowest, highest = (0.1, 1) if fault == "cage" else (1, 500)
        if fault in RACES and fault not in known:
            raise ValueError(f"The order of the {label} is missing.")
        if fault in known and not lowest <= known[fault] <= highest:
            raise ValueError(
                f"The order of the {label} must be from {lowest} to {highest} times the shaft "
                f"speed, not {known[fault]:g}."
            )
    return known

"""What a simulated pilot does: the legs of a flight, second by second."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Lesson = Literal["cross_country", "manoeuvres", "circuits", "ground_run"]
LESSONS: tuple[Lesson, ...] = ("cross_country", "manoeuvres", "circuits")


class Leg(NamedTuple):
    seconds: float
    power: float  # share of rated power
    speed: float = 0.0  # share of cruising speed
    climb: float = 0.0  # feet a minute
    lean: float = 0.0  # 0 is full rich, 1 is peak EGT
    one_magneto: float = 0.0
    airborne: float = 0.0


def fly(lesson: Lesson, minutes: float, rng: np.random.Generator) -> dict[str, NDArray[np.float64]]:
    """Each field of `Leg` for every second of a recording of about `minutes`."""
    # A brief recording shortens what a pilot can hurry: taxiing, and the height climbed.
    pace = min(1.0, minutes / 45)
    start = [Leg(20, 0), Leg(30 + 240 * pace, 0.1, 0.06), *_run_up()]
    stop = [Leg(20 + 130 * pace, 0.08, 0.07), Leg(10, 0.06), Leg(20, 0)]
    spare = minutes * 60 - sum(leg.seconds for leg in start + stop)
    if lesson == "ground_run":
        middle = [Leg(max(spare, 30), 0.12)]
    elif lesson == "circuits":
        middle = [leg for _ in range(max(1, round(spare / 400))) for leg in _circuit(rng)]
    else:
        middle = _trip(lesson, spare, pace, rng)
    legs = np.array(start + middle + stop)
    by_second = np.repeat(legs, legs[:, 0].round().astype(int), axis=0)
    return dict(zip(Leg._fields, by_second.T, strict=True))


def _run_up() -> list[Leg]:
    magneto_check = [Leg(8, 0.3), Leg(5, 0.28, one_magneto=1)]
    return [*magneto_check, *magneto_check, Leg(6, 0.3), Leg(15, 0.08)]


def _take_off(height: float) -> list[Leg]:
    return [
        Leg(18, 1, 0.5),
        Leg(height / 700 * 60, 0.97, 0.7, 700, airborne=1),
    ]


def _landing() -> list[Leg]:
    return [
        Leg(70, 0.25, 0.62, -600, airborne=1),
        Leg(12, 0.06, 0.52, -150, airborne=1),
        Leg(15, 0.06, 0.15),
    ]


def _circuit(rng: np.random.Generator) -> list[Leg]:
    downwind = Leg(rng.uniform(170, 230), rng.uniform(0.45, 0.55), 0.8, airborne=1)
    return [*_take_off(730), downwind, *_landing()]


def _trip(lesson: Lesson, seconds: float, pace: float, rng: np.random.Generator) -> list[Leg]:
    height = 730 + rng.uniform(2000, 5000) * pace**2
    out = _take_off(height)
    back = [Leg((height - 730) / 600 * 60, 0.42, 0.98, -600, 0.2, airborne=1), *_landing()]
    aloft = max(120, seconds - sum(leg.seconds for leg in out + back))
    cruise = Leg(aloft, rng.uniform(0.6, 0.76), 1, lean=rng.uniform(0.35, 0.8), airborne=1)
    if lesson == "cross_country":
        return [*out, cruise, *back]
    exercises = [
        Leg(100, 0.5, 0.55, airborne=1),  # slow flight
        Leg(30, 0.07, 0.58, -700, airborne=1),  # a stall
        Leg(30, 0.97, 0.66, 700, airborne=1),
    ]
    rounds = max(1, round(aloft / 400))
    between = cruise._replace(seconds=max(60, aloft / rounds - 160))
    return [*out, *[between, *exercises] * rounds, *back]

"""Simulated flights of piston singles, as samples or as a Garmin G1000 log."""

import io
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from diagnostics.samples import Samples
from diagnostics.simulation.faults import Fault, plant
from diagnostics.simulation.flight_plans import Lesson, fly

Series = NDArray[np.float64]


@dataclass(frozen=True)
class Airframe:
    name: str  # as its recorder gives it
    cylinders: int
    rated_rpm: float
    rich_fuel_flow: float  # at full power
    cruise_knots: float
    oil_pressure: float
    cruise_cht: float
    manifold_pressure: float = 0.0  # at full power; 0 with a fixed-pitch propeller
    turbochargers: int = 0


AIRFRAMES = {
    "cessna-172s": Airframe("Cessna 172S", 4, 2650, 16.5, 108, 70, 355),
    "cirrus-sr22": Airframe("Cirrus SR22", 6, 2680, 28, 150, 48, 325, 28.8),
    "cirrus-sr22t": Airframe("Cirrus SR22 Turbo", 6, 2485, 38, 152, 50, 330, 35.8, 2),
}

# column: (the recorder's name, its unit, ours, decimals, noise)
_COLUMNS = {
    "altitude": ("AltMSL", "ft msl", "foot", 1, 2.0),
    "outside_air_temperature": ("OAT", "deg C", "degC", 1, 0.1),
    "airspeed": ("IAS", "kt", "knot", 1, 0.0),
    "ground_speed": ("GndSpd", "kt", "knot", 1, 0.0),
    "vertical_speed": ("VSpd", "fpm", "foot/minute", 0, 15.0),
    "normal_acceleration": ("NormAc", "G", "standard_gravity", 2, 0.01),
    "bus1.voltage": ("volt1", "volts", "volt", 1, 0.04),
    "bus1.current": ("amp1", "amps", "ampere", 1, 0.15),
    "engine1.fuel_flow": ("E1 FFlow", "gph", "gallon/hour", 2, 0.0),
    "engine1.oil_temperature": ("E1 OilT", "deg F", "degF", 2, 0.1),
    "engine1.oil_pressure": ("E1 OilP", "psi", "psi", 2, 0.0),
    "engine1.manifold_pressure": ("E1 MAP", "Hg", "inHg", 2, 0.04),
    "engine1.rpm": ("E1 RPM", "rpm", "rpm", 1, 0.0),
    "engine1.cht": ("E1 CHT", "deg F", "degF", 2, 0.2),
    "engine1.egt": ("E1 EGT", "deg F", "degF", 2, 2.0),
    "engine1.tit": ("E1 TIT", "deg F", "degF", 2, 1.5),
}


def simulate_log(
    airframe: str,
    start: datetime,
    seed: int,
    faults: Sequence[Fault] = (),
    *,
    aircraft: str = "1",
    minutes: float = 60,
    lesson: Lesson = "cross_country",
) -> bytes:
    """A G1000 log of `simulate_flight`, whose recorder's id follows from `aircraft`."""
    samples = simulate_flight(
        airframe, start, seed, faults, aircraft=aircraft, minutes=minutes, lesson=lesson
    )
    return _as_log(samples, AIRFRAMES[airframe].name, recorder_id(aircraft), start)


def recorder_id(aircraft: str) -> str:
    return f"5{zlib.crc32(aircraft.encode()):08X}"


def simulate_flight(
    airframe: str,
    start: datetime,
    seed: int,
    faults: Sequence[Fault] = (),
    *,
    aircraft: str = "1",
    minutes: float = 60,
    lesson: Lesson = "cross_country",
) -> Samples:
    """One flight from start-up to shutdown, of no less than about ten minutes.

    `airframe` is a key of `AIRFRAMES`. `aircraft` is any name: it gives the engine a character
    that lasts from flight to flight. `seed` decides the pilot and the day, and `start` the season.
    """
    model = AIRFRAMES[airframe]
    identity = zlib.crc32(aircraft.encode())
    day = np.random.default_rng([seed, identity])
    plan = fly(lesson, minutes, day)
    season = -np.cos(2 * np.pi * (start.timetuple().tm_yday - 15) / 365)
    columns = _airframe(model, plan, 13 + 13 * season + day.normal(0, 4), day)
    columns |= _engine(model, plan, columns, np.random.default_rng(identity), day)
    time = np.arange(len(plan["power"]), dtype=np.float64)
    samples = Samples(
        time,
        {
            name: (values + _format(name)[4] * day.standard_normal(len(time))).astype(np.float32)
            for name, values in columns.items()
        },
        {name: _format(name)[2] for name in columns},
    )
    return reduce(plant, faults, samples)


def _format(column: str) -> tuple[str, str, str, int, float]:
    return _COLUMNS[column.rstrip("123456")]


def _lag(values: Series, seconds: float) -> Series:
    """What a probe with this time constant reads."""
    kernel = np.exp(-np.arange(min(int(6 * seconds), len(values))) / seconds)
    kernel *= (1 - np.exp(-1 / seconds)) / (1 - np.exp(-6))
    return values[0] + np.convolve(values - values[0], kernel)[: len(values)]


def _wander(rng: np.random.Generator, length: int, seconds: float) -> Series:
    """Smooth noise of about unit size."""
    knots = np.cumsum(rng.uniform(0.3, 1.7, int(length / seconds) + 2)) * seconds
    return np.interp(np.arange(length), knots, rng.standard_normal(len(knots)))


def _airframe(
    model: Airframe, plan: dict[str, Series], ground_celsius: float, day: np.random.Generator
) -> dict[str, Series]:
    length = len(plan["power"])
    airborne, running = plan["airborne"], plan["power"] > 0
    speed = _lag(plan["speed"], 7) * model.cruise_knots + airborne * _wander(day, length, 12)
    climb = _lag(plan["climb"], 3) + 40 * airborne * _wander(day, length, 8)
    height = np.maximum(np.cumsum(_lag(plan["climb"], 3)) / 60, 0)
    touchdown = np.diff(airborne, prepend=0) < 0
    bumps = 0.05 * airborne * _wander(day, length, 2) + touchdown * day.uniform(0.1, 0.35)
    charging = _lag(running.astype(float), 1.5)
    return {
        "altitude": 600 + height,
        "outside_air_temperature": ground_celsius - height * 0.002,
        "airspeed": np.where(speed > 20, speed, 0),
        "ground_speed": np.maximum(speed * (1 + height * 1.5e-5 + day.normal(0, 0.04)), 0),
        "vertical_speed": climb,
        "normal_acceleration": 1 + bumps,
        "bus1.voltage": 24.6 + charging * (3.4 + day.normal(0, 0.05)),
        "bus1.current": charging * (4.5 + 14 * np.exp(-np.arange(length) / 120)) - 4,
    }


def _engine(
    model: Airframe,
    plan: dict[str, Series],
    air: dict[str, Series],
    character: np.random.Generator,
    day: np.random.Generator,
) -> dict[str, Series]:
    length = len(plan["power"])
    running = _lag((plan["power"] > 0).astype(float), 1)
    power = _lag(plan["power"], 2) * (1 + 0.004 * _wander(day, length, 40))
    lean = _lag(plan["lean"], 8)
    speed = air["airspeed"] / model.cruise_knots
    outside = air["outside_air_temperature"] * 1.8 + 32
    if model.manifold_pressure:
        turning = np.interp(power, [0, 0.06, 0.3, 0.45, 0.8, 0.95], [0, 0.27, 0.65, 0.92, 0.93, 1])
    else:
        turning = np.interp(power, [0, 0.06, 0.3, 1], [0, 0.26, 0.66, 0.9]) + 0.115 * speed
    turning = np.minimum(np.maximum(turning, 0.75 * speed * running), 1)

    # Heat to the heads rises with power and leaning, and falls with the cooling air.
    heat = running * (0.72 + 0.4 * power + 0.04 * lean - 0.04 * speed)
    head = _lag(heat, 70) * (model.cruise_cht - 59 + character.normal(0, 8) + day.normal(0, 3))
    cold = outside[0] + running.cumsum().clip(0, 200) / 200 * (0.5 * outside + 29 - outside[0])
    exhaust = running * (930 + 480 * np.minimum(power / 0.55, 1) ** 0.7 - 130 * power)
    exhaust = _lag(exhaust + 190 * lean + 60 * plan["one_magneto"], 6)
    warmed = _lag(running * (0.85 + 0.22 * power), 170)
    hot_oil = 168 + 0.2 * outside + character.normal(0, 4) + day.normal(0, 2)
    oil = outside[0] + warmed * (hot_oil - outside[0])
    pressure = model.oil_pressure * (1 + character.normal(0, 0.03) + day.normal(0, 0.007))
    pumped = np.interp(turning, [0, 0.25, 0.6, 1], [0, 0.76, 0.93, 1.02])
    thickness = 1 + 0.0016 * np.minimum(180 - oil, 90)
    ripple = 1 + 0.002 * day.standard_normal((3, length))
    columns = {
        "fuel_flow": model.rich_fuel_flow * power * (1 - 0.27 * lean) * ripple[0],
        "oil_temperature": oil,
        "oil_pressure": pressure * pumped * thickness * ripple[1],
        "rpm": model.rated_rpm * turning * (1 + (ripple[2] - 1) / 2),
    }
    if model.manifold_pressure:
        drawn = 9 + (model.manifold_pressure - 9) * power
        columns["manifold_pressure"] = 29.3 + running * (drawn - 29.3)
    # Each cylinder has its own share of cooling air and of fuel, which shows most when lean.
    numbers = range(1, model.cylinders + 1)
    slow_lean = _lag(lean, 70)
    for number in numbers:
        share = character.normal(0, 0.03) + character.normal(0, 0.025) * slow_lean
        share += day.normal(0, 0.007) + 0.003 * _wander(day, length, 200)
        columns[f"cht{number}"] = cold + head * (1 + share)
    for number in numbers:
        share = character.normal(0, 0.016) + character.normal(0, 0.012) * lean
        share += character.normal(0, 0.03) * _lag(np.maximum(1 - power / 0.4, 0), 6)
        share += day.normal(0, 0.004) + 0.0015 * _wander(day, length, 100)
        columns[f"egt{number}"] = outside[0] + (exhaust - running * outside[0]) * (1 + share)
    for number in range(1, model.turbochargers + 1):
        columns[f"tit{number}"] = outside[0] + exhaust * (1.02 + character.normal(0, 0.008))
    return {f"engine1.{name}": values for name, values in columns.items()}


def _as_log(samples: Samples, airframe: str, recorder: str, start: datetime) -> bytes:
    if start.tzinfo:
        start = start.astimezone(UTC).replace(tzinfo=None)
    moments = pa.array(np.datetime64(start, "s") + samples.time.astype("timedelta64[s]"))
    table = {
        "Lcl Date": moments.cast(pa.date32()),
        "Lcl Time": moments.cast(pa.time32("s")),
        "UTCOfst": pa.repeat("+00:00", len(moments)),
    }
    units = ["#yyy-mm-dd", "hh:mm:ss", "hh:mm"]
    for column, values in samples.columns.items():
        name, unit, _, decimals, _ = _format(column)
        number = column[len(column.rstrip("123456")) :]
        at_rest = 1 if column == "normal_acceleration" else 0  # a G1000 writes 0 for 1 g
        table[name + number] = pa.array((values - at_rest).round(decimals))
        units.append(unit)
    header = (
        f'#airframe_info, log_version="1.00", airframe_name="{airframe}", '
        f'system_id="{recorder}", mode=SIMULATED,\n{", ".join(units)}\n{", ".join(table)}\n'
    )
    rows = io.BytesIO()
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    pyarrow.csv.write_csv(pa.table(table), rows, options)
    return header.encode() + rows.getvalue()

"""The options of `assess` that say what a vibration file does not."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from typing import Any

from diagnostics.vibration.geometry import FAULTS
from healthapp.recordings.captures.bearings import GEOMETRY


def add_to(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("vibration captures")
    group.add_argument("--sample-rate", type=float, metavar="HZ")
    group.add_argument("--rpm", type=float, help="the shaft's speed")
    group.add_argument("--channel", help="the one at the bearing, by name or number")
    either = group.add_mutually_exclusive_group()
    for option, names, fewest, metavar, text in (
        (
            "--geometry",
            GEOMETRY,
            3,
            "N,D,PITCH[,ANGLE]",
            "elements, their diameter, pitch diameter",
        ),
        ("--orders", tuple(FAULTS), 2, "INNER,OUTER[,ELEMENT,CAGE]", "as multiples of shaft speed"),
    ):
        either.add_argument(
            option, dest="bearing", type=_numbers(names, fewest), metavar=metavar, help=text
        )


def answers(options: dict[str, Any]) -> dict[str, Any]:
    given = {key: options[key] for key in ("sample_rate", "rpm", "channel")}
    return {key: value for key, value in given.items() if value is not None}


def _numbers(names: tuple[str, ...], fewest: int) -> Callable[[str], dict[str, float]]:
    def numbers(text: str) -> dict[str, float]:
        parts = text.split(",")
        if not fewest <= len(parts) <= len(names):
            raise ArgumentTypeError(f"give {fewest} to {len(names)} numbers with commas between")
        return dict(zip(names, map(float, parts), strict=False))

    return numbers

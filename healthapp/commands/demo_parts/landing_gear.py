"""Simulated landings, and the rules learned from those after which a gear needed work."""

import io

import numpy as np

from healthapp.accounts.models import User
from healthapp.commands.demo_parts.steps import learn, put_away
from healthapp.fleet.template_setup import set_up_types
from healthapp.fleet.templates import find_template
from healthapp.jobs.running import run_pending
from healthapp.learning import definitions
from healthapp.recordings.uploads import start_upload

_HEADER = "serial number,cycle,route_temperature,landing_condition,load,sink_rate (ft/min),label"


def build(manager: User) -> None:
    ((_, gear_type),) = set_up_types(manager, find_template("landing-gear"))
    _upload(manager, "landing trials.csv", _trials())
    model = definitions.define(
        manager,
        gear_type,
        "Does the gear need maintenance?",
        "rules",
        parameters=["route_temperature", "landing_condition", "load", "sink_rate"],
        grades=["no", "yes"],
        attention=["yes"],
    )
    learn(manager, model)
    put_away(manager, gear_type.components.filter(serial_number__startswith="LG-TRIAL"))
    landings = [
        "LG-201,1,normal,smooth,average,140,",
        "LG-201,2,low,smooth,light,110,",
        "LG-202,1,normal,smooth,light,150,",
        "LG-202,2,high,smooth,heavy,190,",
    ]
    _upload(manager, "landings.csv", landings)


def _trials() -> list[str]:
    """Four gears. Hot and heavy, or a fast sink, calls for work; 2% of the records are wrong."""
    rng, rows = np.random.default_rng(3), []
    for gear in range(1, 5):
        for cycle in range(1, 61):
            temperature = rng.choice(["low", "normal", "high"])
            load = rng.choice(["light", "average", "heavy"])
            sink = round(rng.gamma(6, 32))
            damaged = (temperature == "high" and load == "heavy") or sink > 300
            answer = "yes" if damaged != (rng.random() < 0.02) else "no"
            landing = "rough" if sink > 340 else "smooth"
            rows.append(f"LG-TRIAL-{gear},{cycle},{temperature},{landing},{load},{sink},{answer}")
    return rows


def _upload(manager: User, name: str, rows: list[str]) -> None:
    content = io.BytesIO("\n".join([_HEADER, *rows]).encode())
    start_upload(manager, [(name, content)], template="landing-gear", simulated=True)
    run_pending()

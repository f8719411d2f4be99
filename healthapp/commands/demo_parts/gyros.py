"""Simulated laser gyros, graded by an expert's rules and by a classifier, which are fused."""

import io
from datetime import timedelta
from typing import Any

from django.utils import timezone

from diagnostics.simulation.gyro import COLUMNS, GRADES, simulate_gyro
from healthapp.accounts.models import User
from healthapp.commands.demo_parts.steps import put_away
from healthapp.fleet.bounds import set_bound
from healthapp.fleet.component_types import add_type, allocate
from healthapp.fleet.components import add_component
from healthapp.fleet.models import ComponentType
from healthapp.fleet.parameters import add_parameter
from healthapp.jobs.running import run_pending
from healthapp.learning import approvals, definitions, versions
from healthapp.recordings.uploads import start_upload
from healthapp.spreadsheets import csv_chunks

CALIBRATIONS = 40
ON_THE_BENCH = [0.55, 0.6, 0.65, 0.7, 0.6, 0.7, 0.65, 0.55]  # how far each wore
IN_SERVICE = [0.02, 0.03, 0.04, 0.52]
PARAMETERS: list[tuple[str, str, dict[str, Any]]] = [
    ("Zero-order drift", "degree/hour", {"upper": {"notify": 0.07, "alarm": 0.085, "auto": 0.1}}),
    (
        "First-order drift",
        "degree/hour",
        {"upper": {"notify": 0.035, "alarm": 0.042, "auto": 0.05}},
    ),
    ("Light intensity", "volt", {"lower": {"notify": 3.6, "alarm": 3.35, "auto": 3.1}}),
]


def build(manager: User) -> None:
    gyro = add_type(manager, "Laser gyro", code="3420")
    for name, (label, unit, edges) in zip(COLUMNS, PARAMETERS, strict=True):
        allocation = allocate(manager, gyro, add_parameter(manager, name, label, unit))
        set_bound(manager, allocation, label, source="Invented for the demo", **edges)
    for number, wear in enumerate(ON_THE_BENCH, 1):
        _add_gyro(manager, gyro, number, wear, batch="bench")
    run_pending()

    expert, classifier = (
        definitions.define(
            manager,
            gyro,
            "How healthy is the gyro?",
            kind,
            parameters=list(COLUMNS),
            grades=list(GRADES),
            attention=list(GRADES[1:]),
            batch="bench",
        )
        for kind in ("belief_rules", "er_rule")
    )
    versions.edit(manager, expert, {})
    trained = [
        versions.train(manager, expert, {"min_activation_rate": 0.002}),
        versions.train(manager, classifier),
    ]
    run_pending()
    put_away(manager, gyro.components.all())
    for version in trained:
        approvals.approve(manager, version)
    for number, wear in enumerate(IN_SERVICE, 101):
        _add_gyro(manager, gyro, number, wear)


def _add_gyro(
    manager: User, gyro: ComponentType, number: int, wear: float, batch: str = ""
) -> None:
    """Those on the bench were graded, and are retired: they are there to learn from."""
    component = add_component(
        manager,
        gyro,
        f"Laser gyro {number}",
        serial_number=f"LG-{number:03}",
        batch=batch,
        simulated=True,
    )
    checks, today = simulate_gyro(CALIBRATIONS, wear, seed=number), timezone.now().date()
    rows = [
        [today - timedelta(weeks=CALIBRATIONS - week), *readings, grade if batch else ""]
        for week, (readings, grade) in enumerate(
            zip(checks.readings.round(5).tolist(), checks.grades, strict=True)
        )
    ]
    header = [
        "date",
        *(f"{name} [{unit}]" for name, (_, unit, _) in zip(COLUMNS, PARAMETERS, strict=True)),
        "label",
    ]
    content = io.BytesIO(b"".join(csv_chunks((header, rows))))
    start_upload(manager, [(f"gyro-{number}.csv", content)], component=component, simulated=True)

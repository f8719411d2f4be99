"""Simulated turbofans: some run to failure to learn from, and a fleet in service to rank."""

import io

from diagnostics.simulation.turbofans import cmapss_text, simulate_turbofans
from healthapp.accounts.models import User
from healthapp.commands.demo_parts.steps import learn
from healthapp.fleet.models import Component
from healthapp.jobs.running import run_pending
from healthapp.learning import definitions, failures
from healthapp.recordings.uploads import start_upload

TEST_CELL, IN_SERVICE = "Test cell", "Line engines"
_SENSORS = ["t24", "t30", "t50", "p30", "nc", "ps30", "phi", "bpr", "w31"]
_CYCLES_LEFT = (14, 75, 95, 110, 118, 121)


def build(manager: User) -> None:
    _upload(manager, TEST_CELL, cmapss_text(simulate_turbofans(10, seed=1)))
    engine_type = Component.objects.filter(batch=TEST_CELL)[0].component_type
    failures.mark_run_to_failure(manager, engine_type, TEST_CELL)
    rows = {"parameters": _SENSORS, "label_source": "failures", "batch": TEST_CELL}
    learn(
        manager, definitions.define(manager, engine_type, "How much life is left?", "life", **rows)
    )
    fleet = zip(simulate_turbofans(len(_CYCLES_LEFT), seed=2), _CYCLES_LEFT, strict=True)
    _upload(manager, IN_SERVICE, cmapss_text([history[:-left] for history, left in fleet]))


def _upload(manager: User, batch: str, content: bytes) -> None:
    start_upload(manager, [(f"{batch}.txt", io.BytesIO(content))], batch=batch, simulated=True)
    run_pending()

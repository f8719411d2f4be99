"""Simulated failure reports, weights learned from them, a logbook, and a case from an alert."""

import numpy as np

from healthapp.accounts.models import User
from healthapp.cases import catalogue, logbooks, spreadsheet
from healthapp.cases.models import FailureMode, Feature
from healthapp.commands.demo_parts.steps import learn
from healthapp.health import alert_cases
from healthapp.health.models import Alert, Kind
from healthapp.learning import definitions
from healthapp.spreadsheets import csv_chunks

CASES_OF_A_MODE = 12

# mode: the parts that it strikes, its usual features, its cause and its remedy
FAILURES = {
    "Low-cycle fatigue": (
        "Main gear axle; Wheel half; Torque link",
        "Multiple origins; Origin at a notch; Ratchet marks; Large final fracture; Flat fracture; "
        "Coarse striations; Tyre tracks; Transgranular path; Secondary cracks",
        "Repeated hard landings.",
        "Replaced the part, and added a penetrant check after each hard landing.",
    ),
    "High-cycle fatigue": (
        "Alternator bracket; Engine mount bolt; Injector line",
        "Single origin; Origin at a notch; Tool marks; Beach marks; Smooth, rubbed zone; "
        "Small final fracture; Flat fracture; Fine striations; Transgranular path",
        "Vibration, with a support loose.",
        "Replaced the part, restored its support, and balanced the propeller.",
    ),
    "Stress-corrosion intergranular fracture": (
        "Strut fitting; Hinge lug; Hydraulic union nut",
        "Corrosion pits; Corrosion deposits; Damaged coating; Origin at a pit; Branched cracks; "
        "Discoloured fracture face; Intergranular facets; Mud-crack deposits; Secondary cracks",
        "Assembly stress, and moisture under damaged paint.",
        "Replaced the part, shimmed the joint, and sealed it.",
    ),
    "Brittle cleavage fracture": (
        "Tow bar lug; Starter gear tooth; Tie-down ring",
        "Single origin; Chevron marks; Radial marks; Flat fracture; Bright, crystalline face; "
        "Cleavage facets; River patterns; Tongues; Transgranular path",
        "A shock load in the cold, on steel that was too hard.",
        "Replaced the batch, after a hardness test.",
    ),
    "Thermal fatigue": (
        "Exhaust riser; Muffler baffle; Turbocharger housing",
        "Heat tint; Oxide scale; Multiple origins; Crack network; Discoloured fracture face; "
        "Oxide-filled cracks; Transgranular path",
        "Quick heating and cooling, with a seized slip joint.",
        "Replaced the section, and freed the slip joint.",
    ),
    "Ductile overload": (
        "Nose gear fork; Control rod end; Cowling screw",
        "Bending or twisting; Necking; Impact marks; Shear lips; Slant fracture; "
        "Dull, fibrous face; Equiaxed dimples; Elongated dimples",
        "One load beyond its strength.",
        "Replaced the part, and inspected the structure around it.",
    ),
}
LOGBOOK = """Ref,Problem,Action
S-1,#2 cyl not firing on run up,Cleaned blocked inj nozzle. Ops ck good
S-2,"Cyl 4 not firing, eng rough in cruise","Found exh vlv stuck. Reamed guide, R&R push rod"
S-3,EGT high on #2 cyl,R&R fouled lwr spark plug
S-4,CHT high in climb on cyl 3,Repositioned folded baffle seal
S-5,Oil press low at cruise pwr,Cleaned debris from relief valve seat
S-6,Low oil presure when hot,Replaced weak relief valve spring
S-7,EGT probe reading jumps about,Repaired chafed probe lead
S-8,Slow EGT oscillation on #5,"Borescope showed burnt exh valve, R&R cyl"
S-9,Intake gskt lkg at #3,Replaced gasket and torqued nuts
S-10,Alternator brkt crkd,"Replaced bracket, balanced prop"
"""


def build(manager: User) -> None:
    spreadsheet.import_cases(manager, "simulated cases.csv", _reports(), confirm=True)
    learn(manager, definitions.define(manager, None, "How did this part fail?", "cases"))
    logbooks.import_logbook(manager, "hangar log.csv", LOGBOOK.encode(), simulated=True)
    _keep_an_alert(manager)


def _reports() -> bytes:
    """A usual feature is seen 4 times in 5, any other once in 20, and 3 in 10 are unknown."""
    rng, rows = np.random.default_rng(2), []
    names = [each.name for each in catalogue.entries(Feature).values() if each.model_written]
    for number in range(CASES_OF_A_MODE):
        for mode, (parts, usual, cause, remedy) in FAILURES.items():
            seen = rng.random(len(names)) < np.where(np.isin(names, usual.split("; ")), 0.8, 0.05)
            ticks = np.where(rng.random(len(names)) < 0.3, "", np.where(seen, "yes", "no"))
            part, hours = parts.split("; ")[number % 3], rng.integers(3, 60) * 50
            description = f"{part} found broken after {hours:,} hours."
            rows.append([mode, description, cause, remedy, "yes", *ticks.tolist()])
    header = ["Failure mode", "Description", "Cause", "Remedy", "Simulated", *names]
    return b"".join(csv_chunks((header, rows)))


def _keep_an_alert(manager: User) -> None:
    """It is left for the visitor to confirm."""
    alerts = Alert.objects.filter(kind=Kind.LIMIT, condition__contains="not firing")
    for alert in alerts[:1]:
        alert_cases.enter_case_from(
            manager,
            alert,
            mode=catalogue.add_entry(manager, FailureMode, name="Blocked injector"),
            cause="A flake of sealant in the nozzle.",
            remedy="Cleaned the nozzle, and flushed the line.",
        )

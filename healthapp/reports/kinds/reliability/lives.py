"""How long each type of part lasts."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from diagnostics.reliability.rates import Estimate
from diagnostics.reliability.usage import Life
from diagnostics.reliability.weibull import FEWEST_FAILURES, Weibull, fit_weibull, observed_failures
from healthapp.fleet.models import ComponentType
from healthapp.palette import SERIES_COLOURS
from healthapp.reports import cells
from healthapp.reports.document import Block, Cell, Chart, Charts, Column, Table, Text
from healthapp.reports.kinds.estimates import estimate
from healthapp.reports.kinds.reliability.records import Part
from healthapp.reports.output import drawing

MOST_CHARTS = 8
METHOD = (
    "From every confirmed failure in the fleet up to the period's end. Parts still in service, or "
    "removed without a failure, count for the hours that they survived. B10 is the age by which "
    "one in ten has failed. A part's age starts with its records, unless its hours since new "
    "were entered."
)


def blocks(parts: Mapping[ComponentType, Sequence[Part]]) -> list[Block]:
    columns = [
        Column("Type", 2),
        *(Column(title, 1, numeric=True) for title in ("Failed", "Not failed", "Shape β")),
        *(Column(title, 1, numeric=True) for title in ("Scale η, h", "B10, h")),
        Column("Pattern", 2),
    ]
    rows = []
    charts: list[Chart] = []
    for kind, group in parts.items():
        lives = [life for part in group for life in part.lives]
        if failed := sum(life.failed for life in lives):
            fit = fit_weibull(lives)
            counts = [cells.number(failed), cells.number(len(lives) - failed)]
            rows.append([Cell(kind.name), *counts, *_fitted(fit, failed)])
            if fit and len(charts) < MOST_CHARTS:
                charts.append(_chart(kind, lives, fit))
    if not rows:
        return [Text("No part with recorded hours has a confirmed failure, so there is no fit.")]
    table = Table("Weibull", columns, rows)
    return [Text(METHOD), table, *([Charts(charts, across=2)] if charts else [])]


def _fitted(fit: Weibull | None, failed: int) -> list[Cell]:
    if fit is None:
        few = f"A fit needs {FEWEST_FAILURES} failures"
        return [*[cells.NOTHING] * 3, Cell(few if failed < FEWEST_FAILURES else "No shape fits")]
    pattern = "No clear link with age"
    if fit.shape_low > 1:
        pattern = "Wear-out: risk rises with age"
    elif fit.shape_high < 1:
        pattern = "Early failures: risk falls with age"
    return [
        estimate(Estimate(fit.shape, fit.shape_low, fit.shape_high)),
        cells.number(fit.scale),
        cells.number(fit.life(0.1)),
        Cell(pattern),
    ]


def _chart(kind: ComponentType, lives: Sequence[Life], fit: Weibull) -> Chart:
    ages, failed = observed_failures(lives)
    hours = np.linspace(0, 1.1 * max(life.hours for life in lives), 100)

    def draw(axes: Axes) -> None:
        axes.plot(hours, 100 * fit.failed_by(hours), color=SERIES_COLOURS[0], lw=1.2)
        axes.plot(ages, 100 * failed, "o", color=SERIES_COLOURS[4], ms=3, mew=0)
        axes.set(xlabel="Hours", xlim=(0, hours[-1]), ylim=(0, None))

    legend = [("Fit", SERIES_COLOURS[0]), ("Observed", SERIES_COLOURS[4])]
    return Chart(f"{kind}, % failed", drawing.svg_of(draw, drawing.HALF), legend)

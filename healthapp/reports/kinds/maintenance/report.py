"""What to do, by aircraft, in order of urgency."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from healthapp import wording
from healthapp.fleet.models import Aircraft, Component, Status, Zone
from healthapp.health.models import Alert
from healthapp.maintenance.due.store import due_list
from healthapp.maintenance.models import Action, DueItem
from healthapp.reports import cells
from healthapp.reports.document import Block, Cell, Column, Figures, Section, Table, Text, Verdict
from healthapp.reports.kinds import standing
from healthapp.reports.scope import Scope

DONE_DAYS = 30
# The most urgent first, each with the level of its badge.
URGENCIES = {
    "Due now": "auto",
    "Overdue": "auto",
    "Due soon": "alarm",
    "Date unknown": "unknown",
    "Watch": "notify",
    "Later": "",
}
NOW, OVERDUE, SOON, UNKNOWN, WATCH, LATER = URGENCIES
_OF_STATE: dict[str, str] = {
    DueItem.State.NOW: NOW,
    DueItem.State.OVERDUE: OVERDUE,
    DueItem.State.SOON: SOON,
    DueItem.State.UNKNOWN: UNKNOWN,
    DueItem.State.LATER: LATER,
}
_OF_ZONE: dict[str, str] = {Zone.AUTO: NOW, Zone.ALARM: SOON, Zone.NOTIFY: WATCH}
COLUMNS = [
    Column("Urgency"),
    Column("Component", 1.1),
    Column("Work", 1.3),
    Column("Due", 1.1),
    Column("Why", 4.4),
]


@dataclass(frozen=True)
class Task:
    urgency: str
    component: Component
    work: Cell
    why: Cell
    due_on: date | None = None
    left: str = ""

    @property
    def rank(self) -> tuple[int, date]:
        return list(URGENCIES).index(self.urgency), self.due_on or date.max

    def row(self) -> list[Cell]:
        day = f"{'By ' * (self.urgency == UNKNOWN)}{wording.day(self.due_on)}"
        due = Cell(day if self.due_on else wording.NOTHING, self.left, value=self.due_on or "")
        urgency = Cell(self.urgency, level=URGENCIES[self.urgency])
        return [urgency, cells.component(self.component), self.work, due, self.why]


def facts(scope: Scope) -> list[tuple[str, str]]:
    return [("Covers", f"{scope.fleet().count():,} aircraft"), standing.newest_data(scope)]


def sections(scope: Scope) -> list[Section]:
    tasks = sorted(_tasks(scope), key=lambda task: task.rank)
    by_aircraft: dict[Aircraft | None, list[Task]] = {}
    for task in tasks:
        if task.urgency != LATER:
            by_aircraft.setdefault(task.component.aircraft, []).append(task)
    lists: list[Block] = [
        Table("To do", COLUMNS, [task.row() for task in own], about=_heading(aircraft))
        for aircraft, own in sorted(by_aircraft.items(), key=lambda entry: entry[0] is None)
    ]
    return [
        Section("Summary", _summary(scope, tasks)),
        Section("To do", lists or [Text("No work is due, and no alert is open.")]),
        Section("Due later", [_later([task for task in tasks if task.urgency == LATER])]),
        Section(f"Work done in the last {DONE_DAYS} days", [_done(scope)]),
    ]


def _heading(aircraft: Aircraft | None) -> str:
    if aircraft is None:
        return "Parts that are not installed"
    return f"{aircraft}{' (simulated)' * aircraft.simulated}"


def _tasks(scope: Scope) -> list[Task]:
    """The due list, and every open alert that it does not already stand for."""
    items = list(due_list(scope.aircraft))
    alerts = {alert.pk: alert for alert in standing.alerts_in(scope)}
    tasks = [_of_item(scope, item, alerts.get(item.alert_id or 0)) for item in items]
    covered = {item.alert_id for item in items}
    return tasks + [_of_alert(scope, alert) for alert in alerts.values() if alert.pk not in covered]


def _of_item(scope: Scope, item: DueItem, alert: Alert | None) -> Task:
    work, said = Cell(item.work), [scope.say(item.reason)]
    if item.interval and alert:  # an oil change is no answer to a red line
        work = Cell("Inspect", f"With it: {item.work}")
    elif item.interval:
        work = Cell(item.work, f"Every {item.interval.every}")
        said += [f"Due by {item.due_by}."] * (item.due_by in ("hours", "cycles", "calendar"))
        said += [f"Last done on {wording.day(item.last_done)}."] * bool(item.last_done)
    advice = standing.alert_text(scope, alert) if alert else Cell("")
    why = Cell(" ".join(filter(None, said)), advice.detail, link=advice.link)
    return Task(_OF_STATE[item.state], item.component, work, why, item.due_on, _margin(item))


def _margin(item: DueItem) -> str:
    """Work that is overdue has nothing left, whatever its other limits allow."""
    margins = [each for each in item.left.split(", ") if each]
    over = [f"{each[1:]} over" for each in margins if each.startswith("-")]
    left = [f"{each} left" for each in margins if item.state != DueItem.State.OVERDUE]
    return ", ".join(over or left)


def _of_alert(scope: Scope, alert: Alert) -> Task:
    work = Cell("Look into it" if alert.zone == Zone.NOTIFY else "Inspect", str(alert))
    return Task(_OF_ZONE[alert.zone], alert.component, work, standing.alert_text(scope, alert))


def _summary(scope: Scope, tasks: Sequence[Task]) -> list[Block]:
    counts = Counter(task.urgency for task in tasks)
    pressing = [each for each in URGENCIES if counts[each] and each != LATER]
    verdict = Verdict(Cell("Nothing due"), "No alert is open, and no recorded interval is near.")
    if pressing:
        first = dict.fromkeys(
            f"{cells.component(task.component, with_aircraft=True).text} ({task.work.text})"
            for task in tasks
            if task.urgency == pressing[0]
        )
        said = f"{wording.some_of(list(first), 5)}."
        verdict = Verdict(Cell(pressing[0], level=URGENCIES[pressing[0]]), said)
    figures = [
        (each, Cell(f"{counts[each]:,}", level=level, value=counts[each]))
        for each, level in URGENCIES.items()
    ]
    blocks: list[Block] = [verdict, Figures(figures)]
    if unknown := [str(each) for each in scope.fleet().filter(status=Status.UNKNOWN)]:
        caveat = f"Health is unknown, so work may be missing here, for: {wording.some_of(unknown)}."
        blocks.append(Text(caveat, "warning"))
    return blocks


def _later(tasks: Sequence[Task]) -> Table:
    columns = [Column("Due"), Column("Component", 1), Column("Work", 1.5), Column("Margin", 1)]
    rows = [
        [cells.day(task.due_on), cells.component(task.component, True), task.work, Cell(task.left)]
        for task in tasks
    ]
    return Table("Due later", columns, rows, "Nothing is planned further ahead.")


def _done(scope: Scope) -> Table:
    actions = Action.objects.filter(voided_at=None, time__gte=scope.now - timedelta(DONE_DAYS))
    if scope.aircraft:
        actions = actions.filter(aircraft=scope.aircraft)
    columns = [Column("Date"), Column("Aircraft", 1), Column("Component", 1.3)]
    columns += [Column("Work", 4), Column("By", 1.4)]
    rows = [
        [
            cells.day(each.time),
            cells.aircraft(each.aircraft),
            cells.component(each.component),
            Cell(each.get_kind_display(), each.description, link=("action", each.pk)),
            Cell(each.performed_by, each.work_order),
        ]
        for each in actions.select_related("aircraft", "component")
    ]
    return Table("Work done", columns, rows, "None was recorded.")

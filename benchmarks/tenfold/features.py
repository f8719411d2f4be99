"""What users do, a function for each input. Its docstring heads its rows in the table."""

from benchmarks.tenfold import inputs
from benchmarks.tenfold.site import Site

_SENSORS = ["t24", "t30", "t50", "p30", "nc", "ps30", "phi", "bpr", "w31"]


def flight(site: Site, scale: int) -> None:
    """A flight of 1 and 10 hours."""
    aircraft = site.post("aircraft/", registration="LONG", template="cirrus-sr22t")["id"]
    [(name, log)] = inputs.flights("cirrus-sr22t", "LONG", [60 * scale])
    with site.timing("Upload and assess, as the worker's first job"):
        site.upload([(name, log)], aircraft=aircraft)
    recording = site.first(f"recordings/?aircraft={aircraft}")["id"]
    page = f"/flights/{recording}/"
    site.pages("Its charts", page, f"{page}?everything=on", f"{page}zoom/?start=600&end=1200")
    _export(site, "its samples", f"recordings/{recording}/samples/?")
    (site.folder / name).write_bytes(log)
    site.command("`assess --pdf`", "assess", site.folder / name, "--pdf", site.folder / "a.pdf")


def history(site: Site, scale: int) -> None:
    """200 and 2,000 flights of 10 minutes, the last 60 of an hour; 50 and 500 jobs done."""
    aircraft = site.post("aircraft/", registration="BUSY", template="cessna-172s")["id"]
    logs = inputs.flights("cessna-172s", "BUSY", [10] * (200 * scale - 60) + [60] * 60)
    with site.timing("Upload and assess"):
        upload = site.upload(logs, aircraft=aircraft)
    site.pages("The upload's page and API", f"/uploads/{upload}/", f"uploads/{upload}/")
    work = inputs.work_history("BUSY", 50 * scale)
    with site.timing("Import the work history"):
        site.send("actions/import/", [work])
        site.settle()

    alert = site.first(f"alerts/?aircraft={aircraft}&zone=auto")
    engine = f"components/{alert['component']}/"
    site.pages(
        "Home, aircraft, engine, alert, flights, work, due",
        *("/", f"/aircraft/{aircraft}/", f"/{engine}", f"/alerts/{alert['id']}/"),
        *("/flights/", "/work/", "/due/", f"{engine}zones/", f"findings/?alert={alert['id']}"),
    )
    _trends(site, engine)
    _export(site, "the observations", f"observations/export/?component={alert['component']}&")
    _edit_a_bound(site, site.first(f"{engine}bounds/"))
    for kind in ("health", "maintenance", "mis", "reliability"):
        with site.timing(f"Report: `{kind}`"):
            report = site.post("reports/", kind=kind, aircraft=aircraft)["id"]
            site.settle()
    site.pages("The reports' pages", *(f"/reports/{report - n}/" for n in range(4)))


def table(site: Site, scale: int) -> None:
    """A trend table of 500 and 5,000 rows × 20."""
    kind = site.post("component-types/", name="Power unit")["id"]
    part = site.post("components/", component_type=kind, name="Power unit 1")["id"]
    rows = inputs.trend_table(500 * scale)
    with site.timing("Upload, until a mapping is proposed"):
        upload = site.upload([rows], "needs_input", component=part)
    file = site.first(f"files/?upload={upload}")
    site.pages("The mapping's page", f"/uploads/files/{file['id']}/answer/")
    with site.timing("Import and assess"):
        site.post(f"files/{file['id']}/answer/", reply=file["question"]["proposal"])
        site.settle()
    recording = site.first(f"observations/?component={part}")["recording"]
    site.pages("Its page, and the component's", f"/flights/{recording}/", f"/components/{part}/")
    _trends(site, f"components/{part}/")


def models(site: Site, scale: int) -> None:
    """10 and 100 turbofans run to failure, of 200 cycles each."""
    rows = inputs.run_to_failure(10 * scale)
    with site.timing("Upload and assess"):
        upload = site.upload([rows], batch="bench")
    engine_type = site.first("components/?batch=bench")["component_type"]
    about = {"component_type": engine_type, "label_source": "failures", "batch": "bench"}
    pages = [f"/uploads/{upload}/"]
    for kind in ("rules", "er_rule", "belief_rules", "life"):
        sensors = _SENSORS[:4] if kind == "belief_rules" else _SENSORS
        model = site.post("models/", kind=kind, question=kind, parameters=sensors, **about)["id"]
        if kind == "rules":
            site.post(f"models/{model}/ran-to-failure/", batch="bench")
        if kind == "belief_rules":
            site.post(f"models/{model}/write/", changes={})
        site.settle()
        version = _train(site, model, f"Train and score `{kind}`")
        pages += [f"/models/{model}/", f"/models/versions/{version}/", f"versions/{version}/"]
    site.pages("The models' and versions' pages", *pages)


def vibration(site: Site, scale: int) -> None:
    """A capture of 10 and 100 s at 25.6 kHz."""
    bearing = _add_bearing(site, "Long")
    capture = inputs.capture("outer_race", 10 * scale, seed=0)
    with site.timing("Upload and diagnose"):
        site.upload([capture], component=bearing)
    recording = site.first(f"captures/?component={bearing}")["id"]
    site.pages("Its page and curves", f"/vibration/{recording}/", f"captures/{recording}/curves/")


def labelling(site: Site, scale: int) -> None:
    """24 and 240 captures of 2 s, half of them labelled."""
    faults = {"none": "healthy", "outer_race": "outer race"}
    sets = [
        (label, [inputs.capture(fault, 2, 100 * n + seed) for seed in range(4 * scale)])
        for n, (fault, label) in enumerate([*faults.items()] * 3)
    ]
    bearings = [_add_bearing(site, f"Bench {n}") for n in range(len(sets))]
    with site.timing("Upload and diagnose"):
        for bearing, (_, captures) in zip(bearings, sets, strict=True):
            site.upload(captures, component=bearing)
    kind = site.get(f"components/{bearing}/")["component_type"]
    model = site.post("capture-models/", component_type=kind)["id"]
    for bearing, (label, _) in zip(bearings, sets, strict=True):
        chosen = site.get(f"captures/?component={bearing}")["results"][::2]
        marked = [each["observation"] for each in chosen]
        site.post(f"models/{model}/label/", observations=marked, grade=label)
    site.settle()
    version = _train(site, model, "Train and score `tri_training`")
    site.pages(
        "The list, the version and the labelling page",
        *("/vibration/", f"/models/versions/{version}/", "/vibration/label/"),
        f"models/{model}/worth-labelling/",
    )


def cases(site: Site, scale: int) -> None:
    """358 and 3,580 cases × 343 features, and 5,000 and 50,000 logbook entries."""
    sheet, logbook = inputs.cases(358 * scale), inputs.logbook(5_000 * scale)
    with site.timing("Import the cases"):
        site.send("cases/import/", [sheet], add_unknown=True, confirm=True)
        site.settle()
    model = site.post("models/", kind="cases", question="How did it fail?")["id"]
    version = _train(site, model, "Train and score `cases`")
    site.post(f"versions/{version}/approve/")
    case = site.first("cases/")
    seen = dict(list(case["features"].items())[:30])
    site.pages("Identify a failure", "cases/identify/", method="POST", json={"features": seen})
    ids = {each["name"]: each["id"] for each in site.get("features/?page_size=1000")["results"]}
    ticks = {f"f{ids[name]}": "present" if there else "absent" for name, there in seen.items()}
    site.pages("Identify a failure", "/cases/identify/", method="POST", data=ticks)
    site.pages(
        "The list, a case, the form and the version",
        *("/cases/", f"/cases/{case['id']}/", "/cases/identify/", f"/models/versions/{version}/"),
    )
    with site.timing("Import the logbook"):
        site.send("logbooks/", [logbook])
    site.pages("Search", "/search/?q=intake+gskt+leeking", "search/?q=replaced+cracked+baffle")


def operations(site: Site, scale: int) -> None:
    """All of the above."""
    backup, elsewhere = site.folder / "backup.zip", str(site.folder / "restored")
    site.start("`up`, until it serves")
    site.command("`backup`", "backup", backup)
    site.command("`restore`", "restore", backup, AEROVITALS_DATA_DIR=elsewhere)
    site.command("`simulate`", "simulate", site.folder / "samples")


def _trends(site: Site, component: str) -> None:
    trend = f"{component}trend/"
    site.pages("Trends: the last 200", f"/{trend}", trend)
    site.pages("Trends: the last 1,000", f"/{trend}?last=1000", f"{trend}?last=1000")


def _export(site: Site, what: str, address: str) -> None:
    for extension in ("csv", "xlsx"):
        with site.timing(f"Export {what} as `.{extension}`"):
            site.request("GET", f"{address}as={extension}")


def _edit_a_bound(site: Site, bound: dict[str, object]) -> None:
    edges = {"upper": {"notify": 400, "alarm": 430, "auto": 480}}
    draft = {name: bound[name] for name in ("allocation", "name", "condition")} | edges
    site.pages("Preview a bound", "bounds/preview/", method="POST", json=draft)
    form = bound | {f"upper_{zone}": edge for zone, edge in edges["upper"].items()}
    part = {"HX-Request": "true", "HX-Target": "flights"}
    page = f"/types/bounds/{bound['id']}/edit/"
    site.pages("Preview a bound", page, method="POST", data=form, headers=part)
    with site.timing("Save the bound, and assess again"):
        site.post(f"bounds/{bound['id']}/revise/", **edges)
        site.settle()


def _train(site: Site, model: int, work: str) -> int:
    with site.timing(work):
        version: int = site.post(f"models/{model}/train/")["id"]
        site.settle()
    return version


def _add_bearing(site: Site, name: str) -> int:
    geometry = {"elements": 9, "element_diameter": 7.94, "pitch_diameter": 39.04}
    usual = {"sample_rate": inputs.SAMPLE_RATE, "rpm": 1_800}
    return int(site.post("bearings/", name=name, **geometry, **usual)["id"])


TOPICS = {
    each.__name__: each
    for each in (flight, history, table, models, vibration, labelling, cases, operations)
}

from healthapp.commands.assessment_output import MOST_FINDINGS_AS_TEXT, as_text


def test_a_late_red_line_is_printed_however_many_alarms_came_first():
    zones = ["alarm"] * MOST_FINDINGS_AS_TEXT + ["auto"]
    findings = [
        {"start": None, "file": f"{number}.csv", "zone": zone, "message": "Hot."}
        for number, zone in enumerate(zones)
    ]
    engine = {"name": "Engine 1", "status": "inspect", "reason": "", "limits_unconfirmed": False}
    text = as_text(
        {"template": "piston", "files": [], "components": [{**engine, "findings": findings}]}
    )
    assert "Auto (red line)" in text
    assert text.count("Alarm (caution)") == MOST_FINDINGS_AS_TEXT - 1

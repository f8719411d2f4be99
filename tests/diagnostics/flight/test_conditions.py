import numpy as np
import pytest

from diagnostics.flight.conditions import check_condition
from diagnostics.flight.view import view
from tests.diagnostics.flight.aircraft import samples_of


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("", "TTT"),
        ("RPM > 1800", "FT?"),
        ("not rpm > 1800", "TF?"),
        ("500 < rpm <= 1000", "TF?"),
        ("rpm / 2 - 100 >= 900", "FT?"),
        ("rpm > 1800 or cht > 305", "FTT"),
        ("rpm > 1800 and cht1 > 305", "FFF"),
        ("torque > 1 or rpm > 1800", "?T?"),
        ("rpm == 'fast'", "???"),
        ("rpm < 1e99", "TT?"),
    ],
)
def test_logic_has_three_values(text, wanted):
    samples = samples_of(range(3), rpm=[1000, 2000, np.nan], cht1=300, cht2=[300, 305, 310])
    holds, fails = view(samples, "engine1").condition(text)
    assert "".join(np.where(holds, "T", np.where(fails, "F", "?"))) == wanted


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rpm >", "not a condition"),
        ("rpm = 3", "not a condition"),
        ("rpm", "neither a comparison"),
        ("speed > 3", "“speed” is neither a parameter"),
        ("abs(rpm) > 3", "cannot be compared"),
        ("rpm.real > 3", "cannot be compared"),
        ("rpm > 9 ** 9", "cannot be compared"),
        ("airborne > 0", "cannot be compared"),
        ("not " * 20 + "airborne", "nested"),
        ("airborne and " * 30 + "airborne", "300 characters"),
    ],
)
def test_a_bad_condition_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        check_condition(text, ["rpm"])

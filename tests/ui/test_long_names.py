import pytest

from gmm_ui.escaping import apart

STEM = "Concentration of dissolved matter in the sample from the"


@pytest.mark.parametrize("most", [12, 20, 32, 60])
def test_names_that_begin_alike_stay_different_when_they_are_cut(most):
    names = [
        f"{STEM} {side} bank, as measured on day {n}" for side in ("left", "right") for n in "12"
    ]
    short = apart([*names, "pH"], most)
    assert len(set(short)) == 5
    assert max(map(len, short)) <= most
    assert short[-1] == "pH"

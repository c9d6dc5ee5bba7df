import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from support import output, point_array, positions

FOLDER = Path(__file__).resolve().parents[2] / "Examples"
sys.path.insert(0, str(FOLDER))
import scenes  # noqa: E402
from samples import bracket  # noqa: E402


@pytest.mark.parametrize("name", runpy.run_path(str(FOLDER / "demo.py"))["EXAMPLES"])
def test_an_example_draws_in_color(name):
    pictures = dict(__import__(name).pictures())
    assert pictures
    for picture in pictures.values():
        if isinstance(picture, list):
            assert len({frame.tobytes() for frame in picture}) > len(picture) / 2
            picture = picture[-1]
        colored = np.ptp(np.asarray(picture), axis=2) > 60
        left, right = np.array_split(colored, 2, axis=1)
        assert left.mean() > 0.002 and right.mean() > 0.002


def test_the_inspection_finds_the_faults_that_the_scan_was_given():
    deviation = output(scenes.inspection().result)
    x, signed = positions(deviation), point_array(deviation, "SignedDistance")
    faults = {
        bracket.DENT: -bracket.DENT_DEPTH,
        (bracket.BOSS[0] + 11.5, bracket.BOSS[1], 16): bracket.BOSS_ERROR,
        (20, -25, 10): 0,
    }
    for place, expected in faults.items():
        near = np.linalg.norm(x - place, axis=1) < 1.5
        assert signed[near].mean() == pytest.approx(expected, abs=3 * bracket.NOISE)

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

FOLDER = Path(__file__).resolve().parents[2] / "Examples"
sys.path.insert(0, str(FOLDER))


@pytest.mark.parametrize("name", runpy.run_path(str(FOLDER / "demo.py"))["EXAMPLES"])
def test_an_example_draws_in_color(name):
    pictures = dict(__import__(name).pictures())
    assert pictures
    for picture in pictures.values():
        colored = np.ptp(np.asarray(picture), axis=2) > 60
        left, right = np.array_split(colored, 2, axis=1)
        assert left.mean() > 0.002 and right.mean() > 0.002

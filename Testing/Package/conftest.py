"""Tests of the package on NumPy arrays. They run on the build tree, and on the wheel."""

import sys
from pathlib import Path

import numpy as np
import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "Python"))  # For the references.


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def clouds(rng):
    return rng.random((70, 3)), rng.random((90, 3)) * [1, 0.5, 1.2] + 0.3

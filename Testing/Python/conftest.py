import os
from pathlib import Path

import pytest
from paraview import simple


@pytest.fixture(autouse=True)
def empty_pipeline():
    yield
    for source in reversed(sorted(simple.GetSources().items(), key=lambda item: int(item[0][1]))):
        simple.Delete(source[1])


@pytest.fixture
def data():
    folder = os.environ.get("MONGEKIT_EXTERNAL_DATA")
    if not folder:
        pytest.skip("MONGEKIT_EXTERNAL_DATA is not set")
    return Path(folder)

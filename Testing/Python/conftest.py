import os
from pathlib import Path

import pytest
from paraview import simple


@pytest.fixture(autouse=True)
def empty_pipeline():
    yield
    for source in reversed(sorted(simple.GetSources().items(), key=lambda item: int(item[0][1]))):
        simple.Delete(source[1])
    for view in simple.GetViews():  # ParaView 5.11 crashes in sys.exit while one is open.
        simple.Delete(view)


@pytest.fixture
def data():
    folder = os.environ.get("MONGEKIT_EXTERNAL_DATA")
    if not folder:
        pytest.skip("MONGEKIT_EXTERNAL_DATA is not set")
    return Path(folder)

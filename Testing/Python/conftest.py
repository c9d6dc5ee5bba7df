import os
from pathlib import Path

import pytest
from support import delete_all


@pytest.fixture(autouse=True)
def empty_pipeline():
    yield
    delete_all()


@pytest.fixture
def data():
    folder = os.environ.get("MONGEKIT_EXTERNAL_DATA")
    if not folder:
        pytest.skip("MONGEKIT_EXTERNAL_DATA is not set")
    return Path(folder)

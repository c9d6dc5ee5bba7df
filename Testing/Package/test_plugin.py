"""The Python plugin gives what the native filters give.

The native one is that of MONGEKIT_BUILD. MONGEKIT_PVPYTHONS may list further ParaViews to try.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

PVPYTHONS = ["pvpython", *filter(None, os.environ.get("MONGEKIT_PVPYTHONS", "").split(os.pathsep))]
# What says how the native filter has read its fields.
NATIVE_ONLY = re.compile(r"/(InputDensity|TargetDensity|Resolution|GridSpacing|Period[XYZ])$")
CASES = """distance, distance with a changed blur, distance with a changed loss, distance of blocks,
deviation from a solid, deviation of a grid, flow, flow backwards, plan, exact plan, registration,
smooth registration, field, periodic cells, diffusion, bundle, skipped point"""


def run(pvpython, file, *loader, **environment):
    plain = {k: v for k, v in os.environ.items() if k not in ("PV_PLUGIN_PATH", "PYTHONPATH")}
    command = [pvpython, "--dr", Path(__file__).with_name("plugin_job.py"), file, *loader]
    job = subprocess.run(
        command, env={**plain, **environment}, capture_output=True, text=True, timeout=300
    )
    assert job.returncode == 0 and "ERR|" not in job.stderr, job.stderr
    return dict(np.load(file))


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    plugins = str(Path(os.environ["MONGEKIT_BUILD"], "lib/mongekit"))
    return run("pvpython", tmp_path_factory.mktemp("native") / "all.npz", PV_PLUGIN_PATH=plugins)


@pytest.fixture(scope="module", params=PVPYTHONS)
def python(request, tmp_path_factory):
    advice = subprocess.check_output([sys.executable, "-m", "mongekit"], text=True)
    loader = re.search(r"run_path\('(.*)'\)", advice)[1]
    return run(request.param, tmp_path_factory.mktemp("python") / "all.npz", loader)


@pytest.mark.parametrize("case", re.split(r",\s", CASES))
def test_every_array_is_the_native_one(native, python, case):
    names = [
        name for name in native if name.startswith(f"{case}/") and not NATIVE_ONLY.search(name)
    ]
    assert len(names) > 5 and not {*names} - {*python}
    for name in names:
        if native[name].dtype.kind == "U":
            assert python[name].tolist() == native[name].tolist(), name
        else:
            np.testing.assert_allclose(python[name], native[name], 1e-6, 1e-7, err_msg=name)


@pytest.mark.parametrize(
    "case, cause",
    [
        ("bad blur", "Blur must be positive"),
        ("bad step", "TimeStep must be positive"),
        ("invalid point", "Turn on SkipInvalidPoints"),
        ("cut short", "MaximumIterations"),
    ],
)
def test_messages_name_the_same_properties(native, python, case, cause):
    assert cause in str(native[case]) and cause in str(python[case])


def test_a_field_on_a_mesh_is_refused_until_it_is_resampled(python):
    assert not python["advice/native"]
    assert "Resample To Image" in str(python["advice/mesh"])
    assert python["advice/resampled"] == pytest.approx(0.3, rel=0.01)

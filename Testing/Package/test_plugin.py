"""The Python plugin gives what the native filters give.

The native one is that of MONGEKIT_BUILD. MONGEKIT_PVPYTHONS may list further ParaViews to try.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import mongekit
import numpy as np
import pytest

PVPYTHONS = ["pvpython", *filter(None, os.environ.get("MONGEKIT_PVPYTHONS", "").split(os.pathsep))]
# What says how the native filter has read its fields.
NATIVE_ONLY = re.compile(r"/(InputDensity|TargetDensity|Resolution|GridSpacing|Period[XYZ])$")
CASES = """distance, distance with a changed blur, distance with a changed loss, distance of blocks,
deviation from a solid, deviation of a grid, flow, flow backwards, plan, exact plan, registration,
smooth registration, field, periodic cells, diffusion, bundle, skipped point,
moving input, pinned input, update after an abort"""


def launch(*command, **environment):
    plain = {k: v for k, v in os.environ.items() if k not in ("PV_PLUGIN_PATH", "PYTHONPATH")}
    job = subprocess.run(
        command, env={**plain, **environment}, capture_output=True, text=True, timeout=300
    )
    assert job.returncode == 0 and "ERR|" not in job.stderr, job.stderr
    return job.stdout + job.stderr


def run(pvpython, file, *loader, **environment):
    launch(
        pvpython, "--dr", Path(__file__).with_name("plugin_job.py"), file, *loader, **environment
    )
    return dict(np.load(file))


@pytest.fixture
def alone(tmp_path):
    """A folder with the package, and nothing else of its environment."""
    (tmp_path / "mongekit").symlink_to(Path(mongekit.__file__).parent)
    return str(tmp_path)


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


def test_the_printed_command_starts_a_window_that_plays_a_flow(alone):
    display = "xvfb-run", "-a", "-s", "-noreset -screen 0 1280x1024x24"
    script = f"--test-script={Path(__file__).with_name('flow.xml')}"
    command = sys.executable, "-m", "mongekit", "paraview", "--dr", script, "--exit"
    assert "Success =  true" in launch(*display, *command, PYTHONPATH=alone)


@pytest.mark.parametrize("start", ["", "import sys; sys.modules['numpy'] = None; "])
def test_the_vtk_classes_are_not_hidden_and_need_no_numpy(alone, start):
    path = os.pathsep.join([alone, str(Path(os.environ["MONGEKIT_BUILD"], "lib/python"))])
    code = "from mongekit import vtkMongeGradientFlow as Flow; from mongekit import *; "
    code += "print(Flow().GetDuration(), vtkMongeSinkhornLoss().GetBlur())"
    assert launch("pvpython", "-c", start + code, PYTHONPATH=path).split() == ["5.0", "0.05"]

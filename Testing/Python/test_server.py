"""A client plays the frames of a parallel pvserver."""

import pickle
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from launch import mpiexec, run_job

pytest.importorskip("vtkmodules.vtkParallelMPI", reason="This ParaView has no MPI.")

# This pvserver listens on every interface, so it gets a network that has only loopback.
ISOLATED = [
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "-",
]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    if subprocess.run([*ISOLATED, "true"], capture_output=True).returncode != 0:
        pytest.skip("This machine gives no network namespace.")
    result = tmp_path_factory.mktemp("server") / "result"
    server = shlex.join(mpiexec(2, "pvserver", "--dr", "--timeout=5"))
    client = shlex.join(
        ["pvpython", "--dr", str(Path(__file__).with_name("client_job.py")), str(result)]
    )
    both = f"{server} & if {client}; then wait $!; else kill $!; exit 1; fi"
    assert "ERR|" not in run_job([*ISOLATED, "xvfb-run", "-a", "-s", "-noreset", "sh", "-c", both])
    return pickle.loads(result.read_bytes())


def test_a_flow_halves_its_gap_in_each_frame_on_both_ranks(played):
    masses, middles, pictures = zip(*played["flow"], strict=True)
    assert middles == pytest.approx([0, 0.5, 0.75, 0.875], abs=2e-3)
    assert np.min(masses) > 0 and len(set(pictures)) == 4


def test_a_field_moves_evenly_across_the_ranks_pieces(played):
    masses, middles, pictures = zip(*played["field"], strict=True)
    assert middles == pytest.approx([12, 16, 20, 24, 28], abs=0.3)
    assert masses[0][0] > 50 * masses[0][1] and masses[4][1] > 50 * masses[4][0]
    assert len(set(pictures)) == 5

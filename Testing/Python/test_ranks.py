"""One, two and three MPI ranks agree."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from atlas_scores import families
from launch import mpiexec, run_job
from support import relative_error

pytest.importorskip("vtkmodules.vtkParallelMPI", reason="This ParaView has no MPI.")


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    families.save(families.collection(8), folder)
    rows = np.random.default_rng(0).random((50, 3))
    np.savetxt(folder / "cloud.txt", rows, delimiter=",", header="x,y,z", comments="")
    script = Path(__file__).with_name("rank_jobs.py")
    results = {}
    for ranks in (1, 2, 3):
        log = run_job(mpiexec(ranks, "pvbatch", script, folder, folder / "result"))
        quiet, _, errors = log.partition("Now for the errors.")
        assert "ERR|" not in quiet, log
        results[ranks] = (*pickle.loads((folder / "result").read_bytes()), errors)
    return results


@pytest.mark.parametrize("ranks", [2, 3])
def test_every_rank_has_the_scalar_results(runs, ranks):
    for name, ((alone,), _) in runs[1][0].items():
        assert runs[ranks][0][name][0] == pytest.approx([alone] * ranks, rel=1e-4, abs=1e-12), name


@pytest.mark.parametrize("ranks", [2, 3])
def test_the_results_at_the_points_agree(runs, ranks):
    for name, alone in runs[1][1].items():
        assert relative_error(runs[ranks][1][name], alone) < 1e-3, name


def test_each_rank_keeps_its_own_points(runs):
    for name in ("cloud", "flow", "pose", "map"):
        assert runs[3][0][name][1].tolist() == [1500, 0, 1500]
    assert runs[3][0]["bundle"][1].tolist() == [1000, 0, 0]
    assert np.all(runs[3][0]["seams"][1] > 0)


@pytest.mark.parametrize("ranks", [2, 3])
def test_one_rank_s_bad_point_is_named_once_and_the_job_goes_on(runs, ranks):
    assert runs[ranks][2].count("1 of 3000 points are not finite") == 1
    assert runs[ranks][0]["recovered"][0] == pytest.approx([0] * ranks, abs=1e-12)

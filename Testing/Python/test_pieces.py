"""Filters on pieces that are dealt to MPI ranks in awkward ways, and faults on one rank."""

import os
import pickle
from pathlib import Path

import pytest
from launch import mpiexec, run_job

pytest.importorskip("vtkmodules.vtkParallelMPI", reason="This ParaView has no MPI.")


def on_ranks(ranks, job, folder, binding="none"):
    """Each rank's result, and the log."""
    script = Path(__file__).with_name("piece_jobs.py")
    command = "pvbatch", "--symmetric", script, folder / job, job
    log = run_job(mpiexec(ranks, *command, binding=binding))
    return [pickle.loads((folder / f"{job}.{rank}").read_bytes()) for rank in range(ranks)], log


# Sinkhorn promises 1% in the RMS of a velocity, and these are the worst points.
AT_POINTS = {"stand-ins": 1e-2, "grid": 3e-2, "kernel": 1e-2, "flow": 3e-3, "plan": 1e-3}
OF_FIELDS = dict.fromkeys(("field", "frame", "period", "cells", "deposit"), 1e-2)


@pytest.mark.parametrize(("ranks", "job"), [(4, "agreement"), (2, "unlike")])
def test_each_rank_has_one_rank_s_results_at_its_own_points(tmp_path, ranks, job):
    results, log = on_ranks(ranks, job, tmp_path)
    assert "ERR|" not in log
    for own in results:
        for case, (at_points, scalar) in own.items():
            assert at_points < (AT_POINTS | OF_FIELDS).get(case, 1e-5), case
            assert scalar < (2e-3 if case in AT_POINTS | OF_FIELDS else 1e-5), case


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    return on_ranks(3, "faults", tmp_path_factory.mktemp("faults"))


def test_an_error_on_one_rank_ends_the_work_on_all_with_one_message(faults):
    results, log = faults
    assert [own["weights"][0] for own in results] == [0, 0, 0]
    (message,) = (text for own in results for text in own["weights"][1])
    assert "On rank 2: Input" in message and "weights are negative" in message
    assert log.count("vtkMongeDistance") == 1  # The pipeline's own line.


def test_an_abort_on_one_rank_ends_the_work_on_all_and_the_next_update_is_whole(faults):
    for own in faults[0]:
        assert own["abort"] == (0, [])
        assert own["again"] == (own["own"], [])


def test_a_filter_that_gathers_refuses_what_will_not_fit(faults):
    (message,) = (text for own in faults[0] for text in own["memory"][1])
    assert "takes its whole input to every rank" in message and "Mask Points" in message


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="There is no core to take away.")
def test_binding_is_warned_of_once_and_the_advice_ends_that(tmp_path):
    ((first, second),), _ = on_ranks(1, "binding", tmp_path, binding="hwthread")
    assert len(first) == 1 and "--bind-to none" in first[0] and second == []
    assert on_ranks(1, "binding", tmp_path)[0] == [[[], []]]

"""Threads, signals, forks and progress."""

import multiprocessing
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import mongekit as mk
import numpy as np
import pytest

# Hours of work, which only stopping can end.
ENDLESS = mk.Sinkhorn(schedule="fixed", iterations=10**6)
X, Y = np.random.default_rng(0).random((2, 4000, 3))


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)


def solve(threads):
    return mk.distance(X, Y, number_of_threads=threads)


def test_importing_loads_neither_vtk_nor_torch():
    code = "import sys; sys.modules['paraview'] = None; import mongekit; print(*sys.modules)"
    loaded = python(code).stdout.split()
    assert "mongekit" in loaded and not {"vtkmodules", "torch", "scipy"} & {*loaded}


def test_other_threads_run_meanwhile_and_ctrl_c_stops_it():
    started = threading.Event()

    def interrupt():
        started.wait()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        mk.distance(X, Y, ENDLESS, progress=lambda _: started.set())
    signal.signal(signal.SIGINT, handler)
    assert mk.distance(X, X + 1, mk.Paired()).loss == pytest.approx(1.5)


def test_progress_rises_may_call_again_and_may_stop_the_work():
    shares = []

    def watch(share):
        shares.append(share)
        assert mk.distance([0.0], [2.0], mk.Paired()).loss == 2
        if len(shares) == 3:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        mk.distance(X, Y, ENDLESS, progress=watch)
    assert 0 <= shares[0] <= shares[1] <= shares[2] < 1 and shares[2] > 0


def test_progress_can_be_shown(capsys):
    mk.distance(X, Y, mk.Chamfer(), progress=True)
    assert capsys.readouterr().err.endswith("100%\n")


def test_a_flow_that_was_stopped_goes_on_in_another_thread():
    def stop_once(share, heard=[]):  # noqa: B006
        if share < 1 and not heard:
            heard.append(share)
            raise KeyboardInterrupt

    flow = mk.gradient_flow(X, Y, mk.Energy(tolerance=0), duration=3, progress=stop_once)
    with pytest.raises(KeyboardInterrupt):
        flow[-1]
    with ThreadPoolExecutor() as pool:
        resumed = pool.submit(flow.__getitem__, -1).result()
    whole = mk.gradient_flow(X, Y, mk.Energy(tolerance=0), duration=3)[-1]
    np.testing.assert_array_equal(resumed.points, whole.points)


def test_threads_may_call_at_once():
    with ThreadPoolExecutor(3) as pool:
        assert {result.loss for result in pool.map(solve, [1, 2, 3])} == {solve(0).loss}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_has_threads_of_its_own():
    before = solve(2)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for result in pool.map_async(solve, [2, 2, 0]).get(60):
            np.testing.assert_array_equal(result.velocity, before.velocity)
    assert solve(2).loss == before.loss


def test_a_signal_stops_it_with_no_progress_function_and_after_a_fork():
    job = python(
        "import mongekit as mk, numpy as np, os, signal\n"
        "x = np.random.rand(4000, 3); mk.distance(x, x + 1)\n"
        "signal.signal(signal.SIGALRM, signal.default_int_handler)\n"
        "is_parent = os.fork(); signal.setitimer(signal.ITIMER_REAL, 0.5)\n"
        "try: mk.distance(x, x + 1, mk.Sinkhorn(schedule='fixed', iterations=10**6))\n"
        "except KeyboardInterrupt: print('stopped', flush=True)\n"
        "is_parent and os.wait()"
    )
    assert job.stdout.count("stopped") == 2, job.stderr


def test_a_thread_may_outlive_the_main_one():
    job = python(
        "import mongekit, threading\n"
        "def work():\n"
        "    mongekit.distance([0], [1]), ready.set(), threading.main_thread().join()\n"
        "    print(mongekit.distance([0], [2], mongekit.Paired()).loss)\n"
        "ready = threading.Event(); threading.Thread(target=work).start(); ready.wait()"
    )
    assert (job.stdout, job.stderr) == ("2.0\n", "")


def test_a_pickled_result_keeps_its_arrays():
    result = mk.field_transport([1, 0, 0], [0, 0, 1])
    copy = pickle.loads(pickle.dumps(result))
    np.testing.assert_array_equal(copy.displacement, result.displacement)
    with pytest.raises(ValueError, match="Ask the original"):
        copy.at(0.5)

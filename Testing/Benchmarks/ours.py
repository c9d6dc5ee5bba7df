"""MongeKit's Core, called through Bridge.cxx."""

import ctypes
import functools
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import builds
import numpy as np
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "Python"))
from launch import mpiexec  # noqa: E402

Array = NDArray[np.float64]
Answer = TypeVar("Answer")
THREADS = int(os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0))))


@dataclass
class Result:
    seconds: float
    loss: float
    velocity: Array
    iterations: int = 0


class Tally(ctypes.Structure):
    """Of CountingBackend.h."""

    _fields_ = [
        (name, ctypes.c_double) for name in ("launches", "waits", "bytes", "seconds", "blocks")
    ]


class Request(ctypes.Structure):
    _fields_ = [
        ("loss", ctypes.c_char_p),
        *[(name, ctypes.c_void_p) for name in ("x", "y", "a", "b")],
        *[(name, ctypes.c_int) for name in ("n", "m", "dimension", "threads", "steps", "double")],
        *[(name, ctypes.c_double) for name in ("length", "reach", "tolerance")],
        ("velocity", ctypes.c_void_p),
        ("value", ctypes.c_double),
        ("iterations", ctypes.c_int),
        ("tally", ctypes.POINTER(Tally)),
    ]


@functools.cache
def library(build: builds.Build) -> ctypes.CDLL:
    return ctypes.CDLL(str(build.folder / "lib/libMongeBench.so"))


def run(
    loss: str,
    x: Array,
    y: Array,
    length: float = 1.0,
    *,
    reach: float = 0.0,
    tolerance: float = 1e-4,
    steps: int = 0,
    double: bool = False,
    weights: tuple[Array, Array] | None = None,
    entry: str = "TimeLoss",
    threads: int = THREADS,
    tally: Tally | None = None,
) -> Result:
    """A loss with its velocity, in absolute lengths, timed from the unsorted points."""
    a, b = weights or (np.ones(len(x)), np.ones(len(y)))
    arrays = [np.ascontiguousarray(array, np.float64) for array in (x, y, a, b)]
    velocity = np.zeros(x.shape)
    request = Request(
        loss.encode(),
        *[array.ctypes.data for array in arrays],
        *(len(x), len(y), x.shape[1], threads, steps, double),
        *(length, reach, tolerance, velocity.ctypes.data),
    )
    if tally is not None:
        request.tally = ctypes.pointer(tally)
    function = getattr(library(builds.current()), entry)
    function.restype = ctypes.c_double
    seconds = function(ctypes.byref(request))
    if seconds < 0:
        raise RuntimeError(f"{loss} failed")
    return Result(seconds, request.value, velocity, request.iterations)


def resident(key: str) -> int:
    """Bytes of the process, by their key in its status."""
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.split(key)[1].split()[0])


def with_peak_memory(run: Callable[[], Answer]) -> tuple[Answer, int]:
    """Also the most bytes by which the process grew, inputs' copies included."""
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = resident("VmRSS:")
    return run(), resident("VmHWM:") - before


def in_paraview(function: str, *arguments: object, ranks: int = 0) -> dict[str, Any]:
    """Calls a function of filters.py in ParaView's own Python, or on some local MPI ranks."""
    python = mpiexec(ranks, "pvbatch") if ranks else ["pvpython"]
    with tempfile.NamedTemporaryFile() as result:
        script = Path(__file__).with_name("filters.py")
        command = [*python, str(script), result.name, function, *map(str, arguments)]
        subprocess.run(command, check=True, env=builds.current().environment())
        return dict(pickle.load(result))


def on_each_rank(ranks: int, function: str, *arguments: object) -> list[Any]:
    """What a function of rank_filters.py gives on each of some local MPI ranks."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(__file__).with_name("rank_filters.py")
        command = "pvbatch", "--symmetric", script, f"{folder}/result", function, *arguments
        subprocess.run(mpiexec(ranks, *command), check=True, env=builds.current().environment())
        return [pickle.loads(Path(folder, f"result.{rank}").read_bytes()) for rank in range(ranks)]

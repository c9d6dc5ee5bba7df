"""The benchmarks on MPI ranks: pvbatch --symmetric rank_filters.py RESULT FUNCTION [ARGUMENT...]

Every rank has one thread, and writes RESULT.RANK.
"""

import itertools
import pickle
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkCommonExecutionModel import vtkExtentTranslator
from vtkmodules.vtkFiltersSources import vtkSphereSource

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "Python"))
sys.path.insert(0, str(Path(__file__).resolve().parent))
from ours import Array, with_peak_memory  # noqa: E402
from piece_jobs import CONTROLLER, RANK, RANKS, connected  # noqa: E402
from reference import clouds, fields  # noqa: E402
from support import field, point_array, polydata, with_arrays  # noqa: E402

LOSSES = ("Sinkhorn", "Energy", "GaussianKernel", "Chamfer")


def own_rows(x: Array, dealing: str) -> Any:
    if dealing == "random":
        return np.flatnonzero(np.random.default_rng(len(x)).integers(RANKS, size=len(x)) == RANK)
    return np.sort(np.array_split(np.argsort(x[:, 0]), RANKS)[RANK])


def distance(x: Array, y: Array, a: Array, b: Array, dealing: str, loss: str) -> tuple[Any, Any]:
    rows, columns = own_rows(x, dealing), own_rows(y, dealing)
    pieces = polydata(x[rows], w=a[rows]), polydata(y[columns], w=b[columns])
    return connected("Distance", pieces, loss, InputWeights="w", TargetWeights="w"), rows


def measured(algorithm: Any, at: float = 0) -> dict[str, Any]:
    def run() -> float:
        CONTROLLER.Barrier()
        start = time.perf_counter()
        algorithm.UpdateTimeStep(at)
        CONTROLLER.Barrier()
        return time.perf_counter() - start

    algorithm.SetNumberOfThreads(1)
    seconds, memory = with_peak_memory(run)
    result = algorithm.GetOutputDataObject(0)
    solved = result.GetFieldData().HasArray("PointsSolved") and field(result, "PointsSolved")
    return {
        "seconds": seconds,
        "memory": memory,
        "calls": algorithm.GetNumberOfCollectiveCalls(),
        "bytes": algorithm.GetBytesReceived(),
        "solved": solved,
    }


def between_clouds(size: str, kind: str, pairing: str, loss: str, blur: str = "") -> dict[str, Any]:
    """The points are dealt at random, so nearly all must travel."""
    x, y, a, b, _ = clouds.pair(kind, pairing, int(size), np.random.default_rng(0))
    algorithm, _ = distance(x, y, a, b, "random", loss)
    if blur:
        algorithm.GetLoss().SetBlur(float(blur))
    return measured(algorithm)


def to_surface(size: str) -> dict[str, Any]:
    """A noisy scan against a sphere of as many vertices."""
    x = clouds.draw("sphere", int(size), np.random.default_rng(0))[0]
    x *= np.random.default_rng(1).normal(0.5, 1e-3, (len(x), 1))
    sphere = vtkSphereSource()
    sphere.SetThetaResolution(round(len(x) ** 0.5))
    sphere.SetPhiResolution(round(len(x) ** 0.5))
    sphere.GenerateNormalsOff()
    sphere.UpdatePiece(RANK, RANKS, 0)
    pieces = polydata(x[own_rows(x, "random")]), sphere.GetOutput()
    return measured(connected("SurfaceDistance", pieces))


def between_fields(size: str) -> dict[str, Any]:
    """Images in blocks, as a reader gives them, and a frame half way."""
    side = round(int(size) ** (1 / 3))
    cutter = vtkExtentTranslator()
    cutter.SetWholeExtent([0, side - 1] * 3)
    cutter.SetNumberOfPieces(RANKS)
    cutter.SetPiece(RANK)
    cutter.PieceToExtent()
    extent = cutter.GetExtent()
    images = []
    for profile in (fields.hill, fields.spike):
        x, y, z = (profile(np.arange(extent[d], extent[d + 1] + 1) / (side - 1)) for d in (0, 2, 4))
        images.append(vtkImageData())
        images[-1].SetExtent(extent)
        with_arrays(images[-1].GetPointData(), f=np.einsum("k,j,i->kji", z, y, x).ravel())
    return measured(connected("FieldTransport", images), 0.5)


def every_kind(size: str) -> dict[tuple[str, ...], Any]:
    """Each case's loss, whether it has converged, and some rows with their weighted velocities."""
    results: dict[tuple[str, ...], Any] = {}
    for kind, pairing in itertools.product(clouds.KINDS, clouds.PAIRINGS):
        x, y, a, b, _ = clouds.pair(kind, pairing, int(size), np.random.default_rng(0))
        for loss, dealing in itertools.product(LOSSES, ("random", "spatial")[:RANKS]):
            algorithm, rows = distance(x, y, a, b, dealing, loss)
            algorithm.SetNumberOfThreads(1)
            algorithm.Update()
            result = algorithm.GetOutputDataObject(0)
            converged = loss == "Chamfer" or field(result, "Converged")
            velocity = point_array(result, "Velocity") if len(rows) else np.zeros((0, 3))
            weighted = np.float32(velocity * np.sqrt(a[rows, None]))
            results[loss, kind, pairing, dealing] = field(result, "Loss"), converged, rows, weighted
    return results


if __name__ == "__main__":
    Path(f"{sys.argv[1]}.{RANK}").write_bytes(pickle.dumps(globals()[sys.argv[2]](*sys.argv[3:])))

"""What test_pieces.py runs: pvbatch --symmetric piece_jobs.py RESULT JOB

Each rank cuts its pieces from data that all have whole, and compares what a filter gives on them
with what it gives on the whole with no controller.
"""

import ctypes
import ctypes.util
import pickle
import sys
from pathlib import Path

import mongekit
import numpy as np
from vtkmodules.vtkCommonCore import vtkIdList
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkTable
from vtkmodules.vtkCommonExecutionModel import vtkExtentTranslator
from vtkmodules.vtkFiltersCore import vtkExtractCells
from vtkmodules.vtkFiltersGeneral import vtkDataSetTriangleFilter
from vtkmodules.vtkFiltersSources import vtkSphereSource
from vtkmodules.vtkParallelCore import vtkMultiProcessController

sys.path.insert(0, str(Path(__file__).parent))
from reference import clouds  # noqa: E402
from support import field, point_array, polydata, positions, with_arrays  # noqa: E402

CONTROLLER = vtkMultiProcessController.GetGlobalController()
RANK, RANKS = CONTROLLER.GetLocalProcessId(), CONTROLLER.GetNumberOfProcesses()


def numbered(data):
    with_arrays(data.GetPointData(), Id=np.arange(data.GetNumberOfPoints()))
    return data


def made(source):
    source.Update()
    return numbered(source.GetOutput())


def holders(count, seed):
    """At random. Of more than two ranks, the second has nothing."""
    return np.random.default_rng(seed).choice(
        [r for r in range(RANKS) if r != 1 or RANKS < 3], count
    )


def cloud_pieces(x, seed=0, **arrays):
    own = holders(len(x), seed) == RANK
    arrays["Id"] = np.arange(len(x))
    return polydata(x, **arrays), polydata(x[own], **{k: v[own] for k, v in arrays.items()})


def cell_pieces(mesh, seed=0):
    cells = vtkIdList()
    for cell in np.flatnonzero(holders(mesh.GetNumberOfCells(), seed) == RANK):
        cells.InsertNextId(cell)
    cutter = vtkExtractCells()
    cutter.SetInputData(mesh)
    cutter.SetCellList(cells)
    cutter.Update()
    return mesh, cutter.GetOutput()


def extent_pieces(image, mode):
    cutter = vtkExtentTranslator()
    cutter.SetWholeExtent(image.GetExtent())
    cutter.SetNumberOfPieces(RANKS)
    cutter.SetPiece(RANKS - 1 - RANK)
    getattr(cutter, f"SetSplitModeTo{mode}")()
    cutter.PieceToExtent()
    piece = vtkImageData()
    piece.DeepCopy(image)
    piece.Crop(cutter.GetExtent())
    return image, piece


def table_pieces(x):
    tables = vtkTable(), vtkTable()
    with_arrays(tables[0].GetRowData(), **dict(zip("abcde", x.T, strict=False)))
    if RANK == RANKS - 1:
        tables[1].ShallowCopy(tables[0])
    return tables


def bump(shape, center, on_cells=False):
    image = vtkImageData()
    image.SetDimensions(*(np.array(shape) + on_cells * (np.array(shape) > 1)))
    image.SetSpacing(0.1, 0.1, 0.1)
    x = (np.indices(shape[::-1]).reshape(3, -1).T[:, ::-1] + 0.5) / shape
    arrays = image.GetCellData() if on_cells else image.GetPointData()
    with_arrays(arrays, f=0.02 + np.exp(-25 * ((x - center) ** 2).sum(1)))
    arrays.SetActiveScalars("f")
    return numbered(image)


def tetrahedra(image):
    cutter = vtkDataSetTriangleFilter()
    cutter.SetInputData(image)
    return made(cutter)


def ball(center, resolution=20):
    source = vtkSphereSource()
    source.SetCenter(center)
    source.SetThetaResolution(resolution)
    source.SetPhiResolution(resolution)
    return made(source)


def connected(name, inputs, loss=None, **options):
    algorithm = getattr(mongekit, f"vtkMonge{name}")()
    for port, data in enumerate(inputs):
        algorithm.SetInputDataObject(port, data)
    if loss:
        algorithm.SetLoss(getattr(mongekit, f"vtkMonge{loss}Loss")())
    for option, value in options.items():
        getattr(algorithm, f"Set{option}")(value)
    return algorithm


def at_points(data, name):
    return positions(data) if name == "Points" else point_array(data, name)


def gap(name, inputs, array, scalar="Loss", time=0.0, port=0, **options):
    """The largest error at this rank's points, over the array's RMS; and that of a scalar."""
    results = []
    for side in (0, 1):
        algorithm = connected(name, [pair[side] for pair in inputs], **options)
        algorithm.SetController(CONTROLLER if side else None)
        algorithm.UpdateTimeStep(time)
        results.append(algorithm.GetOutputDataObject(port))
    whole, own = results
    error = abs(field(own, scalar) / field(whole, scalar) - 1)
    if port == 0:
        piece = inputs[0][1]
        rows = piece.GetNumberOfElements(piece.ROW) + piece.GetNumberOfElements(piece.POINT)
        assert own.GetNumberOfPoints() == rows
    if own.GetNumberOfPoints() == 0:
        return 0.0, error
    if port == 1:
        ids = [whole.FindPoint(own.GetPoint(i)) for i in range(own.GetNumberOfPoints())]
        assert len(ids) < whole.GetNumberOfPoints()
    else:
        ids = point_array(own, "Id") if own.GetPointData().HasArray("Id") else slice(None)
    expected = at_points(whole, array)
    return np.abs(at_points(own, array) - expected[ids]).max() / np.sqrt(
        np.mean(expected**2)
    ), error


def agreement():
    rng = np.random.default_rng(0)
    x, y = clouds.pair("cube", "apart", 5000, rng)[:2]
    apart = cloud_pieces(x, Extra=x), cloud_pieces(y, 1, Extra=y)
    near = [
        cloud_pieces(z, k) for k, z in enumerate(clouds.pair("square", "resampled", 21000, rng)[:2])
    ]
    few = cloud_pieces(x[:300], Extra=x[:300]), cloud_pieces(y[:400], 1, Extra=y[:400])
    meshes = cell_pieces(ball([0.2, 0.1, 0.05])), cell_pieces(ball([0, 0, 0], 17), 1)
    turn = np.linalg.qr(np.eye(3) + 0.1 * rng.standard_normal((3, 3)))[0]
    bent = x * [1, 0.6, 0.3] + 0.3 * x[:, [1, 2, 0]] ** 2
    posed = cloud_pieces(bent @ turn * np.linalg.det(turn)), cloud_pieces(bent, 1)
    rows = [table_pieces(z) for z in clouds.gaussians(200, 5, rng)]
    size = (13, 9, 8)
    solid = cell_pieces(tetrahedra(bump(size, 0.4)))
    images = extent_pieces(bump(size, 0.3), "Block"), extent_pieces(bump(size, 0.7), "YSlab")
    cells = [extent_pieces(bump((20, 31, 1), c, True), "XSlab") for c in (0.3, 0.6)]
    flow = {"time": 1.0, "TimeStep": 0.25, "Duration": 1.0}
    return {
        "stand-ins": gap("Distance", apart, "Velocity"),
        "grid": gap("Distance", near, "Velocity"),
        "kernel": gap("Distance", near, "Velocity", loss="Energy"),
        "distances": gap("Distance", apart, "Distance", "PercentileDistance", loss="Hausdorff"),
        "areas": gap("Distance", meshes, "Velocity", WeightByArea=True, loss="Energy"),
        "faces": gap("Distance", meshes, "Velocity", loss="Surface"),
        "exact": gap("Distance", few, "Velocity", loss="ExactTransport"),
        "table": gap("Distance", rows, "Velocity", "MeanDistance", loss="Chamfer"),
        "seams": gap("GradientFlow", meshes, "Points", loss="Chamfer", **flow),
        "flow": gap("GradientFlow", apart, "Points", **flow),
        "plan": gap("TransportPlan", few, "Extra"),
        "pose": gap("Registration", posed, "Points", "Overlap"),
        "surface": gap("SurfaceDistance", (apart[0], meshes[1]), "SignedDistance", "RmsDistance"),
        "solid": gap(
            "SurfaceDistance", (meshes[0], solid), "SignedDistance", "ShareBelowTolerance"
        ),
        "field": gap("FieldTransport", images, "Displacement"),
        "frame": gap("FieldTransport", images, "Density", time=0.5, port=1, Reach=0.5),
        "period": gap("FieldTransport", images, "Density", time=0.5, port=1, Periodic=(1, 0, 1)),
        "cells": gap("FieldTransport", cells, "Displacement", Periodic=(0, 1, 0), Resolution=19),
        "deposit": gap("FieldTransport", (solid, images[1]), "Displacement", Resolution=14),
    }


def unlike():
    """One rank has only scalar code, as an older processor would."""
    if RANK == 1:
        highway = ctypes.CDLL(ctypes.util.find_library("hwy"))
        highway["_ZN3hwy14DisableTargetsEl"](ctypes.c_int64(-1))
    return agreement()


def listen(algorithm, event):
    heard = []

    def hear(caller, name, text):
        heard.append(text)

    hear.CallDataType = "string0"
    algorithm.AddObserver(event, hear)
    return heard


def faults():
    """Each case's count of output points, and the filter's own messages."""
    x = np.random.default_rng(0).random((20000, 3))
    weights = np.full(len(x), -1.0 if RANK == RANKS - 1 else 1.0)
    pieces = cloud_pieces(x, w=weights)[1], cloud_pieces(x**2, 1)[1]
    results = {}

    def update(case, algorithm):
        heard = listen(algorithm, "ErrorEvent")
        algorithm.Update()
        results[case] = algorithm.GetOutputDataObject(0).GetNumberOfPoints(), heard

    update("weights", connected("Distance", pieces, InputWeights="w"))
    stopped = connected("Distance", pieces)
    tag = stopped.AddObserver(
        "ProgressEvent",
        lambda caller, _: caller.SetAbortExecute(RANK == 2 and caller.GetProgress() < 1),
    )
    update("abort", stopped)
    stopped.RemoveObserver(tag)
    update("again", stopped)
    results["own"] = pieces[0].GetNumberOfPoints()

    large = vtkImageData()
    large.SetDimensions(*(2000, 2000, 2000) if RANK == 0 else (0, 0, 0))
    update("memory", connected("DiffusionMap", [large]))
    return results


def binding():
    x = np.random.default_rng(0).random((100, 3))
    heard = []
    for _ in range(2):
        algorithm = connected("Distance", (polydata(x), polydata(x + 1)))
        heard.append(listen(algorithm, "WarningEvent"))
        algorithm.Update()
    return heard


if __name__ == "__main__":
    Path(f"{sys.argv[1]}.{RANK}").write_bytes(pickle.dumps(globals()[sys.argv[2]]()))

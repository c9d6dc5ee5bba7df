"""Every filter with its defaults, at a size that is asked for. filters.py calls `sized`."""

import tempfile
import time
from pathlib import Path
from typing import Any

import meshes
import numpy as np
from atlas_scores import families, open_folder
from ours import resident
from paraview import simple
from support import produce

Proxy = Any


def peak_memory() -> str:
    """Of this process alone: `getrusage` would start from the peak of its parent."""
    return f"{resident('VmHWM:') / 2**30:.1f} GB"


def surfaces(name: str, size: int) -> list[Any]:
    """Samples of a sphere, and of an ellipsoid apart from it or else of the same sphere."""
    sphere = simple.Sphere(Radius=0.3, ThetaResolution=200, PhiResolution=200)
    other = simple.Transform(Input=sphere)
    if name == "apart":
        other.Transform.Scale = [0.35 / 0.3, 0.25 / 0.3, 0.5]
        other.Transform.Translate = [0.2, 0.15, 0.1]
    return [
        simple.SampleDensity(Input=surface, NumberOfPoints=size, Seed=seed)
        for seed, surface in enumerate((sphere, other))
    ]


def blobs(cells: int, count: int, mesh: Any = meshes.image) -> list[Any]:
    """Gaussians at different places, on a cube of about so many cells."""
    side = round(cells ** (1 / 3))
    centers = np.linspace([0.35, 0.4, 0.45], [0.65, 0.55, 0.5], count)
    return [meshes.painted(mesh((side,) * 3), meshes.gaussian(c, 0.1)) for c in centers]


def of_clouds(name: str, size: int, choice: str) -> Proxy:
    x, y = surfaces("apart", size)
    inputs = {
        "SampleDensity": {"Input": y.Input, "NumberOfPoints": size},
        "DiffusionMap": {"Input": y},
        "WassersteinBarycenter": {"Input": [x, y]},
        "SurfaceDistance": {"Input": x, "Target": y.Input},
        "PointCloudRegistration": {"Input": x, "Target": y, "Model": choice},
    }
    return getattr(simple, name)(**inputs.get(name, {"Input": x, "Target": y, "Loss": choice}))


def of_fields(name: str, size: int, choice: str, folder: Path) -> Proxy:
    if name == "TemporalTransport":
        return simple.TemporalTransport(Input=meshes.series(folder, blobs(size, 2)))
    if name == "FieldTransport":
        pair = blobs(size // 6, 2, meshes.simplices) if choice else blobs(size, 2)
        return simple.FieldTransport(Input=produce(pair[0]), Target=produce(pair[1]))
    members = list(map(produce, blobs(size, 4)))
    return getattr(simple, name)(Input=members, Density=["POINTS", "rho"])


def of_bundles(name: str, size: int) -> Proxy:
    strip = simple.FiberBundle(BaseResolution=size // 50, FiberResolution=50)
    if name == "BuildFiberBundle":
        arrays = {key: ["POINTS", key] for key in ("BaseCoordinates", "FiberCoordinates")}
        return simple.BuildFiberBundle(Input=strip, **arrays)
    return strip if name == "FiberBundle" else getattr(simple, name)(Input=strip)


def of_shapes(name: str, size: int, folder: Path) -> Proxy:
    families.save(families.collection(size, families=10, closed=True, spread=0.4), folder)
    reader = open_folder(folder)
    if name == "ShapeCollectionReader":
        return reader
    match = simple.MatchShapes(Input=reader)
    if name == "MatchShapes":
        return match
    source = simple.OutputPort(match, 2) if name == "ShapeSpace" else match
    if name != "ApplyShapeModel":
        return getattr(simple, name)(Input=source, Bundle=simple.OutputPort(match, 1))
    few = simple.ExtractBlock(Input=reader, Selectors=[f"/Root/shape{k:04}" for k in range(5)])
    match = simple.MatchShapes(Input=few)
    model = simple.ShapeModel(Input=match, Bundle=simple.OutputPort(match, 1))
    return simple.ApplyShapeModel(Input=model, Specimens=reader)


def sized(count: str, unit: str, name: str, choice: str = "") -> dict[str, Any]:
    """One that plays in time gives its last step. An abort is seen with each report of progress."""
    with tempfile.TemporaryDirectory() as folder:
        source = {
            "points": lambda: of_clouds(name, int(count), choice),
            "cells": lambda: of_fields(name, int(count), choice, Path(folder)),
            "fiber points": lambda: of_bundles(name, int(count)),
            "shapes": lambda: of_shapes(name, int(count), Path(folder)),
        }[unit]()
        algorithm = source.GetClientSideObject()
        for port in range(algorithm.GetNumberOfInputPorts()):
            for k in range(algorithm.GetNumberOfInputConnections(port)):
                algorithm.GetInputAlgorithm(port, k).Update()
        moments = [time.perf_counter()]
        algorithm.AddObserver("ProgressEvent", lambda *_: moments.append(time.perf_counter()))
        algorithm.AddObserver("WarningEvent", lambda *_: None)
        algorithm.UpdateTimeStep(0.5 if unit == "cells" else 1e9)
        moments.append(time.perf_counter())
    note = f"{peak_memory()}, an abort waits {np.diff(moments).max():.2f} s at most"
    return {"seconds": moments[-1] - moments[0], "note": note}

"""Runs the main filters in pvpython, and saves all that they give: plugin_job.py FILE [LOADER]"""

import runpy
import sys
from pathlib import Path

import numpy as np
from paraview import simple

sys.path += [str(Path(__file__).parent), str(Path(__file__).resolve().parents[1] / "Python")]
for loader in sys.argv[2:]:
    runpy.run_path(loader)

import meshes  # noqa: E402
import support as s  # noqa: E402
from solids import moved, pose, torus  # noqa: E402

rng = np.random.default_rng(0)
saved = {}
X, Y = rng.random((150, 3)), rng.random((120, 3)) + 0.5
PART = torus()


def save(case, source, time=None):
    algorithm = source.GetClientSideObject()
    saved[f"{case}/warnings"] = s.warnings(source) if time is None else ""
    source.UpdatePipelineInformation()
    saved[f"{case}/times"] = np.array(getattr(source, "TimestepValues", ()), float).ravel()
    for port in range(algorithm.GetNumberOfOutputPorts()):
        data = s.output(source, port, time)
        for k, leaf in enumerate([data] if data.IsA("vtkTable") else meshes.leaves(data)):
            where = f"{case}/{port}/{k}"
            if leaf.IsA("vtkDataSet") and leaf.GetNumberOfPoints():
                saved[f"{where}/positions"] = meshes.places(leaf)
            for kind in leaf.POINT, leaf.CELL, leaf.FIELD, leaf.ROW:
                arrays = leaf.GetAttributesAsFieldData(kind)
                for array in (
                    map(arrays.GetAbstractArray, range(arrays.GetNumberOfArrays()))
                    if arrays
                    else ()
                ):
                    saved[f"{where}/{kind}/{array.GetName()}"] = s.values(array)


def clouds(kind, **options):
    source = s.cloud(X, mass=rng.random(150))
    target = s.cloud(Y, heat=Y[:, 0], part=np.int32(Y[:, 1] > 1), rgb=np.uint8(100 * Y))
    return kind(Input=source, Target=target, **options)


def field(center, cells=False):
    """Rounded, since the last bits of an exponential depend on NumPy's version."""
    image, hill = meshes.image((32, 16)), meshes.gaussian(center)
    return s.produce(meshes.painted(image, lambda x: np.float32(hill(x)), cells))


distance = clouds(simple.PointCloudDistance, InputWeights=["POINTS", "mass"], Lengths="Absolute")
save("distance", distance)
distance.Loss.Blur = 0.2
save("distance with a changed blur", distance)
save("distance with a changed loss", s.with_loss(distance, "Gaussian Kernel", Scale=0.4))
blocks = s.produce(meshes.blocks(s.polydata(X[:50]), s.polydata(X[50:])))
save("distance of blocks", simple.PointCloudDistance(Input=blocks, Target=s.cloud(Y)))
solid = s.produce(meshes.simplices((3, 3, 3)))
save("deviation from a solid", simple.SurfaceDistance(Input=s.cloud(Y - 0.3), Target=solid))
sheet = s.produce(meshes.structured((6, 5)))
deviation = simple.SurfaceDistance(Input=sheet, Target=s.mesh(*PART), WeightByArea=1, Tolerance=0.1)
save("deviation of a grid", deviation)

flow = clouds(simple.PointCloudGradientFlow, TimeStep=0.25, Duration=2)
save("flow", flow, 1.5)
save("flow backwards", flow, 0.26)
save("plan", clouds(simple.TransportPlan), 0.5)
save("exact plan", s.with_loss(clouds(simple.TransportPlan), "Exact Transport"), 0.25)

moving = simple.TimeSource(XAmplitude=1)
save("moving input", simple.PointCloudDistance(Input=moving, Target=s.cloud(Y)), 1 / 3)
save("pinned input", simple.TransportPlan(Input=moving, Target=s.cloud(Y), InputTime=1 / 3), 1)

scan = s.triangles(moved(pose(rng), PART[0]), PART[1])
scan.GetPointData().SetNormals(s.numpy_to_vtk(np.tile([0.0, 0, 1], (800, 1)), deep=True))
scan.GetPointData().GetNormals().SetName("Normals")
fit = simple.PointCloudRegistration(Input=s.produce(scan), Target=s.mesh(*PART), ApplyTo=s.cloud(X))
save("registration", fit)
bent = simple.PointCloudRegistration(Input=s.mesh(*PART), Target=s.mesh(*torus(bump=0.2)))
bent.Model, bent.Start = "Smooth", "As Given"
save("smooth registration", bent)

save("field", simple.FieldTransport(Input=field([0.3, 0.4]), Target=field([0.6, 0.5])), 0.5)
ends = field([0.15, 0.4], True), field([0.85, 0.5], True)
save(
    "periodic cells",
    simple.FieldTransport(Input=ends[0], Target=ends[1], Periodic=[1, 0, 0], Reach=2),
    0.3,
)

save("diffusion", simple.DiffusionMap(Input=s.cloud(X * [3, 2, 1]), ShowEmbedding=1))
ids = np.arange(120)
bundle = s.polydata(Y * [3, 2, 1], FiberId=ids // 20 * 7)
bundle.SetLines(s.vtkCellArray())
for k in ids[:100]:
    bundle.GetLines().InsertNextCell(2, [k, k + 20])
s.with_arrays(
    bundle.GetCellData(), Weight=1 + rng.random(100), BaseDistance=1 + ids[:100] // 20 / 9
)
save("bundle", simple.HorizontalDiffusionMap(Input=s.produce(bundle), FiberBandwidth=1))

aborted = clouds(simple.PointCloudDistance)
running = aborted.GetClientSideObject()
stopper = running.AddObserver("ProgressEvent", lambda *_: running.SetAbortExecute(1))
running.Update()
assert running.GetOutputDataObject(0).GetNumberOfPoints() == 0
running.RemoveObserver(stopper)
save("update after an abort", aborted)

saved["bad blur"] = s.refusal(s.with_loss(clouds(simple.PointCloudDistance), "Sinkhorn", Blur=0))
saved["bad step"] = s.refusal(clouds(simple.PointCloudGradientFlow, TimeStep=0))
holed = simple.PointCloudDistance(Input=s.cloud([*X, [np.nan] * 3]), Target=s.cloud(Y))
saved["invalid point"] = s.refusal(holed)
holed.SkipInvalidPoints = 1
save("skipped point", holed)
cut_short = s.with_loss(clouds(simple.PointCloudDistance), "Sinkhorn", MaximumIterations=1)
saved["cut short"] = s.warnings(cut_short)

if sys.argv[2:]:
    pair = [
        s.produce(meshes.painted(meshes.simplices((16, 16), 1), meshes.gaussian([x, 0.5])))
        for x in (0.3, 0.6)
    ]
    saved["advice/mesh"] = s.refusal(simple.FieldTransport(Input=pair[0], Target=pair[1]))
    pair = [simple.ResampleToImage(Input=mesh, SamplingDimensions=[40, 40, 1]) for mesh in pair]
    resampled = simple.FieldTransport(Input=pair[0], Target=pair[1], InputDensity=["POINTS", "rho"])
    saved["advice/resampled"] = s.field(s.output(resampled), "LossDistance")
    saved["advice/native"] = hasattr(simple, "MatchShapes")

np.savez(sys.argv[1], **saved)

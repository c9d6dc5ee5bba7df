"""A scan of a machined part against its model: registration, then the signed deviation."""

import numpy as np
import samples
from gallery import GRAY, Canvas, Pictures, Proxy, canvas, fetch, number
from legends import ORANGE, Scale, call_out, key, signed
from paraview import simple
from PIL import Image
from samples.bracket import BOSS, DENT
from sheets import column, row, sheet, text, titled
from vtkmodules.util.numpy_support import vtk_to_numpy

TOLERANCE = 0.1
DEVIATION = Scale(
    "Signed distance (mm)",
    (-0.5, -0.3, -0.1, 0.1, 0.3, 0.5),
    {
        -0.5: (30, 50, 190),
        -TOLERANCE - 0.02: (70, 200, 235),
        -TOLERANCE + 0.02: (125, 200, 135),
        TOLERANCE - 0.02: (125, 200, 135),
        TOLERANCE + 0.02: (250, 225, 70),
        0.5: (215, 30, 30),
    },
)
EYE, UP = (0.45, -1, 0.85), (0, 0, 1)
# Where to look for the largest deviation, and where in the picture to write it.
FAULTS = {
    "Dent": (DENT, (230, 40)),
    "Warp": ((-59, -35, 10), (100, 500)),
    "Boss out of place": ((BOSS[0] + 11, BOSS[1] - 3, 16), (635, 572)),
}


def as_given(stage: Canvas, scan: Proxy, model: Proxy) -> Image.Image:
    stage.resize(320, 280)
    stage.show(model)
    stage.show(scan, color=ORANGE)
    stage.look((0, 0, 34), 140, EYE, UP)
    return column([stage.snap(), key({"Model": GRAY, "Scan": ORANGE})])


def color_map(stage: Canvas, deviation: Proxy) -> Image.Image:
    stage.resize(760, 590)
    stage.show(deviation, "SignedDistance", DEVIATION)
    stage.look((0, 0, 20), 126, EYE, UP)
    picture, scan = stage.snap(), fetch(deviation)
    points = vtk_to_numpy(scan.GetPoints().GetData())
    values = vtk_to_numpy(scan.GetPointData().GetArray("SignedDistance"))
    for name, (place, box) in FAULTS.items():
        worst = np.argmax(np.abs(values) * (np.linalg.norm(points - place, axis=1) < 3))
        call_out(picture, f"{name}: {signed(values[worst])} mm", stage.pixel(points[worst]), box)
    return picture


def report(deviation: Proxy) -> Image.Image:
    values = vtk_to_numpy(fetch(deviation).GetPointData().GetArray("SignedDistance"))
    within, rms = (number(deviation, name) for name in ("ShareWithinTolerance", "RmsDistance"))
    summary = f"{within:.0%} within ±{TOLERANCE} mm, RMS {rms:.2f} mm"
    return titled(f"{len(values):,} points", column([text(summary), DEVIATION.bar(280, values)]))


def pictures() -> Pictures:
    with canvas(760, 590) as stage:
        scan, model = samples.scan(), samples.model()
        fit = simple.PointCloudRegistration(Input=scan, Target=model)
        deviation = simple.SurfaceDistance(Input=fit, Target=model, Tolerance=TOLERANCE)
        side = column([titled("As given", as_given(stage, scan, model)), report(deviation)], 36, 0)
        body = row([color_map(stage, deviation), side], 20)
        yield "inspection", sheet("A scanned bracket against its model", body)

"""The README's animation: an inspection, a field, a mode and a flow, side by side."""

import fields
import flows
import inspection
import model
import numpy as np
import samples
from gallery import FLAT, Canvas, Pictures, canvas, fetch, smooth
from legends import ORANGE, Scale
from paraview import simple
from PIL import Image
from samples.solids import rotation
from sheets import column, margined, row, text
from vtkmodules.util.numpy_support import vtk_to_numpy

FRAMES, HEIGHT = 48, 290
Film = list[Image.Image]


def labelled(title: str, film: Film, scale: Scale) -> Film:
    heading, bar = text(title, 16, bold=True), scale.bar(200)
    held = film + film[-1:] * (FRAMES - len(film))
    return [column([heading, frame, bar], 6) for frame in held]


def eased(count: int) -> list[float]:
    return ((1 - np.cos(np.linspace(0, np.pi, count))) / 2).tolist()


def part(stage: Canvas) -> Film:
    """The search finds the pose in one jump. Here the scan glides to it."""
    scan, cad = samples.scan(), samples.model()
    fit = simple.PointCloudRegistration(Input=scan, Target=cad)
    matrix = vtk_to_numpy(fetch(fit).GetFieldData().GetArray("Matrix")).reshape(4, 4)
    turn = matrix[:3, :3]
    axis, degrees = (
        (turn - turn.T)[[2, 0, 1], [1, 2, 0]],
        np.degrees(np.arccos((turn.trace() - 1) / 2)),
    )
    stage.look((0, 0, 28), 140, inspection.EYE, inspection.UP)
    stage.show(cad)
    display, film = stage.show(scan, color=ORANGE), []
    for share in eased(16):
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = rotation(axis, share * degrees), share * matrix[:3, 3]
        display.UserTransform = pose.ravel().tolist()
        film.append(stage.snap(keep=share < 1))
    stage.show(
        simple.SurfaceDistance(Input=fit, Target=cad), "SignedDistance", inspection.DEVIATION
    )
    result = stage.snap()
    film = film[:1] * 3 + film + [Image.blend(film[-1], result, share) for share in eased(7)]
    return labelled("Inspect a scan", film, inspection.DEVIATION)


def field(stage: Canvas) -> Film:
    between = simple.TemporalTransport(Input=samples.tank([3, 5, 7, 9]))
    stage.show(between, "Dye", fields.DYE, **fields.FIELD)
    stage.look((80, 118, 0), 132)
    film = [stage.snap(time, keep=True) for time in np.linspace(3, 9, 40).tolist()]
    return labelled("Move a field between steps", film, fields.DYE)


def mode(stage: Canvas) -> Film:
    bones = model.fitted()
    model.from_the_front(stage, bones, 190, rise=135)
    stage.show(smooth(simple.OutputPort(bones, 4)), "ModeOutward", model.MODE)
    film = [stage.snap(6 * share - 3, keep=True) for share in eased(FRAMES // 2)]
    return labelled("Model a shape", film + film[::-1], model.MODE)


def flow(stage: Canvas) -> Film:
    wrench = samples.cloud("Wrench")
    moving = simple.PointCloudGradientFlow(Input=samples.gear(), Target=wrench, TimeStep=0.125)
    moving.Lengths, moving.Loss.Blur = "Absolute", 0.01
    stage.show(wrench, PointSize=6, lift=-0.01, **FLAT)
    stage.show(moving, "Start", flows.START, PointSize=6, **FLAT)
    stage.look((0.5, 0.5, 0), 1.1)
    film = [stage.snap(0.125 * step, keep=True) for step in range(36)]
    return labelled("Transport a cloud", film[:1] * 4 + film, flows.START)


def pictures() -> Pictures:
    films = []
    for film, width in ((part, 330), (field, 250), (mode, 200), (flow, 260)):
        with canvas(width, HEIGHT) as stage:
            films.append(film(stage))
    yield "overview", [margined(row(frames, 4)) for frames in zip(*films, strict=True)]

"""A shape model of thigh bones: its first modes, and where two groups differ."""

import numpy as np
from folders import frame, matched
from gallery import Canvas, Pictures, Proxy, canvas, fetch, number, smooth
from legends import IVORY, Scale, signed
from paraview import simple
from PIL import Image
from samples import femora
from samples.solids import vertices
from sheets import panels, row, sheet, titled
from vtkmodules.util.numpy_support import vtk_to_numpy

COUNT = 12
INWARD, OUTWARD = (35, 90, 190), (205, 40, 35)
MODE = Scale("Outward change (mm per SD)", (-4, -2, 0, 2, 4), {-4: INWARD, 0: IVORY, 4: OUTWARD})
EFFECT = Scale("Outward change (mm)", (-8, -4, 0, 4, 8), {-8: INWARD, 0: IVORY, 8: OUTWARD})
VARIATION = Scale("Standard deviation (mm)", (0, 2, 4, 6, 8))
P_VALUE = Scale(
    "Corrected p",
    (0, 0.05, 0.1),
    {0: (110, 20, 130), 0.05: (225, 150, 215), 0.0501: IVORY, 0.1: IVORY},
)


def from_the_front(stage: Canvas, mean: Proxy, height: float, rise: float = 0) -> None:
    """The mean has no set pose. Its head is the part that lies farthest from its long axis."""
    points = vertices(fetch(mean))
    center = points.mean(0)
    axis = np.linalg.svd(points - center, full_matrices=False)[2][0]
    head = (points - center)[np.linalg.norm(np.cross(points - center, axis), axis=1).argmax()]
    right, up, front = frame(axis * np.sign(axis @ head), head)
    middle = ((points @ up).min() + (points @ up).max()) / 2 - center @ up
    stage.look(
        (center + (middle + rise) * up + 7 * right).tolist(), height, front.tolist(), up.tolist()
    )


def modes(stage: Canvas, model: Proxy) -> Image.Image:
    shares = vtk_to_numpy(fetch(simple.OutputPort(model, 5)).GetColumnByName("Share")).tolist()
    bone, parts = smooth(simple.OutputPort(model, 4)), []
    from_the_front(stage, model, 460)
    for mode in (1, 2, 3):
        model.Mode, frames = mode, {}
        for time in (-3, 0, 3):
            stage.show(bone, "ModeOutward", MODE)
            frames[f"{signed(time, '+d')} SD" if time else "Mean"] = stage.snap(time)
        parts.append(
            titled(f"Mode {mode}: {shares[mode - 1]:.0%} of the variance", panels(frames, 0))
        )
    return sheet(f"A shape model of {COUNT} generated thigh bones", row(parts, 24), MODE.bar(340))


def groups(stage: Canvas, model: Proxy) -> Image.Image:
    stage.resize(300, 330)
    from_the_front(stage, model, 170, rise=135)
    mean, parts = smooth(model), []
    for caption, name, scale in (
        ("Where all bones vary", "Variation", VARIATION),
        ("From typical to varus", "EffectOutward", EFFECT),
        ("Where that is significant", "CorrectedP", P_VALUE),
    ):
        stage.show(mean, name, scale)
        parts.append(scale.under(panels({caption: stage.snap()})))
    title = f"Two groups with different neck angles: p = {number(model, 'EffectP'):.3f}"
    return sheet(title, row(parts, 20))


def fitted() -> Proxy:
    with matched(femora.collection(COUNT)) as (match, _):
        model = simple.ShapeModel(Input=match, Bundle=simple.OutputPort(match, 1), Effect="family")
        model.UpdatePipeline()
    return model


def pictures() -> Pictures:
    with canvas(122, 460) as stage:
        model = fitted()
        yield "model", modes(stage, model)
        yield "model-groups", groups(stage, model)

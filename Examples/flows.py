"""The gradient flows of J. Feydy's "Minimizing a distance between two point clouds" (2022)."""

from gallery import DATA, Pictures, Proxy, canvas, expect_warnings, sheet
from paraview import simple
from PIL import Image

TIMES = (0, 0.25, 0.5, 1, 2, 5)
Loss = tuple[str, dict[str, float]]
SHEETS: dict[str, list[Loss]] = {
    "nearest": [("Paired", {}), ("Closest Point", {}), ("Chamfer", {})],
    "kernels": [
        *[("Gaussian Kernel", {"Scale": scale}) for scale in (1, 0.5, 0.1)],
        ("Exponential Kernel", {"Scale": 0.2}),
        ("Energy", {}),
    ],
    "sinkhorn": [("Sinkhorn", {"Blur": 0.01}), ("Sinkhorn", {"Blur": 0.2})],
}


def sample(picture: str) -> Proxy:
    reader = simple.PNGSeriesReader(FileNames=[str(DATA / f"{picture}.png")])
    return simple.SampleDensity(Input=reader, NumberOfPoints=1000)


def film(loss: Loss, target_picture: str) -> dict[str, Image.Image]:
    with canvas(220) as stage:
        source = simple.Calculator(
            Input=sample("disc"),
            Function="cos(10 * coordsX) * cos(10 * coordsY)",
            ResultArrayName="Color",
        )
        target = sample(target_picture)
        flow = simple.PointCloudGradientFlow(Input=source, Target=target, Lengths="Absolute")
        flow.Loss = loss[0]
        for name, value in loss[1].items():
            setattr(flow.Loss, name, value)
        if loss[0] == "Chamfer":
            expect_warnings(flow)  # A few points feel the whole target, and overshoot.
        arrows = simple.Glyph(
            Input=flow,
            GlyphType="2D Glyph",
            OrientationArray=["POINTS", "Velocity"],
            ScaleArray=["POINTS", "Velocity"],
            ScaleFactor=0.25,
            GlyphMode="Every Nth Point",
            Stride=12,
        )
        arrows.GlyphType.Center = [0.5, 0, 0]  # The tail is at the point.

        stage.show(target, PointSize=5, lift=-0.01)
        stage.show(flow, "Color", (-1, 1), PointSize=5)
        stage.show(arrows, DiffuseColor=[0.1] * 3, Ambient=0, LineWidth=1.5, lift=0.01)
        stage.look(bounds=(0, 1, 0, 1, 0, 0), zoom=1.3)
        return {f"t = {time}": stage.snap(time) for time in TIMES}


def title(loss: Loss) -> str:
    return ", ".join([loss[0], *(f"{name.lower()} {value}" for name, value in loss[1].items())])


def pictures() -> Pictures:
    for name, losses in SHEETS.items():
        yield f"flows-{name}", sheet({title(loss): film(loss, "crescent") for loss in losses})
    rivals: list[Loss] = [("Chamfer", {}), ("Energy", {}), ("Sinkhorn", {"Blur": 0.01})]
    yield "flows-islands", sheet({title(loss): film(loss, "islands") for loss in rivals})

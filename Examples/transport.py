"""Registration, a transport plan, barycenters, and distances along a flow."""

from typing import Any

from flows import sample
from gallery import Canvas, Pictures, Proxy, canvas, sheet
from paraview import simple
from PIL import Image

ORANGE: dict[str, Any] = {"DiffuseColor": [1, 0.5, 0.1], "AmbientColor": [1, 0.5, 0.1]}
SQUARE = (0, 1, 0, 1, 0, 0)


def pebble(bend: float) -> Proxy:
    ball = simple.Sphere(Radius=1, ThetaResolution=120, PhiResolution=80)
    bumps = (
        "(1 + 0.15 * sin(5 * coordsX + 1) * cos(4 * coordsY) + 0.1 * sin(6 * coordsZ + coordsX))"
    )
    stretched = "(1.3 * coordsX * iHat + coordsY * jHat + 0.8 * coordsZ * kHat)"
    function = f"{bumps} * {stretched} + {bend} * cos(2 * coordsX) * jHat"
    return simple.GenerateSurfaceNormals(
        Input=simple.Calculator(Input=ball, CoordinateResults=1, Function=function), Splitting=0
    )


def registration(stage: Canvas, source: Proxy, target: Proxy, model: str) -> dict[str, Image.Image]:
    fit = simple.PointCloudRegistration(Input=source, Target=target, Model=model, NumberOfFrames=20)
    panels = {}
    for caption, time in (("as given", 0), ("two steps on", 0.15), ("the result", 1)):
        stage.clear()
        stage.show(target)
        stage.show(fit, None, None, Representation="Wireframe", **ORANGE)
        stage.look(bounds=(-1.6, 1.6, -1.6, 1.6, 0, 0), zoom=1.1)
        panels[caption] = stage.snap(time)
    stage.clear()
    stage.show(fit, "Residual", (0, 0.05))
    panels["by residual, 0 to 0.05"] = stage.snap(1)
    return panels


def flat(stage: Canvas, time: float = 0) -> Image.Image:
    stage.look(bounds=SQUARE, zoom=1.3)
    picture = stage.snap(time)
    stage.clear()
    return picture


def plan_panels(stage: Canvas) -> dict[str, Image.Image]:
    disc = sample("disc")
    islands = simple.Elevation(Input=sample("islands"), LowPoint=[0, 1, 0], HighPoint=[1, 0, 0])
    plan = simple.TransportPlan(Input=disc, Target=islands, Loss="Exact Transport")
    stage.show(simple.OutputPort(plan, 1), Opacity=0.25)
    for points in (plan, islands):
        stage.show(points, "Elevation", (0, 1), PointSize=5, lift=0.01)
    panels = {"lines, and colors carried back": flat(stage)}
    for time in (0.3, 0.7):
        stage.show(simple.OutputPort(plan, 2), "Elevation", (0, 1), PointSize=5)
        panels[f"t = {time}"] = flat(stage, time)
    partial = simple.TransportPlan(Input=disc, Target=islands)
    partial.Loss.Reach = 0.3
    for port in (0, 3):
        stage.show(simple.OutputPort(partial, port), "Unmatched", (0, 1), PointSize=5)
    panels["unmatched mass, with a reach"] = flat(stage)
    return panels


def barycenters(stage: Canvas) -> dict[str, Image.Image]:
    clouds, panels = [sample(name) for name in ("disc", "crescent", "islands")], {}
    for weights in ((1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 1, 1), (0, 0, 1), (1, 1, 1)):
        stage.show(
            simple.WassersteinBarycenter(Input=clouds, Weights=list(weights)),
            None,
            None,
            PointSize=4,
            **ORANGE,
        )
        panels[" : ".join(map(str, weights))] = flat(stage)
    return panels


def tracking(stage: Canvas) -> dict[str, Image.Image]:
    target, panels = sample("islands"), {}
    flow = simple.PointCloudGradientFlow(
        Input=sample("disc"), Target=target, Loss="Closest Point", TimeStep=0.25
    )
    distance = simple.PointCloudDistance(Input=flow, Target=target)
    for time in (0, 0.5, 1, 5):
        stage.show(target, PointSize=4, lift=-0.01)
        stage.show(distance, "Distance", (0, 0.3), PointSize=6)
        picture = flat(stage, time)
        mean, transport = (
            distance.FieldData[name].GetRange()[0] for name in ("MeanDistance", "LossDistance")
        )
        panels[f"mean {mean:.2f}, transport {transport:.2f}"] = picture
    return panels


def pictures() -> Pictures:
    with canvas() as stage:
        target = pebble(0)
        part = simple.Transform(Input=simple.Clip(Input=pebble(0)))
        part.Transform.Rotate, part.Transform.Translate = [60, 110, 20], [0.8, 0.7, 1]
        rows = {"Rigid, half a shape from any pose": registration(stage, part, target, "Rigid")}
        rows["Smooth"] = registration(stage, pebble(0.3), target, "Smooth")
        yield "registration", sheet(rows)
        stage.clear()
        yield "plan", sheet({"From a disc to three islands": plan_panels(stage)})
        yield "tracking", sheet({"A flow that only seems to arrive": tracking(stage)})
    with canvas(200) as stage:
        yield "barycenters", sheet({"A disc, a crescent and islands": barycenters(stage)})

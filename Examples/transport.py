"""Registration, a transport plan, barycenters, and distances along a flow."""

import samples
from charts import Axis, chart
from gallery import FLAT, GRAY, Canvas, Pictures, Proxy, canvas, number, smooth
from inspection import EYE, UP
from legends import BLUE, GREEN, ORANGE, PURPLE, Scale, key
from paraview import simple
from PIL import Image
from sheets import column, framed, panels, row, sheet, titled

RESIDUAL = Scale(
    "Residual (mm)",
    (0, 0.1, 0.2, 0.3, 0.4, 0.5),
    {0: (225, 232, 240), 0.15: (250, 205, 90), 0.5: (200, 30, 35)},
)
LENGTH = Scale("Length of the move", (0.4, 0.5, 0.6, 0.7), "Turbo")
UNMATCHED = Scale("Unmatched share", (0, 0.5, 1), "Plasma (matplotlib)")
GAP = Scale("Distance to the nearest nut", (0, 0.2, 0.4, 0.6), "Turbo")
DOTS, FINE = ({"PointSize": size, **FLAT} for size in (5, 3))


def fitting(stage: Canvas, source: Proxy, target: Proxy, fit: Proxy) -> Image.Image:
    steps = {}
    for caption, moving in (("As given", source), ("Registered", fit)):
        stage.show(target)
        stage.show(moving, color=ORANGE)
        steps[caption] = stage.snap()
    stage.show(fit, "Residual", RESIDUAL)
    return panels({**steps, "Residual": stage.snap()})


def registration(stage: Canvas) -> Image.Image:
    model, piece = samples.model(), samples.half_scan()
    stage.look((0, 0, 32), 135, EYE, UP)
    rigid = fitting(stage, piece, model, simple.PointCloudRegistration(Input=piece, Target=model))

    bone = smooth(samples.femur("Input", neck=112, girth=0.9, bow=12))
    other = smooth(samples.femur("Target", neck=138, girth=1.1, bow=0))
    fit = simple.PointCloudRegistration(Input=bone, Target=other, Model="Smooth", Start="As Given")
    stage.look((20, 0, 340), 170, (0.1, -1, 0), UP)
    return sheet(
        "Registration",
        titled("Rigid: half a scan onto its model", rigid),
        titled("Smooth: one thigh bone onto another", fitting(stage, bone, other, fit)),
        row([key({"Input": ORANGE, "Target": GRAY}), RESIDUAL.bar()], 60, 0),
    )


def plan(stage: Canvas, gear: Proxy, nuts: Proxy) -> Image.Image:
    exact = simple.TransportPlan(Input=gear, Target=nuts, Loss="Exact Transport")
    few = simple.MaskPoints(Input=exact, OnRatio=37)
    lines = simple.Glyph(Input=few, GlyphType="Line", GlyphMode="All Points")
    lines.OrientationArray = lines.ScaleArray = ["POINTS", "Displacement"]
    lines.ScaleFactor, lines.GlyphType.Point1, lines.GlyphType.Point2 = 1, [0, 0, 0], [1, 0, 0]
    stage.show(lines, color=(70, 80, 95), lift=0.01, **FLAT)
    frames = {}
    for caption, time in (("A sample of lines", 0), ("Half way", 0.5), ("Arrived", 1)):
        stage.show(nuts, lift=-0.01, **DOTS)
        stage.show(simple.OutputPort(exact, 2), "DisplacementLength", LENGTH, **DOTS)
        frames[caption] = framed(stage.snap(time))
    partial = simple.TransportPlan(Input=gear, Target=nuts)
    partial.Loss.Reach = 0.4
    for port in (0, 3):
        stage.show(simple.OutputPort(partial, port), "Unmatched", UNMATCHED, **DOTS)
    reach = panels({"Sinkhorn with a reach": framed(stage.snap())})
    parts = [LENGTH.under(panels(frames), 300), UNMATCHED.under(reach)]
    return sheet("The cheapest way to make three nuts of a gear", row(parts, 24))


def tracking(stage: Canvas, gear: Proxy, nuts: Proxy) -> Image.Image:
    flow = simple.PointCloudGradientFlow(
        Input=gear, Target=nuts, Loss="Closest Point", TimeStep=0.25
    )
    distance, frames = simple.PointCloudDistance(Input=flow, Target=nuts), {}
    for time in (0, 1, 5):
        stage.show(nuts, lift=-0.01, **DOTS)
        stage.show(distance, "Distance", GAP, PointSize=7, **FLAT)
        frames[f"t = {time}"] = framed(stage.snap(time))
    curves = {
        color: [(time, number(distance, name, time)) for time in (0, 0.25, 0.5, 1, 1.5, 2, 3, 4, 5)]
        for color, name in ((BLUE, "LossDistance"), (ORANGE, "MeanDistance"))
    }
    plot = chart(
        (320, 285), Axis("Time", range(6)), Axis("Distance", (0, 0.2, 0.4, 0.6, 0.8)), curves
    )
    plot = column([plot, key({"By transport": BLUE, "To the nearest point": ORANGE})], 10)
    return sheet(
        "A flow that only seems to arrive", row([GAP.under(panels(frames), 300), plot], 20, 0)
    )


def barycenters(stage: Canvas) -> Image.Image:
    clouds, colors = samples.wrenches(), {"First": BLUE, "Second": GREEN, "Third": PURPLE}
    for cloud, color in zip(clouds, colors.values(), strict=True):
        stage.show(cloud, color=color, **FINE)
    means = {"Three clouds": framed(stage.snap())}
    for weights in ((1, 1, 1), (4, 1, 1), (1, 1, 4)):
        for cloud in clouds:
            stage.show(cloud, color=(222, 226, 231), lift=-0.01, **FINE)
        mean = simple.WassersteinBarycenter(Input=clouds, Weights=list(weights))
        stage.show(mean, color=ORANGE, **FINE)
        means["Weights " + " : ".join(map(str, weights))] = framed(stage.snap())
    legend = key({**colors, "Barycenter": ORANGE})
    return sheet("The mean of three wrenches is a wrench", panels(means), legend)


def pictures() -> Pictures:
    with canvas(330, 270) as stage:
        yield "registration", registration(stage)
    with canvas(260, 260) as stage:
        gear, nuts = samples.cloud("Gear"), samples.cloud("Nuts")
        stage.look((0.5, 0.5, 0), 1.04)
        yield "plan", plan(stage, gear, nuts)
        yield "tracking", tracking(stage, gear, nuts)
        yield "barycenters", barycenters(stage)

"""The gradient flows of J. Feydy's "Minimizing a distance between two point clouds" (2022)."""

import samples
from gallery import FLAT, GRAY, Canvas, Pictures, Proxy, canvas, expect_warnings
from legends import Scale, key
from paraview import simple
from PIL import Image
from sheets import framed, panels, row, sheet, titled

TIMES = (0, 0.5, 1, 2, 5)
START = Scale("Start on the gear (degrees)", (-180, -90, 0, 90, 180), "Turbo")
Loss = tuple[str, dict[str, float]]
SHARP: Loss = ("Sinkhorn", {"Blur": 0.01})
GOALS = {"Wrench": "a wrench", "Nuts": "three nuts"}
SHEETS: dict[str, tuple[str, str, list[Loss]]] = {
    "sinkhorn": ("Transport", "Wrench", [SHARP, ("Sinkhorn", {"Blur": 0.2})]),
    "nearest": (
        "Nearest points",
        "Wrench",
        [("Paired", {}), ("Closest Point", {}), ("Chamfer", {})],
    ),
    "kernels": (
        "Kernels",
        "Wrench",
        [
            *[("Gaussian Kernel", {"Scale": scale}) for scale in (1, 0.1)],
            ("Exponential Kernel", {"Scale": 0.2}),
            ("Energy", {}),
        ],
    ),
    "islands": ("Three losses", "Nuts", [("Chamfer", {}), ("Energy", {}), SHARP]),
}


def film(stage: Canvas, source: Proxy, target: Proxy, loss: Loss) -> Image.Image:
    flow = simple.PointCloudGradientFlow(Input=source, Target=target, Lengths="Absolute")
    flow.Loss, settings = loss
    for name, value in settings.items():
        setattr(flow.Loss, name, value)
    if loss[0] == "Chamfer":
        expect_warnings(flow)  # A few points feel the whole target, and overshoot.
    stage.show(target, PointSize=5, lift=-0.01, **FLAT)
    stage.show(flow, "Start", START, PointSize=5, **FLAT)
    frames = {f"t = {time}": framed(stage.snap(time, keep=time != TIMES[-1])) for time in TIMES}
    title = ", ".join([loss[0], *(f"{name.lower()} {value}" for name, value in settings.items())])
    return titled(title, panels(frames))


def pictures() -> Pictures:
    for name, (title, shape, losses) in SHEETS.items():
        with canvas(210, 210) as stage:
            stage.look((0.5, 0.5, 0), 1.04)
            source, target = samples.gear(), samples.cloud(shape)
            films = [film(stage, source, target, loss) for loss in losses]
            legend = row([START.bar(), key({"Target": GRAY})], 40, 0)
            yield f"flows-{name}", sheet(f"{title}: from a gear to {GOALS[shape]}", *films, legend)

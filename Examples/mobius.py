"""Horizontal diffusion maps of a strip of 50 x 20 points, with eps 0.2 and delta 0.01."""

from gallery import FLAT, Canvas, Pictures, Proxy, canvas, expect_warnings
from legends import Scale
from paraview import simple
from PIL import Image
from sheets import panels, row, sheet, titled

ACROSS = Scale("v, across the strip", (-1, 0, 1), "Turbo")
KERNEL = Scale("Kernel", (0, 0.01, 0.02), "X Ray")
ALONG = Scale("u, along the strip (radians)", (0, 3.14, 6.28))


def seamless_strip() -> Proxy:
    """A strip as the post "Horizontal Diffusion Map" computes it: u is not periodic, so although
    it is drawn with a twist, it is a rectangle."""
    grid = simple.Plane(Origin=[0, 0, 0], Point1=[19, 0, 0], Point2=[0, 49, 0])
    grid.XResolution, grid.YResolution = 19, 49
    u = simple.Calculator(
        Input=grid, Function="round(coordsY) * 2 * acos(-1) / 50", ResultArrayName="BaseAngle"
    )
    v = simple.Calculator(Input=u, Function="round(coordsX) / 10 - 1", ResultArrayName="v")
    drawn = simple.Calculator(
        Input=v,
        CoordinateResults=1,
        Function="(1 + v * cos(BaseAngle / 2)) * (cos(BaseAngle) * iHat + sin(BaseAngle) * jHat)"
        " + v * sin(BaseAngle / 2) * kHat",
    )
    return simple.BuildFiberBundle(
        Input=drawn, BaseCoordinates=["POINTS", "BaseAngle"], FiberCoordinates=["POINTS", "v"]
    )


def maps(stage: Canvas, bundle: Proxy) -> Image.Image:
    def panel(source: Proxy, by: str, scale: Scale, **style: Proxy) -> Image.Image:
        stage.show(source, by, scale, **style)
        if scale is ACROSS:
            stage.fit((0.5, -1, 0.9) if not style else (1, -0.5, 0.6), (0, 0, 1))
        else:
            stage.fit(zoom=1.3)
        return stage.snap()

    def solve(kernel: str, embed: bool) -> Proxy:
        result = simple.HorizontalDiffusionMap(
            Input=bundle,
            Kernel=kernel,
            BaseBandwidth=0.2,
            FiberBandwidth=0.01,
            ShowEmbedding=embed,
            KernelImageSize=1000,
        )
        expect_warnings(result)  # The horizontal kernel alone never joins different v.
        return result

    dots = {"Representation": "Points", "PointSize": 8, **FLAT}
    v = "FiberCoordinates"
    solved = {kernel: solve(kernel, True) for kernel in ("Horizontal", "Coupled")}
    result = {"The strip": panel(solve("Coupled", False), v, ACROSS)}
    for kernel, embedding in solved.items():
        matrix = simple.OutputPort(embedding, 3)
        result[f"{kernel} kernel"] = panel(matrix, "Kernel", KERNEL, **FLAT)
    for kernel, embedding in solved.items():
        result[f"{kernel} map"] = panel(embedding, v, ACROSS, **dots)
    result["Base map"] = panel(simple.OutputPort(solved["Coupled"], 1), "BaseAngle", ALONG, **dots)
    return panels(result, 0)


def pictures() -> Pictures:
    with canvas(195, 195) as stage:
        legend = row([scale.bar(220) for scale in (ACROSS, KERNEL, ALONG)], 80)
        yield "mobius-seamless", sheet("With no seam", maps(stage, seamless_strip()), legend)
        kinds = ("Mobius Strip", "Cylinder")
        rows = [titled(kind, maps(stage, simple.FiberBundle(Type=kind))) for kind in kinds]
        yield "mobius", sheet("Horizontal diffusion maps see a twist", *rows, legend)

"""Horizontal diffusion maps of a strip of 50 x 20 points, with eps 0.2 and delta 0.01."""

from gallery import Canvas, Pictures, Proxy, canvas, expect_warnings, sheet
from paraview import simple
from PIL import Image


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


def panels(stage: Canvas, bundle: Proxy) -> dict[str, Image.Image]:
    def panel(source: Proxy, by: str, oblique: bool = False, **style: Proxy) -> Image.Image:
        stage.clear()
        stage.show(source, by, **style)
        if oblique:
            stage.look((0.5, -1, 0.9), (0, 0, 1), zoom=1.1)
        else:
            stage.look(zoom=1.3)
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

    dots: dict[str, Proxy] = {
        "Representation": "Points",
        "PointSize": 8,
        "Ambient": 1,
        "Diffuse": 0,
    }
    v = "FiberCoordinates"
    maps = {kernel: solve(kernel, True) for kernel in ("Horizontal", "Coupled")}
    result = {"the strip, by v": panel(solve("Coupled", False), v, oblique=True, span=(-1, 1))}
    for kernel, embedding in maps.items():
        matrix = simple.OutputPort(embedding, 3)
        result[f"{kernel.lower()} kernel"] = panel(matrix, "Kernel", span=(0, 0.1), colors="X Ray")
    for kernel, embedding in maps.items():
        result[f"{kernel.lower()} map, by v"] = panel(
            embedding, v, oblique=True, span=(-1, 1), **dots
        )
    base = simple.OutputPort(maps["Coupled"], 1)
    result["base map, by u"] = panel(base, "BaseAngle", span=(0, 6.3), **dots)
    return result


def pictures() -> Pictures:
    with canvas() as stage:
        yield "mobius-seamless", sheet({"With no seam": panels(stage, seamless_strip())})
        kinds = ("Mobius Strip", "Cylinder")
        yield "mobius", sheet({k: panels(stage, simple.FiberBundle(Type=k)) for k in kinds})

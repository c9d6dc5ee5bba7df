"""From a folder of molars to an atlas, a spreading spot and a plot of their kinds."""

from collections.abc import Callable
from typing import Any

from folders import frame, matched
from gallery import Canvas, Pictures, Proxy, canvas, fetch, smooth
from legends import BLUE, GREEN, IVORY, ORANGE, Scale, key
from paraview import simple
from PIL import Image, ImageColor
from samples import molars
from samples.solids import vertices
from sheets import framed, panels, row, sheet, titled

COUNT = 9
DISTINCT = "#38d #f83 #3b7 #e44 #97d #fc3 #3cc #f9c #ad5 #b75 #acf #89a"
PALETTE: dict[float, Any] = dict(enumerate(map(ImageColor.getrgb, DISTINCT.split())))
SEGMENT, LANDMARK = Scale("Segment", range(12), PALETTE), Scale("Landmark", range(7), PALETTE)
HEAT = Scale(
    "Heat (1 at each tooth's hottest)",
    (0, 0.5, 1),
    {0: IVORY, 0.4: (250, 170, 50), 1: (190, 20, 30)},
)
KINDS = dict(zip(molars.GROUPS, (BLUE, ORANGE, GREEN), strict=True))


def line_up(
    stage: Canvas,
    teeth: Proxy,
    prepare: Callable[[int], None] | None = None,
    time: float = 0,
    **style: Any,
) -> Image.Image:
    """A picture of each block. `prepare` is called with its number first."""
    one, pictures = simple.ExtractBlock(Input=teeth, Selectors=["/Root/shape0000"]), []
    stage.show(smooth(one), color=IVORY, **style)
    for k in range(COUNT):
        one.Selectors = [f"/Root/shape{k:04}"]
        if prepare:
            prepare(k)
        pictures.append(stage.snap(time, keep=k < COUNT - 1))
    return row(pictures, 0)


def atlas_sheet(stage: Canvas, files: Proxy, atlas: Proxy) -> Image.Image:
    given = line_up(stage, files, lambda k: stage.look(fetch(files).GetBlock(k).GetCenter(), 29))

    landmarks = simple.OutputPort(atlas, 1)
    marks = vertices(fetch(landmarks)).reshape(COUNT, -1, 3)
    mean = marks.mean(0)  # Five cusps, then the tips of the two roots.
    crown, roots = mean[:5].mean(0), mean[5:].mean(0)
    _, up, side = frame(crown - roots, mean[6] - mean[5])
    stage.look(((crown + roots) / 2).tolist(), 3.8, (side + 0.6 * up).tolist(), up.tolist())
    segments = line_up(stage, atlas, by="Segment", scale=SEGMENT, InterpolateScalarsBeforeMapping=0)

    numbered = simple.GenerateIds(Input=landmarks)
    numbered = simple.Calculator(Input=numbered, Function=f"PointIds % {len(mean)}")
    balls = simple.Glyph(Input=numbered, GlyphType="Sphere")
    balls.GlyphMode, balls.ScaleArray = "All Points", ["POINTS", "No scale array"]
    balls.ScaleFactor = 0.3
    own = simple.Threshold(Input=balls, Scalars=["POINTS", "PointIds"])

    def choose(k: int) -> None:
        own.LowerThreshold, own.UpperThreshold = k * len(mean), (k + 1) * len(mean) - 1

    stage.show(own, "Result", LANDMARK)
    carried = line_up(stage, atlas, choose)
    return sheet(
        f"An atlas of {COUNT} generated molars",
        titled("As read, in any pose", given),
        titled("Aligned, and cut into the same segments", segments),
        titled("With the first tooth's landmarks carried to all", carried),
        row([SEGMENT.swatches(), LANDMARK.swatches()], 50),
    )


def heat_sheet(stage: Canvas, bundle: Proxy, atlas: Proxy) -> Image.Image:
    cusp = fetch(simple.OutputPort(atlas, 1)).GetPoint(0)
    heat = simple.HorizontalHeatFlow(Input=bundle, Shapes=atlas, Spot=cusp)
    rows = [
        titled(f"Step {step}", line_up(stage, heat, time=step, by="RelativeHeat", scale=HEAT))
        for step in (0, 3)
    ]
    return sheet("A spot on one tooth finds its place on the others", *rows, HEAT.bar())


def space_sheet(stage: Canvas, match: Proxy) -> Image.Image:
    stage.resize(300, 260)
    space = simple.ShapeSpace(Input=simple.OutputPort(match, 2), Bundle=simple.OutputPort(match, 1))
    kind = simple.Calculator(Input=space, Function=f"floor(FiberId * {len(KINDS)} / {COUNT})")
    colors = Scale("", (0, 2), dict(enumerate(KINDS.values())))
    maps = {}
    for number, name in ((0, "Distance"), (1, "Diffusion map"), (4, "Untruncated base map")):
        method = simple.Threshold(Input=kind, Scalars=["POINTS", "MethodId"])
        method.LowerThreshold = method.UpperThreshold = number
        stage.show(method, "Result", colors, PointSize=26, RenderPointsAsSpheres=1)
        stage.fit(zoom=1.1)
        maps[name] = framed(stage.snap())
    return sheet("A point for each molar, by its kind", panels(maps, 16), key(KINDS))


def pictures() -> Pictures:
    with canvas(120, 160) as stage, matched(molars.collection(COUNT)) as (match, landmarks):
        bundle = simple.OutputPort(match, 1)
        atlas = simple.ShapeAtlas(
            Input=match, Bundle=bundle, LandmarksFile=landmarks, Layout="Overlaid"
        )
        yield "atlas", atlas_sheet(stage, match.Input, atlas)
        yield "atlas-heat", heat_sheet(stage, bundle, atlas)
        yield "atlas-space", space_sheet(stage, match)

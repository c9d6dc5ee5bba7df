"""From a folder of generated meshes to an atlas, a spreading spot and a plot of the families."""

import tempfile
from pathlib import Path

import families
from gallery import Canvas, Pictures, Proxy, canvas, sheet
from paraview import simple
from PIL import Image


def snap(stage: Canvas, zoom: float = 1.25, time: float | None = None) -> Image.Image:
    stage.look(zoom=zoom)
    picture = stage.snap(time)
    stage.clear()
    return picture


def atlas_panels(stage: Canvas, atlas: Proxy) -> dict[str, Image.Image]:
    stage.show(atlas, "Segment", (0, 11), InterpolateScalarsBeforeMapping=0)
    panels = {"segments": snap(stage)}
    stage.show(
        simple.Calculator(Input=atlas, Function="CommonCoordinates_X"), "Result", (-1.3, 1.3)
    )
    panels["the first common coordinate"] = snap(stage)
    stage.show(atlas)
    stage.show(
        simple.Glyph(
            Input=simple.OutputPort(atlas, 1),
            GlyphType="Sphere",
            GlyphMode="All Points",
            ScaleArray=["POINTS", "No scale array"],
            ScaleFactor=0.3,
        ),
        "LandmarkId",
        (0, 5),
    )
    panels["landmarks of the first shape"] = snap(stage)
    return panels


def heat_panels(stage: Canvas, bundle: Proxy, atlas: Proxy) -> dict[str, Image.Image]:
    spot = simple.servermanager.Fetch(atlas, idx=1).GetPoint(5)
    heat = simple.HorizontalHeatFlow(Input=bundle, Shapes=atlas, Spot=spot)
    panels = {}
    for time in (0, 3, 20):
        stage.show(heat, "RelativeHeat", (-0.15, 1))
        panels[f"step {time}"] = snap(stage, time=time)
    return panels


def space_panels(stage: Canvas, match: Proxy) -> dict[str, Image.Image]:
    space = simple.ShapeSpace(Input=simple.OutputPort(match, 2), Bundle=simple.OutputPort(match, 1))
    panels = {}
    for number, name in ((0, "distance"), (1, "diffusion map"), (4, "untruncated base map")):
        method = simple.Threshold(
            Input=space,
            Scalars=["POINTS", "MethodId"],
            LowerThreshold=number,
            UpperThreshold=number,
        )
        stage.show(method, "Cluster", (-0.5, 3.5), PointSize=16, Ambient=1, Diffuse=0)
        panels[name] = snap(stage, zoom=1)
    return panels


def pictures() -> Pictures:
    with tempfile.TemporaryDirectory() as folder, canvas(380) as stage:
        families.save(families.collection(20), Path(folder))
        shapes = simple.ShapeCollectionReader(Directory=folder, LabelsFile=f"{folder}/labels.csv")
        match = simple.MatchShapes(Input=shapes)
        bundle = simple.OutputPort(match, 1)
        atlas = simple.ShapeAtlas(
            Input=match, Bundle=bundle, LandmarksFile=f"{folder}/landmarks.csv"
        )
        yield (
            "atlas",
            sheet(
                {"Twenty shapes in four families, read in random poses": atlas_panels(stage, atlas)}
            ),
        )
        rows = {"Heat from a spot on the first shape": heat_panels(stage, bundle, atlas)}
        yield "atlas-heat", sheet(rows)
        yield (
            "atlas-space",
            sheet({"A point for each shape, by cluster": space_panels(stage, match)}),
        )

"""The view that the examples draw in."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from legends import Color, Scale
from paraview import simple
from PIL import Image
from vtkmodules.util.numpy_support import vtk_to_numpy

Proxy = Any  # ParaView makes its classes at run time.
Pictures = Iterator[tuple[str, Image.Image | list[Image.Image]]]  # A list is an animation.
GRAY: Color = (190, 195, 203)
FLAT: dict[str, Any] = {"Ambient": 1, "Diffuse": 0, "Specular": 0}


class Canvas:
    """A white view with a parallel camera. It renders at twice its size, for smooth edges."""

    def __init__(self, width: int, height: int) -> None:
        self.shown: list[Proxy] = []
        self.view = simple.GetActiveViewOrCreate("RenderView")
        self.view.UseColorPaletteForBackground = 0
        self.view.Background = [1, 1, 1]
        self.view.OrientationAxesVisibility = 0
        self.view.CameraParallelProjection = 1
        self.view.UseFXAA = 0
        self.view.KeyLightWarmth = self.view.FillLightWarmth = 0.5
        self.resize(width, height)
        simple.Render(self.view)  # The first render resets the camera.

    def resize(self, width: int, height: int) -> None:
        self.size = (width, height)
        self.view.ViewSize = [2 * width, 2 * height]

    def show(
        self,
        source: Proxy,
        by: str | None = None,
        scale: Scale | None = None,
        color: Color = GRAY,
        lift: float = 0,
        on: str = "POINTS",
        **properties: object,
    ) -> Proxy:
        """Shows a source in one color, or by an array on a scale. Returns its display."""
        self.shown.append(source)
        display = simple.Show(source, self.view)
        display.ColorArrayName = [on, by or ""]
        if scale:
            display.LookupTable = scale.table
        display.AmbientColor = display.DiffuseColor = [part / 255 for part in color]
        # ParaView 5.11 has the older name.
        shift = "Translation" if "Translation" in display.ListProperties() else "Position"
        usual = {"Ambient": 0.25, "Diffuse": 0.82, "Specular": 0.15, "SpecularPower": 30}
        for name, value in {**usual, "Opacity": 1, shift: [0, 0, lift], **properties}.items():
            setattr(display, name, value)
        return display

    def look(
        self,
        center: Sequence[float],
        height: float,
        towards_camera: Sequence[float] = (0, 0, 1),
        up: Sequence[float] = (0, 1, 0),
    ) -> None:
        """`height` is that of the picture, in the data's units."""
        self.view.CameraFocalPoint = list(center)
        self.view.CameraPosition = np.add(center, 4 * height * np.array(towards_camera)).tolist()
        self.view.CameraViewUp = list(up)
        self.view.CameraParallelScale = height / 2

    def fit(
        self,
        towards_camera: Sequence[float] = (0, 0, 1),
        up: Sequence[float] = (0, 1, 0),
        zoom: float = 1,
    ) -> None:
        """Looks at the ball around all that is shown."""
        boxes = np.array([source.GetDataInformation().GetBounds() for source in self.shown])
        low, high = boxes[:, ::2].min(0), boxes[:, 1::2].max(0)
        self.look(
            ((low + high) / 2).tolist(),
            float(np.linalg.norm(high - low)) / zoom,
            towards_camera,
            up,
        )

    def pixel(self, place: Sequence[float]) -> tuple[float, float]:
        """Where a place appears in the picture."""
        matrix = self.view.GetActiveCamera().GetViewTransformMatrix()
        right, up, _, _ = matrix.MultiplyPoint([*place, 1])
        zoom = self.size[1] / (2 * self.view.CameraParallelScale)
        return self.size[0] / 2 + zoom * right, self.size[1] / 2 - zoom * up

    def snap(self, time: float = 0, keep: bool = False) -> Image.Image:
        """Takes a picture, and then hides everything unless it is to `keep` it."""
        self.view.ViewTime = time
        shot = self.view.SMProxy.CaptureWindow(1)
        shot.UnRegister(None)
        width, height, _ = shot.GetDimensions()
        pixels = vtk_to_numpy(shot.GetPointData().GetScalars()).reshape(height, width, -1)
        picture = Image.fromarray(pixels[::-1, :, :3]).reduce(2)
        while self.shown and not keep:
            simple.Hide(self.shown.pop(), self.view)
        return picture


@contextmanager
def canvas(width: int, height: int) -> Iterator[Canvas]:
    """A canvas whose pipeline is deleted afterwards."""
    yield Canvas(width, height)
    for _, source in sorted(simple.GetSources().items(), key=lambda item: -int(item[0][1])):
        simple.Delete(source)


def smooth(source: Proxy) -> Proxy:
    """With normals, so that its facets do not show."""
    return simple.GenerateSurfaceNormals(Input=source, Splitting=0, Consistency=0)


def arrows(points: Proxy, vectors: str) -> Proxy:
    """Thin ones, to scale."""
    result = simple.Glyph(Input=points, GlyphType="Arrow", GlyphMode="All Points")
    result.OrientationArray = result.ScaleArray = ["POINTS", vectors]
    result.ScaleFactor, arrow = 1, result.GlyphType
    arrow.TipLength, arrow.TipRadius, arrow.ShaftRadius = 0.12, 0.035, 0.008
    return result


def fetch(source: Proxy, time: float = 0) -> Any:
    """The VTK data of a source or a port."""
    source.UpdatePipeline(time)
    return source.GetClientSideObject().GetOutputDataObject(source.Port)


def number(source: Proxy, name: str, time: float = 0) -> float:
    """One of a filter's scalar results."""
    return fetch(source, time).GetFieldData().GetArray(name).GetTuple1(0)


def expect_warnings(source: Proxy) -> None:
    """Keeps a filter quiet, in an example that shows the very thing it would warn of."""
    source.GetClientSideObject().AddObserver("WarningEvent", lambda *_: None)

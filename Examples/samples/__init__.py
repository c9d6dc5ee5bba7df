"""The examples' data, as ParaView sources.

Each is a Programmable Source that holds the code of its module, so a saved state needs no file.
That code runs where ParaView has replaced `min`, `max`, `sum` and `abs`: it uses NumPy's.
"""

import re
from pathlib import Path
from typing import Any

from paraview import simple

from .bracket import SHIFT, TURN

Proxy = Any  # ParaView makes its classes at run time.
SIBLING = re.compile(r"^from \.(\w+) import (?:\([^)]*\)|.*)\n", re.MULTILINE)
INFORMATION = """info, pipeline = self.GetOutputInformation(0), self.GetExecutive()
info.Set(pipeline.WHOLE_EXTENT(), [0, {} - 1, 0, {} - 1, 0, 0], 6)
"""
STEPS = """info.Set(pipeline.TIME_STEPS(), {0}, len({0}))
info.Set(pipeline.TIME_RANGE(), [{0}[0], {0}[-1]], 2)
"""


def code(module: str) -> str:
    """The text of a module, with that of the siblings that it imports in place."""
    text = Path(__file__).with_name(f"{module}.py").read_text()
    return SIBLING.sub(lambda found: code(found[1]), text)


def source(name: str, module: str, call: str, kind: str = "vtkPolyData", meta: str = "") -> Proxy:
    return simple.ProgrammableSource(
        registrationName=name,
        OutputDataSetType=kind,
        Script=f"{code(module)}\n\nself.GetOutputDataObject(0).ShallowCopy({call})\n",
        ScriptRequestInformation=meta,
    )


def model() -> Proxy:
    return source("Model", "bracket", "model()")


def scan() -> Proxy:
    return source("Scan", "bracket", "scan()")


def femur(name: str, **traits: float) -> Proxy:
    return source(name, "femora", f"femur(**{traits})")


def thigh_bones(count: int) -> Proxy:
    return source("Femora", "femora", f"blocks(collection({count}))", "vtkMultiblockDataSet")


def teeth(count: int) -> Proxy:
    return source("Molars", "molars", f"blocks(collection({count}))", "vtkMultiblockDataSet")


def half_scan() -> Proxy:
    half = simple.Clip(Input=scan(), registrationName="Half a scan")
    half.ClipType.Origin, half.ClipType.Normal = list(SHIFT), (-TURN[:, 0]).tolist()
    return half


def cloud(name: str, count: int = 2000) -> Proxy:
    """Points in the unit square, on a Gear, a Wrench or Nuts."""
    meta = INFORMATION.format(300, 300)
    image = source(f"{name} outline", "outlines", f"picture({name.lower()})", "vtkImageData", meta)
    return simple.SampleDensity(Input=image, NumberOfPoints=count, registrationName=name)


def gear() -> Proxy:
    """With the array Start: each point's angle about the middle, in degrees."""
    angle = "atan2(coordsY - 0.26, coordsX - 0.26) * 180 / acos(-1)"
    return simple.Calculator(Input=cloud("Gear"), Function=angle, ResultArrayName="Start")


def wrenches() -> list[Proxy]:
    """Three, of different sizes and poses."""
    wrench, result = cloud("Wrench"), []
    for degrees, size, x, y in ((-6, 0.45, -0.11, 0), (0, 0.62, 0.2, 0.39), (6, 0.55, 0.46, -0.13)):
        result.append(simple.Transform(Input=wrench))
        pose = result[-1].Transform
        pose.Rotate, pose.Scale, pose.Translate = [0, 0, degrees], [size] * 3, [x, y, 0]
    return result


def tank(times: list[float]) -> Proxy:
    """A simulation that is saved at these times."""
    meta = INFORMATION.format(128, 192) + STEPS.format(times)
    return source("Thermal", "thermal", f"requested(self, {times})", "vtkImageData", meta)


def plume(degrees: float) -> Proxy:
    meta = INFORMATION.format(80, 80)
    return source(f"Wind {degrees:g}", "plumes", f"plume({degrees})", "vtkImageData", meta)

"""What test_server.py runs, in a network of its own: pvpython client_job.py RESULT

It plays a flow and a field's interpolation on a pvserver of two ranks.
"""

import pickle
import sys
from pathlib import Path

import numpy as np
from paraview import servermanager, simple

sys.path.insert(0, str(Path(__file__).parent))
from support import column  # noqa: E402

MOMENTS = """
import numpy as np
data = inputs[0]
x = np.asarray(data.Points)[:, 0]
weights = np.asarray(data.PointData["Density"]) if "Density" in data.PointData.keys() else 1 + 0 * x
output.RowData.append(np.array([weights.sum()]), "Mass")
output.RowData.append(np.array([weights @ x]), "Moment")
"""


def play(source, picture):
    """For each frame: each rank's mass, the middle along x of all, and what the view has drawn."""
    view = simple.CreateRenderView(ViewSize=[300, 200], OrientationAxesVisibility=0)
    view.RemoteRenderThreshold = 0
    shown = simple.Show(source, view)
    shown.Representation = "Surface"
    simple.ColorBy(shown, ("POINTS", "Density" if source.Port == 1 else "Speed"))
    moments = simple.ProgrammableFilter(
        Input=simple.MergeBlocks(Input=source), OutputDataSetType="vtkTable", Script=MOMENTS
    )
    scene = simple.GetAnimationScene()
    scene.UpdateAnimationUsingDataTimeSteps()
    frames = []
    for k, time in enumerate(source.TimestepValues):
        scene.AnimationTime = time
        if k == 0:
            shown.RescaleTransferFunctionToDataRange()
            simple.ResetCamera(view)
            view.GetActiveCamera().Dolly(0.7)
        simple.SaveScreenshot(f"{picture}{k}.png", view)
        moments.UpdatePipeline(time)
        tables = [servermanager.Fetch(moments, rank) for rank in range(2)]
        mass, moment = (np.hstack([column(t, name) for t in tables]) for name in ("Mass", "Moment"))
        frames.append((mass, moment.sum() / mass.sum(), Path(f"{picture}{k}.png").read_bytes()))
    simple.Delete(view)
    return frames


def hill(center):
    grid = simple.Wavelet(WholeExtent=[0, 40, 0, 24, 0, 0])
    return simple.Calculator(
        Input=grid, ResultArrayName="f", Function=f"exp(-((coordsX-{center})^2+(coordsY-12)^2)/16)"
    )


def run(folder):
    ball, other = (
        simple.Sphere(ThetaResolution=40, PhiResolution=20, Center=[x, 0, 0]) for x in (0, 1)
    )
    flow = simple.PointCloudGradientFlow(Input=ball, Target=other, TimeStep=0.5, Duration=1.5)
    transport = simple.FieldTransport(Input=hill(12), Target=hill(28), NumberOfFrames=5)
    return {
        "flow": play(flow, folder / "flow"),
        "field": play(simple.OutputPort(transport, 1), folder / "field"),
    }


if __name__ == "__main__":
    simple.Connect("127.0.0.1")
    Path(sys.argv[1]).write_bytes(pickle.dumps(run(Path(sys.argv[1]).parent)))

"""Whole filters at a usual size and at ten times that, with the process's peak memory."""

from ours import in_paraview
from report import OURS, Row
from session import Session

USUAL = {
    ("PointCloudDistance", "Sinkhorn"): 1_000_000,
    ("PointCloudDistance", "Chamfer"): 1_000_000,
    ("PointCloudGradientFlow", "Sinkhorn"): 10_000,
    ("PointCloudRegistration", "Automatic"): 100_000,
    ("TransportPlan", "Sinkhorn"): 100_000,
    ("TransportPlan", "Exact Transport"): 10_000,
    ("WassersteinBarycenter",): 10_000,
    ("DiffusionMap",): 10_000,
}


def sizes(session: Session) -> None:
    for work, usual in {} if session.short else USUAL.items():
        for size in (usual, 10 * usual):
            run = in_paraview("sized", size, *work)
            session.add(Row(" ".join(work), "apart", size, OURS, run["seconds"], note=run["note"]))

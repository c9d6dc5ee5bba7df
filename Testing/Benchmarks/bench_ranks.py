"""Two single-threaded MPI ranks beside one."""

from ours import in_paraview
from report import OURS, Row
from session import Session

WORKS = {
    "overlapping": ("Sinkhorn on two ranks", 200_000),
    "apart": ("Sinkhorn on two ranks", 1_000_000),
    "generated": ("MatchShapes on two ranks", 100),
}


def ranks(session: Session) -> None:
    for name, (work, size) in {} if session.short else WORKS.items():
        for tool, count in ((OURS, 2), ("one rank", 1)):
            run = in_paraview("shared", name, size, ranks=count)
            session.add(Row(work, name, size, tool, run["seconds"]))

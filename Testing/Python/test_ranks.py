import os
import subprocess

SCRIPT = """
from paraview.simple import *
distance = PointCloudDistance(Input=Sphere(), Target=Sphere(Center=[1, 0, 0]))
distance.UpdatePipeline()
print("points:", distance.GetDataInformation().GetNumberOfPoints())
"""


def test_several_ranks_are_refused(tmp_path):
    (tmp_path / "job.py").write_text(SCRIPT)
    local = "--oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo".split()
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    job = subprocess.run(
        ["mpiexec", *local, *as_root, "-n", "2", "pvbatch", str(tmp_path / "job.py")],
        capture_output=True,
        text=True,
        timeout=120,
        env={k: v for k, v in os.environ.items() if not k.startswith(("OMPI_", "PMIX_"))},
    )
    assert job.returncode == 0
    assert "split over 2 MPI ranks" in job.stderr
    assert "points: 0" in job.stdout

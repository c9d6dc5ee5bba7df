"""Photographs ParaView's window after an inspection, whose clicks are in window.xml:

./mongekit run xvfb-run -a -s "-screen 0 1440x960x24" pvpython Examples/window.py window.png
"""

import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import samples
from paraview import simple
from PIL import Image, ImageGrab
from sheets import with_few_colors

PATIENCE = 120  # Seconds. A failed playback leaves the window open.
OPEN_FILES = """from paraview import simple

view = simple.GetActiveViewOrCreate("RenderView")
for name in ("model.vtp", "scan.vtp"):
    simple.Show(simple.XMLPolyDataReader(FileName=[name], registrationName=name), view)
simple.Render(view)
view.CameraFocalPoint, view.CameraPosition = [0, 0, 0], [0.45, -1, 0.85]
view.CameraViewUp = [0, 0, 1]
simple.ResetCamera(view)
"""


def photograph(folder: Path) -> Image.Image:
    for name, source in (("model", samples.model()), ("scan", samples.scan())):
        simple.SaveData(str(folder / f"{name}.vtp"), source)
    (folder / "open.py").write_text(OPEN_FILES)
    clicks = Path(__file__).resolve().with_suffix(".xml")
    window = subprocess.Popen(
        ["paraview", "--dr", f"--script={folder}/open.py", f"--test-script={clicks}"],
        cwd=folder,
        env={**os.environ, "QT_FONT_DPI": "76"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    timer = threading.Timer(PATIENCE, window.kill)
    timer.start()
    try:
        for line in window.stdout or ():
            print(line, end="")
            if line.split()[-3:] == ["Success", "=", "true"]:
                screen = ImageGrab.grab(xdisplay=os.environ["DISPLAY"])
                return screen.crop(screen.getbbox())
        sys.exit("ParaView did not play window.xml to its end.")
    finally:
        timer.cancel()
        window.kill()
        window.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        with_few_colors(photograph(Path(scratch))).save(sys.argv[1], optimize=True)

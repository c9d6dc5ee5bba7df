"""Prints how to load the plugin into ParaView. Given a ParaView, it starts that with the plugin."""

import os
import shlex
import shutil
import sys
from pathlib import Path

folder = Path(__file__).resolve().parent / "paraview"
loader = str(folder / "load.py")
ADVICE = f"""\
MongeKit's Python plugin fits any ParaView that has Python and NumPy. To start one with it:

  {shlex.quote(sys.executable)} -m mongekit paraview    (or the path of your own, and its arguments)

In pvpython, or in ParaView's Python shell:

  import runpy; runpy.run_path({loader!r})
  from paraview.simple import *

To have it at every start, choose Tools > Manage Plugins > Load New, and tick Auto Load:

  {folder / "MongeKitPython.py"}

Debian 12's ParaView 5.11 can load no Python plugin in that last way. Use the first two there."""

command = sys.argv[1:]
if not command or command[0].startswith("-"):
    print(ADVICE)
elif shutil.which(command[0]) is None:
    sys.exit(f"There is no program {command[0]}. Give the path of ParaView's bin/paraview.")
else:
    os.environ["MONGEKIT_LOADER"] = loader
    os.execvp(command[0], [*command, f"--script={loader}"])

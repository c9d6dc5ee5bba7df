"""Prints how to load the plugin into ParaView."""

import shlex
from pathlib import Path

folder = Path(__file__).resolve().parent / "paraview"
loader = str(folder / "load.py")
print(f"""\
MongeKit's Python plugin fits any ParaView that has Python and NumPy. To start one with it:

  paraview {shlex.quote(f"--script={loader}")}

In pvpython, or in ParaView's Python shell:

  import runpy; runpy.run_path({loader!r})

To have it at every start, choose Tools > Manage Plugins > Load New, and tick Auto Load:

  {folder / "MongeKitPython.py"}

Debian 12's ParaView 5.11 can load no Python plugin in that last way. Use the first two there.""")

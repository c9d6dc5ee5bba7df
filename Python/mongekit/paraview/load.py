"""Loads the plugin into the ParaView that runs this, and its filters into paraview.simple."""

import inspect
import os
from pathlib import Path

from paraview import simple

# ParaView 5.11 imports this for every Python plugin, and Python 3.11 no longer has it.
vars(inspect).setdefault("getargspec", inspect.getfullargspec)

# ParaView's --script does not set __file__.
_plugin = Path(os.environ.get("MONGEKIT_LOADER") or __file__).with_name("MongeKitPython.py")
simple.LoadPlugin(str(_plugin), remote=False, ns=vars(simple))

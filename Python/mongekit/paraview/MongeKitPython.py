"""The file that ParaView loads."""

import importlib
import importlib.util
import sys
from pathlib import Path

# By its place: the rest of its environment is for another Python, and may hold another VTK.
if "mongekit" not in sys.modules:
    _file = Path(__file__).resolve().parents[1] / "__init__.py"
    _spec = importlib.util.spec_from_file_location("mongekit", _file)
    assert _spec and _spec.loader
    sys.modules["mongekit"] = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(sys.modules["mongekit"])

paraview_plugin_version = sys.modules["mongekit"].__version__
globals().update(importlib.import_module("mongekit.paraview.proxies").declare(__name__))

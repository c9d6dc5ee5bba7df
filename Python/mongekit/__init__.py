"""Compares, moves and relates shapes.

    result = mongekit.distance(x, y, loss=mongekit.Sinkhorn(blur=0.02))
    result.loss, result.velocity, result.converged

A shape is an (n, d) array, a pair (vertices, faces), or a PyVista or VTK data set. Functions and
options have the names of the ParaView filters in snake case, and their defaults. Bad input raises
ValueError, and a doubt is a MongeKitWarning.

Where the native build is installed, the VTK classes are here too: vtkMongeGradientFlow and so on.
"""

import contextlib as _contextlib
import importlib as _importlib
import pkgutil as _pkgutil
import typing as _typing
from importlib.util import find_spec as _find_spec

from ._version import __version__ as __version__

# A wheel may stand before a native build on the path, and must not hide its VTK classes.
__path__ = _pkgutil.extend_path(__path__, __name__)

# Those need no NumPy.
if _typing.TYPE_CHECKING or _find_spec("numpy"):
    from ._api import *  # noqa: F403


def _vtk_classes() -> dict[str, _typing.Any]:
    """They are loaded late, since they fit only the VTK that they were built with."""
    if not _find_spec(".vtkMongeFilters", __name__):
        return {}
    module = _importlib.import_module(".vtkMongeFilters", __name__)
    globals().update({name: item for name, item in vars(module).items() if name[0] != "_"})
    return vars(module)


if not _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _typing.Any:
        if name == "__all__":
            with _contextlib.suppress(ImportError):
                _vtk_classes()
            modules = type(_typing)
            return [k for k, item in globals().items() if k[0] != "_" and type(item) is not modules]
        if name.startswith("vtkMonge") and name in _vtk_classes():
            return globals()[name]
        raise AttributeError(f"module 'mongekit' has no attribute {name!r}")


# A proxy's GetClientSideObject has its own methods only once they are loaded.
if _find_spec("paraview"):
    with _contextlib.suppress(ImportError):
        _vtk_classes()

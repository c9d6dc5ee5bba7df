"""Arrays as VTK images."""

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData


def image(name: str, values: NDArray, origin: tuple[float, float], spacing: float) -> vtkImageData:
    """`values` has a row for each y."""
    result = vtkImageData()
    result.SetDimensions(values.shape[1], values.shape[0], 1)
    result.SetOrigin(*origin, 0)
    result.SetSpacing(spacing, spacing, spacing)
    result.GetPointData().SetScalars(numpy_to_vtk(values.astype(np.float64).ravel(), deep=True))
    result.GetPointData().GetScalars().SetName(name)
    return result

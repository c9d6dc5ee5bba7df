"""The names of the package that work on NumPy arrays."""

from ._bridge import MongeKitWarning, RunOptions
from ._problem import LossOptions
from ._result import Result
from .bundles import Bundle, build_fiber_bundle
from .diffusion import DiffusionMap, HorizontalDiffusionMap, diffusion_map, horizontal_diffusion_map
from .distances import Distance, SurfaceDistance, distance, surface_distance
from .fields import FieldBarycenter, FieldTransport, field_barycenter, field_transport
from .flows import Frame, GradientFlow, gradient_flow
from .losses import (
    Automatic,
    Chamfer,
    ClosestPoint,
    Energy,
    ExactTransport,
    ExponentialKernel,
    GaussianKernel,
    GaussianMixture,
    Hausdorff,
    Loss,
    Paired,
    Sinkhorn,
    Surface,
    Varifold,
)
from .models import EffectTest, Fits, ShapeModel, Specimen, shape_model
from .plans import Barycenter, TransportPlan, barycenter, transport_plan
from .registration import Registration, register
from .shapes import Collection, match_shapes

# The filters' whole names.
point_cloud_distance = distance
point_cloud_gradient_flow = gradient_flow
point_cloud_registration = register
wasserstein_barycenter = barycenter

__all__ = [
    "Automatic",
    "Barycenter",
    "Bundle",
    "Chamfer",
    "ClosestPoint",
    "Collection",
    "DiffusionMap",
    "Distance",
    "EffectTest",
    "Energy",
    "ExactTransport",
    "ExponentialKernel",
    "FieldBarycenter",
    "FieldTransport",
    "Fits",
    "Frame",
    "GaussianKernel",
    "GaussianMixture",
    "GradientFlow",
    "Hausdorff",
    "HorizontalDiffusionMap",
    "Loss",
    "LossOptions",
    "MongeKitWarning",
    "Paired",
    "Registration",
    "Result",
    "RunOptions",
    "ShapeModel",
    "Sinkhorn",
    "Specimen",
    "Surface",
    "SurfaceDistance",
    "TransportPlan",
    "Varifold",
    "barycenter",
    "build_fiber_bundle",
    "diffusion_map",
    "distance",
    "field_barycenter",
    "field_transport",
    "gradient_flow",
    "horizontal_diffusion_map",
    "match_shapes",
    "point_cloud_distance",
    "point_cloud_gradient_flow",
    "point_cloud_registration",
    "register",
    "shape_model",
    "surface_distance",
    "transport_plan",
    "wasserstein_barycenter",
]

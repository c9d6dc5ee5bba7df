"""Diffusion maps, and horizontal diffusion maps of fiber bundles."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from ._arrays import Integers, Reals, reals
from ._bridge import RunOptions, Session
from ._clouds import Cloud, Shape, is_vtk
from ._names import choose
from ._result import Result
from .bundles import Bundle

if TYPE_CHECKING:
    from typing_extensions import Unpack

TableValues = Literal["automatic", "distances", "coordinates"]
Kernel = Literal["horizontal", "coupled"]
BaseMethod = Literal["frobenius", "spectral", "untruncated"]


@dataclass(repr=False, eq=False)
class DiffusionMap(Result):
    """The result of `diffusion_map`.

    component: the connected part of each point.
    eigenvalues: falling from the trivial 1, with their `residuals` and `vector_error_bounds`.
    """

    diffusion_coordinates: Reals
    component: Integers
    eigenvalues: Reals
    residuals: Reals
    vector_error_bounds: Reals


def _is_square(input: Shape) -> bool:
    if is_vtk(input) or isinstance(input, tuple) or hasattr(input, "faces"):
        return False
    shape = reals("Input", input).shape
    return len(shape) == 2 and shape[0] == shape[1]


def diffusion_map(
    input: Shape,
    *,
    number_of_coordinates: int = 3,
    base_bandwidth: float | None = 0,
    base_neighbors: int = 0,
    diffusion_time: float = 0.5,
    alpha: float = 0,
    tolerance: float = 1e-8,
    table_values: TableValues = "automatic",
    skip_invalid_points: bool = False,
    **options: Unpack[RunOptions],
) -> DiffusionMap:
    """Embeds points, or a square table of distances, by a random walk with exp(-d^2 / eps).

    base_bandwidth: eps. With 0, it follows the local distance between neighbors.
    base_neighbors: keeps a pair only if one is among so many nearest of the other. 0 keeps all.
    diffusion_time: each coordinate is scaled by its eigenvalue to this power.
    alpha: divides the kernel by the density to this power. 1 undoes uneven sampling.
    table_values: "automatic" takes a square array as distances, in which NaN is unknown.
    """
    meaning = choose("table_values", table_values, TableValues)
    are_distances = meaning == 1 or (meaning == 0 and _is_square(input))
    if are_distances and not _is_square(input):
        raise ValueError("Input must be a square table of distances.")
    cloud = None
    if not are_distances:
        cloud = Cloud("Input", input, skip_invalid=skip_invalid_points, with_faces=False)
    try:
        out = Session(**options).call(
            "diffusion_map",
            input=cloud and cloud.packed(),
            distances=None if cloud else reals("Input", input),
            number_of_coordinates=number_of_coordinates,
            base_bandwidth=base_bandwidth,
            base_neighbors=base_neighbors,
            diffusion_time=diffusion_time,
            alpha=alpha,
            tolerance=tolerance,
        )["total"]
    except ValueError as error:
        if cloud or meaning:
            raise
        advice = 'If the rows are points, set table_values to "coordinates".'
        raise ValueError(f"{error} {advice}") from None
    for name in ("diffusion_coordinates", "component") if cloud else ():
        out[name] = cloud and cloud.spread(out[name])
    return DiffusionMap(**out)


@dataclass(repr=False, eq=False)
class HorizontalDiffusionMap(DiffusionMap):
    """The map of every point of a bundle. `base` has one point a fiber, by rising fiber_id."""

    base: DiffusionMap


def horizontal_diffusion_map(
    input: Bundle,
    *,
    number_of_coordinates: int = 3,
    kernel: Kernel = "coupled",
    base_bandwidth: float | None = 0,
    fiber_bandwidth: float | None = 0,
    base_method: BaseMethod = "frobenius",
    number_of_eigenvectors: int = 32,
    doubly_stochastic: bool = False,
    diffusion_time: float = 0.5,
    alpha: float = 0,
    tolerance: float = 1e-8,
    **options: Unpack[RunOptions],
) -> HorizontalDiffusionMap:
    """Embeds every point of a bundle in one frame, and every fiber as one point.

    kernel: "horizontal" is weight * exp(-base_distance^2 / eps) on each link. "coupled" also
        diffuses within each fiber, by exp(-d^2 / delta).
    base_bandwidth, fiber_bandwidth: eps and delta. With 0, they follow the data.
    base_method: how the fibers are compared. "spectral" uses `number_of_eigenvectors`.
    doubly_stochastic: scales the kernel so that its rows sum to 1, in place of `alpha`.
    """
    if not isinstance(input, Bundle):
        raise ValueError(f"Input must be a mongekit.Bundle, not a {type(input).__name__}.")
    is_coupled = choose("kernel", kernel, Kernel)
    if is_coupled and input.fiber_coordinates is None:
        raise ValueError(
            'The coupled kernel needs fiber_coordinates. Give them, or set kernel to "horizontal".'
        )
    out = Session(**options).call(
        "horizontal_diffusion_map",
        bundle=input._packed(),
        number_of_coordinates=number_of_coordinates,
        kernel=is_coupled,
        base_bandwidth=base_bandwidth,
        fiber_bandwidth=fiber_bandwidth,
        base_method=choose("base_method", base_method, BaseMethod),
        number_of_eigenvectors=number_of_eigenvectors,
        doubly_stochastic=doubly_stochastic,
        diffusion_time=diffusion_time,
        alpha=alpha,
        tolerance=tolerance,
    )
    return HorizontalDiffusionMap(**out["total"], base=DiffusionMap(**out["base"]))

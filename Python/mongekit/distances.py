"""How far one cloud is from another, or from a surface."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Integers, Reals
from ._bridge import RunOptions, Session
from ._clouds import Cloud, Shape, boundary_of
from ._names import choose
from ._problem import Lengths, LossOptions, Problem
from ._result import Result
from .losses import Loss, Sinkhorn

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(repr=False, eq=False)
class Distance(Result):
    """The result of `distance`.

    velocity: minus the gradient of the loss over the point's share of the mass, as a length. None
        for Hausdorff.
    distance: from each point to the target's nearest.
    """

    loss: float
    velocity: Reals | None
    distance: Reals | None


def distance(
    input: Shape,
    target: Shape,
    loss: Loss = Sinkhorn(),
    *,
    distance_percentile: float | None = 95,
    **options: Unpack[LossOptions],
) -> Distance:
    """A loss between two clouds of shapes (n, d) and (m, d), with its velocity.

    It also measures the distances to the nearest points, and their mean, RMS, maximum and
    percentile each way, unless `distance_percentile` is None. See LossOptions for the rest.
    """
    problem = Problem(input, target, loss, (False, distance_percentile is not None), **options)
    out = problem.call("distance", distance_percentile=distance_percentile)
    velocity, nearest = (problem.input.spread(out.get(name)) for name in ("velocity", "distance"))
    return Distance(out["details"], out["details"]["Loss"], velocity, nearest)


@dataclass(repr=False, eq=False)
class SurfaceDistance(Result):
    """The result of `surface_distance`.

    signed_distance: positive outside.
    has_sign: 0 past the rim of an open surface, where the sign is that of the last face's plane.
    """

    signed_distance: Reals
    distance: Reals
    closest_point: Reals
    has_sign: Integers


def surface_distance(
    input: Shape,
    target: Shape,
    *,
    tolerance: float | None = 0,
    reach: float | None = 0,
    lengths: Lengths = "absolute",
    distance_percentile: float = 95,
    input_weights: ArrayLike | str | None = None,
    weight_by_area: bool = False,
    skip_invalid_points: bool = False,
    **options: Unpack[RunOptions],
) -> SurfaceDistance:
    """The exact signed distances from points to the faces of a mesh, or to a solid's boundary.

    target: a PyVista or VTK mesh, or (vertices, faces).
    tolerance: the deviation allowed on either side. 0 is a thousandth of the target's size.
    reach: points that lie farther off count in no statistic. 0 sets no bound.
    """
    points = Cloud(
        "Input",
        input,
        weights=input_weights,
        by_area=weight_by_area,
        skip_invalid=skip_invalid_points,
        with_faces=False,
    )
    mesh = boundary_of("Target", target) or Cloud(
        "Target", target, skip_invalid=skip_invalid_points
    )
    out = Session(**options).call(
        "surface_distance",
        input=points.in_space().packed(),
        target=mesh.in_space().packed(),
        tolerance=tolerance,
        reach=reach,
        lengths=choose("lengths", lengths, Lengths),
        distance_percentile=distance_percentile,
    )
    signed, closest, has_sign = (
        points.spread(out[name]) for name in ("signed_distance", "closest_point", "has_sign")
    )
    return SurfaceDistance(out["details"], signed, np.abs(signed), closest, has_sign)

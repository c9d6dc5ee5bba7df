"""Rigid, affine and smooth registration."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Reals, in_space, rows
from ._bridge import Session
from ._clouds import Cloud, Shape, boundary_of
from ._names import choose
from ._problem import LossOptions, Problem
from ._result import Result
from .losses import Automatic, Loss

if TYPE_CHECKING:
    from typing_extensions import Unpack

Model = Literal["rigid", "similarity", "affine", "smooth"]
Start = Literal["search", "as_given"]


@dataclass(repr=False, eq=False)
class Registration(Result):
    """The result of `register`.

    matrix: 4 x 4, from the input to the target. Of a smooth map, the affine part that comes first.
    points: the input's, moved.
    residual: from each of those to the target.
    volume_change: the factor on the volume at each.
    rival_matrix: another pose that fits about as well, or None.
    """

    matrix: Reals
    points: Reals
    residual: Reals
    volume_change: Reals
    rival_matrix: Reals | None
    _session: Session
    _dimension: int

    def apply(self, points: Shape, *, inverse: bool = False) -> Reals:
        """More points under the same map, or under its inverse."""
        cloud = Cloud("Input", points, skip_invalid=True, with_faces=False)
        return self._move(cloud, inverse, "points")

    def apply_to_normals(
        self, points: Shape, normals: ArrayLike, *, inverse: bool = False
    ) -> Reals:
        """The unit normals at some points, once those are moved."""
        cloud = Cloud("Input", points, skip_invalid=True, with_faces=False)
        cloud.normals = in_space("normals", cloud.picked(rows("normals", normals, cloud.count)))
        return self._move(cloud, inverse, "normals")

    def _move(self, cloud: Cloud, inverse: bool, wanted: str) -> Reals:
        out = {"points": cloud.in_space().points, "normals": cloud.normals}
        if len(cloud.points):
            out = self._session.call("move", input={"name": "Input", **out}, inverse=inverse)
        return cloud.spread(out[wanted])[:, : max(cloud.dimension, self._dimension)]


def _landmarks(name: str, places: Shape | None) -> Reals | None:
    return None if places is None else Cloud(name, places, with_faces=False).in_space().points


def register(
    input: Shape,
    target: Shape,
    loss: Loss = Automatic(),
    *,
    model: Model = "rigid",
    start: Start = "search",
    input_landmarks: Shape | None = None,
    target_landmarks: Shape | None = None,
    width: float = 0.3,
    stiffness: float = 1e-5,
    reject_outliers: bool = True,
    maximum_partner_distance: float | None = 0,
    maximum_motion: float | None = 0,
    maximum_rotation: float | None = 0,
    maximum_iterations: int = 100,
    **options: Unpack[LossOptions],
) -> Registration:
    """Moves one cloud or mesh onto another, from any pose, with partial overlap and outliers.

    start: "as_given" only refines the pose.
    input_landmarks, target_landmarks: a few places that correspond, to guide the fit.
    width, stiffness: the coarsest length of a smooth map, and its cost of bending.
    maximum_partner_distance, maximum_motion: bounds in the unit of `lengths`. 0 sets none.
    maximum_rotation: the same in degrees.

    A pose that is doubtful comes with a warning.
    """
    problem = Problem(input, target, loss, (True, True), **options)
    source, fixed = problem.input.in_space(), problem.target.in_space()
    solids = source.cell_dimension == 3, fixed.cell_dimension == 3
    boundaries: dict[str, Any] = {}
    for role, data, cloud in ("input", input, source), ("target", target, fixed):
        if isinstance(loss, Automatic) and sum(solids) == 1 and cloud.weights is None:
            skin = boundary_of(cloud.name, data)
            boundaries[f"{role}_boundary"] = skin and skin.packed()
    out = problem.call(
        "register",
        model=choose("model", model, Model),
        start=choose("start", start, Start),
        input_landmarks=_landmarks("input_landmarks", input_landmarks),
        target_landmarks=_landmarks("target_landmarks", target_landmarks),
        width=width,
        stiffness=stiffness,
        reject_outliers=reject_outliers,
        maximum_partner_distance=maximum_partner_distance,
        maximum_motion=maximum_motion,
        maximum_rotation=maximum_rotation,
        maximum_iterations=maximum_iterations,
        **boundaries,
    )
    if model.lower() == "smooth":
        out["details"]["MinimumVolumeChange"] = float(np.min(out["volume_change"]))
        out["details"]["MaximumVolumeChange"] = float(np.max(out["volume_change"]))
    dimension = max(source.dimension, fixed.dimension)
    return Registration(
        details=out["details"],
        matrix=out["matrix"],
        points=source.spread(out["points"])[:, :dimension],
        residual=source.spread(out["residual"]),
        volume_change=source.spread(out["volume_change"]),
        rival_matrix=out.get("rival_matrix"),
        _session=problem.session,
        _dimension=dimension,
    )

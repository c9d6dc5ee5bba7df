"""Collections of shapes, aligned without landmarks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Reals, reals
from ._bridge import RunOptions, Session
from ._clouds import Cloud, Shape, members
from ._names import choose
from ._result import Result
from .bundles import Bundle

if TYPE_CHECKING:
    from typing_extensions import Unpack

Alignment = Literal["search", "as_given"]


def read_shapes(shapes: Any, skip_invalid: bool) -> list[dict[str, Any]]:
    """As Core takes them. The points are copies, which the caller cannot change."""
    clouds = [
        Cloud(name, data, skip_invalid=skip_invalid) for name, data in members(shapes).items()
    ]
    return [
        {"name": cloud.name, "points": cloud.in_space().points.copy(), "faces": cloud.faces}
        for cloud in clouds
    ]


def number_of(key: int | str, names: list[str]) -> int:
    if key not in names and key not in range(len(names)):
        raise ValueError(f"There is no shape {key!r}. Choose among {names}, or their numbers.")
    return names.index(key) if isinstance(key, str) else key


def _pin(key: int | str, pose: ArrayLike, names: list[str]) -> dict[str, Any]:
    turn = reals("pinned_poses", pose)
    if turn.shape != (3, 3) or not np.allclose(turn @ turn.T, np.eye(3), atol=1e-5):
        raise ValueError(f"pinned_poses: that of {key!r} is no 3 x 3 rotation or reflection.")
    matrix = np.eye(4)
    matrix[:3, :3] = turn
    return {"shape": number_of(key, names), "matrix": matrix}


@dataclass(repr=False, eq=False)
class Collection(Result):
    """The result of `match_shapes`. Arrays have a row for each shape.

    matrix: 4 x 4 each, from the shape as given to the common frame, where its RMS radius is 1.
    size: its RMS radius, as given.
    pose_doubt: the share of its neighbors that would fit as well in another pose.
    missing_share: of a broken shape.
    distances: between the shapes. NaN for a pair that was not matched.
    bundle: samples of each shape, with soft links to its neighbors; `mass` is their area.
    """

    names: list[str]
    matrix: Reals
    size: Reals
    mirrored: Any
    pose_doubt: Reals
    missing_share: Reals
    distances: Reals
    bundle: Bundle
    mass: Reals
    _members: list[dict[str, Any]]


def match_shapes(
    input: Iterable[Shape] | Mapping[str, Shape],
    *,
    alignment: Alignment = "search",
    allow_reflection: bool = True,
    points_per_shape: int = 256,
    base_neighbors: int = 8,
    candidates_per_shape: int = 0,
    distances: ArrayLike | None = None,
    pinned_poses: Mapping[int | str, ArrayLike] | None = None,
    skip_invalid_points: bool = False,
    **options: Unpack[RunOptions],
) -> Collection:
    """Aligns meshes or clouds in any pose, size and handedness, and links each to its neighbors.

    alignment: "as_given" takes them as aligned already.
    candidates_per_shape: how many others each is measured against. With 0: all, up to 200 shapes.
    distances: your own, in place of measured ones.
    pinned_poses: for some shapes, by name or number, the 3 x 3 rotation into the common frame.
    """
    shapes = read_shapes(input, skip_invalid_points)
    names = [shape["name"] for shape in shapes]
    table = None if distances is None else reals("distances", distances)
    if table is not None and table.shape != (len(shapes),) * 2:
        raise ValueError(f"distances has the shape {table.shape}, for {len(shapes)} shapes.")
    out = Session(**options).call(
        "match_shapes",
        members=shapes,
        alignment=choose("alignment", alignment, Alignment),
        allow_reflection=allow_reflection,
        points_per_shape=points_per_shape,
        base_neighbors=base_neighbors,
        candidates_per_shape=candidates_per_shape,
        distances=table,
        pins=[_pin(*item, names) for item in (pinned_poses or {}).items()],
    )
    out["matrix"] = out["matrix"].reshape(-1, 4, 4)
    out["bundle"] = Bundle(**out["bundle"])
    return Collection(
        names=names, mirrored=np.linalg.det(out["matrix"]) < 0, _members=shapes, **out
    )

"""Fiber bundles: points in groups, with links between the groups."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Integers, Reals, column, indices, reals, rows
from ._bridge import RunOptions, Session

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _entries(name: str, given: Any, shape: tuple[int, int]) -> tuple[Any, Any, Reals]:
    """The rows, columns and weights of a map."""
    if not hasattr(given, "tocoo") and np.ndim(given) == 1:
        partners = column(name, given, shape[0])
        points = np.flatnonzero(partners != -1)
        return points, indices(name, partners[points], shape[1]), np.ones(len(points))
    if np.shape(given) != shape:
        raise ValueError(f"{name} has the shape {np.shape(given)}, but its fibers need {shape}.")
    if hasattr(given, "tocoo"):
        sparse = given.tocoo()
        return sparse.row, sparse.col, reals(name, sparse.data)
    matrix = reals(name, given)
    return *np.nonzero(matrix), matrix[matrix != 0]


@dataclass(eq=False)
class Bundle:
    """The input of `horizontal_diffusion_map`.

    fiber_id: (n,), the fiber of each point.
    fiber_coordinates: (n, d), where distances within a fiber are taken; or None.
    links: (m, 2), pairs of points that correspond. Each holds both ways.
    weight, base_distance: (m,), of each link. The distance is that between its two fibers.
    """

    fiber_id: Integers
    fiber_coordinates: Reals | None
    links: Integers
    weight: Reals
    base_distance: Reals

    @classmethod
    def from_maps(
        cls,
        fibers: Sequence[ArrayLike | int],
        distances: ArrayLike,
        maps: Mapping[tuple[int, int], Any],
    ) -> Bundle:
        """From your own distances and correspondences. The points are in the fibers' order.

        fibers: the points of each, as (n_i, d) arrays; or only their numbers.
        distances: (k, k), between the fibers. Only the pairs that have a map are read.
        maps: for some pairs (i, j), an (n_i, n_j) matrix of weights, sparse or dense; or for each
            point of i the index of its partner in j, or -1. If (j, i) is there too, each counts
            half.
        """
        placed = [rows(f"Fiber {k}", fiber) for k, fiber in enumerate(fibers) if np.ndim(fiber)]
        if placed and (len(placed) < len(fibers) or len({p.shape[1] for p in placed}) > 1):
            raise ValueError("The fibers must all be counts, or all have the same coordinates.")
        sizes = indices("fibers", [len(points) for points in placed] or fibers, 2**31 - 1)
        if len(sizes) == 0 or not sizes.all():
            raise ValueError("There must be fibers, and each must have a point.")
        table = reals("distances", distances)
        if table.shape != (len(sizes),) * 2:
            raise ValueError(f"distances has the shape {table.shape}, for {len(sizes)} fibers.")

        firsts = np.cumsum(sizes) - sizes
        links, weights, lengths = [np.empty((0, 2), np.int32)], [np.empty(0)], [np.empty(0)]
        for pair, given in maps.items():
            i, j = indices(f"The fibers of the map {pair}", pair, len(sizes)).tolist()
            if i == j:
                continue
            if not 0 <= table[i, j] < np.inf:
                raise ValueError(f"There is a map {pair}, but its distance is {table[i, j]}.")
            own, other, weight = _entries(f"The map {pair}", given, (sizes[i], sizes[j]))
            if not ((weight >= 0) & (weight < np.inf)).all():
                raise ValueError(f"The map {pair} has weights that are negative or not finite.")
            links.append(np.column_stack([firsts[i] + own, firsts[j] + other]))
            weights.append(weight / (2 if (j, i) in maps else 1))
            lengths.append(np.full(len(weight), table[i, j]))
        return cls(
            fiber_id=np.repeat(np.arange(len(sizes), dtype=np.int32), sizes),
            fiber_coordinates=np.concatenate(placed) if placed else None,
            links=np.concatenate(links).astype(np.int32),
            weight=np.concatenate(weights),
            base_distance=np.concatenate(lengths),
        )

    def _packed(self) -> dict[str, Any]:
        ids = column("fiber_id", self.fiber_id, np.size(self.fiber_id))
        if not (np.isfinite(ids) & (ids == np.round(ids))).all():
            raise ValueError("fiber_id must be one whole number a point.")
        fibers = np.unique(ids, return_inverse=True)[1]
        links = indices("links", self.links, len(ids))
        if links.shape[1:] != (2,):
            raise ValueError(f"links must have the shape (m, 2), but has {links.shape}.")
        across = fibers[links[:, 0]] != fibers[links[:, 1]]
        if fibers.any() and not across.any():
            raise ValueError(f"The bundle has {fibers.max() + 1} fibers but no links between them.")
        places = np.zeros(len(ids)) if self.fiber_coordinates is None else self.fiber_coordinates
        return {
            "fiber_id": fibers,
            "fiber_coordinates": rows("fiber_coordinates", places, len(ids)),
            "links": links[across],
            "weight": column("weight", self.weight, len(links))[across],
            "base_distance": column("base_distance", self.base_distance, len(links))[across],
        }


def build_fiber_bundle(
    base_coordinates: ArrayLike,
    fiber_coordinates: ArrayLike,
    *,
    base_neighbors: int = 24,
    **options: Unpack[RunOptions],
) -> Bundle:
    """Makes a fiber of the points that have equal base coordinates.

    Between neighboring fibers, each point is linked to the nearest in fiber coordinates.
    """
    base = rows("base_coordinates", base_coordinates)
    out = Session(**options).call(
        "build_fiber_bundle",
        base_coordinates=base,
        fiber_coordinates=rows("fiber_coordinates", fiber_coordinates, len(base)),
        base_neighbors=base_neighbors,
    )
    return Bundle(**out["bundle"])

"""Transport between densities on a regular grid."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from ._arrays import Reals, column
from ._bridge import RunOptions, Session
from ._clouds import DataSet, members
from ._grids import Grid, Location, SignedValues, read_fields
from ._names import choose
from ._problem import Lengths
from ._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(repr=False, eq=False)
class FieldTransport(Result):
    """The result of `field_transport`. Arrays have the fields' shape; an image's is (x, y, z).

    displacement: how far the mass at each place moves, with a last axis for its components. Those
        follow the array's axes, or for an image the axes of space.
    mass_change: under a reach, the density that appears less that which vanishes; else None.
    """

    loss: float
    displacement: Reals
    mass_change: Reals | None
    _session: Session
    _grid: Grid

    def at(self, time: float) -> Reals:
        """The density on its way: the input at 0, and the target at 1."""
        if not 0 <= time <= 1:
            raise ValueError(f"time must be between 0 and 1, but is {time}.")
        return self._grid.shaped(self._session.call("field_frame", time=time)["density"])


def field_transport(
    input: ArrayLike | DataSet,
    target: ArrayLike | DataSet,
    *,
    spacing: ArrayLike | None = None,
    location: Location = "cells",
    input_density: str | None = None,
    target_density: str | None = None,
    blur: float | None = 0,
    reach: float | None = 0,
    lengths: Lengths = "relative",
    periodic: ArrayLike = False,
    background: float = 0,
    signed_values: SignedValues = "refuse",
    tolerance: float = 1e-4,
    maximum_iterations: int = 5000,
    skip_invalid_points: bool = False,
    **options: Unpack[RunOptions],
) -> FieldTransport:
    """Where the mass of one density goes in another: arrays of one shape, or images on one grid.

    spacing: of arrays, for all axes or for each. It is 1 if None.
    location: whether an array's values are those of "cells", or of "points" at their corners.
    input_density, target_density: of images, the arrays' names. None is the active scalars, and for
        the target first the input's array.
    blur: detail finer than this is ignored. 0 is one cell.
    reach: mass with no partner within about this length vanishes or appears. With 0, all moves.
    periodic: whether mass may leave on one side and enter on the other, for all axes or for each.
    background: is taken from the values first. `signed_values` says which part then counts.
    """
    grid, (source, fixed) = read_fields(
        {"Input": input, "Target": target},
        [input_density, target_density or input_density],
        spacing=spacing,
        location=location,
        periodic=periodic,
        background=background,
        signed_values=signed_values,
        skip_invalid_points=skip_invalid_points,
    )
    session = Session(**options)
    out = session.call(
        "field_transport",
        grid=grid.packed(),
        input=source,
        target=fixed,
        blur=blur,
        reach=reach,
        lengths=choose("lengths", lengths, Lengths),
        tolerance=tolerance,
        maximum_iterations=maximum_iterations,
    )
    moves = grid.shaped(out["displacement"][:, : len(grid.axes)] @ grid.axes)
    change = grid.shaped(out["mass_change"]) if "mass_change" in out else None
    return FieldTransport(out["details"], out["details"]["Loss"], moves, change, session, grid)


@dataclass(repr=False, eq=False)
class FieldBarycenter(Result):
    """The result of `field_barycenter`. Its mass is the weighted mean of the fields'."""

    density: Reals


def field_barycenter(
    input: Iterable[ArrayLike | DataSet] | Mapping[str, ArrayLike | DataSet],
    *,
    weights: ArrayLike | None = None,
    spacing: ArrayLike | None = None,
    location: Location = "cells",
    density: str | None = None,
    blur: float | None = 0,
    lengths: Lengths = "relative",
    periodic: ArrayLike = False,
    background: float = 0,
    signed_values: SignedValues = "refuse",
    tolerance: float = 0.05,
    maximum_iterations: int = 20,
    skip_invalid_points: bool = False,
    **options: Unpack[RunOptions],
) -> FieldBarycenter:
    """The mean of some densities under transport, which moves features and does not fade them.

    weights: one for each field.
    tolerance: the RMS length of the step at which it stops, in cells.

    The rest is as in `field_transport`.
    """
    named = members(input)
    grid, fields = read_fields(
        named,
        [density] * len(named),
        spacing=spacing,
        location=location,
        periodic=periodic,
        background=background,
        signed_values=signed_values,
        skip_invalid_points=skip_invalid_points,
    )
    out = Session(**options).call(
        "field_barycenter",
        grid=grid.packed(),
        members=fields,
        weights=None if weights is None else column("weights", weights, len(fields)),
        blur=blur,
        lengths=choose("lengths", lengths, Lengths),
        tolerance=tolerance,
        maximum_iterations=maximum_iterations,
    )
    return FieldBarycenter(out["details"], grid.shaped(out["density"]))

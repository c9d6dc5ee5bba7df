"""Transport plans and barycenters of clouds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Integers, Reals, column, rows
from ._bridge import RunOptions, Session
from ._clouds import Cloud, Shape, members
from ._problem import Lengths, LossOptions, Precision, Problem, comparison
from ._result import Result
from .losses import Loss, Sinkhorn

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(repr=False, eq=False)
class TransportPlan(Result):
    """The result of `transport_plan`.

    destination: the mean of where each point's mass goes. `displacement` leads there.
    unmatched, target_unmatched: the share of each point's mass that stays.
    input_id, target_id, mass: the plan's entries.
    sample: the numbers of a few entries, drawn by their mass, to show as lines.
    carried: the target's arrays, at the input's points.
    """

    loss: float
    destination: Reals
    displacement: Reals
    unmatched: Reals
    target_unmatched: Reals
    input_id: Integers
    target_id: Integers
    mass: Reals
    sample: Integers
    carried: dict[str, Any]

    def at(self, time: float) -> Reals:
        """The points on their way: the input at 0, and their destinations at 1."""
        return self.destination - (1 - time) * self.displacement

    def to_sparse(self) -> Any:
        """The entries, as an (n, m) array of SciPy's."""
        from scipy.sparse import csr_array

        shape = len(self.unmatched), len(self.target_unmatched)
        return csr_array((self.mass, (self.input_id, self.target_id)), shape)


class _Cargo:
    """The target's arrays: those to average, and the labels to vote on."""

    def __init__(self, arrays: Mapping[str, ArrayLike], target: Cloud) -> None:
        count = target.count
        self.averaged: dict[str, Any] = {}
        self.voted: dict[str, Any] = {}
        for name, values in arrays.items():
            array = np.asarray(values)
            if array.shape[:1] != (count,):
                raise ValueError(
                    f'carry: "{name}" has the shape {array.shape}, for {count} points.'
                )
            is_label = array.ndim == 1 and array.dtype.kind != "f"
            (self.voted if is_label else self.averaged)[name] = target.picked(array)

    def packed(self) -> dict[str, Any]:
        columns = [rows(name, array) for name, array in self.averaged.items()]
        codes = [np.unique(array, return_inverse=True)[1] for array in self.voted.values()]
        return {
            "values": np.hstack(columns) if columns else None,
            "labels": [{"codes": numbers} for numbers in codes],
        }

    def unpacked(self, out: dict[str, Any], input: Cloud) -> dict[str, Any]:
        carried, first = {}, 0
        for name, array in self.averaged.items():
            means = out["values"][:, first : first + array[0].size]
            carried[name] = input.spread(means.reshape(-1, *array.shape[1:]))
            first += array[0].size
        for k, (name, array) in enumerate(self.voted.items()):
            carried[name] = input.spread(array[out["donors"][str(k)]])
        return carried


def transport_plan(
    input: Shape,
    target: Shape,
    loss: Loss = Sinkhorn(),
    *,
    mass_share: float | None = 0,
    maximum_number_of_lines: int = 5_000_000,
    number_of_sample_lines: int = 500,
    carry: Mapping[str, ArrayLike] | None = None,
    **options: Unpack[LossOptions],
) -> TransportPlan:
    """Where the mass of one cloud goes in another, under Sinkhorn or ExactTransport.

    mass_share: each point's heaviest entries are kept until they hold this share of its mass. With
        0, an exact plan is whole and an entropic one holds 0.99.
    maximum_number_of_lines: an entropic plan is thinned further to stay under this many entries.
    carry: arrays on the target, by name. Each point gets the mean of its partners' reals and
        vectors, and their heaviest integer or text label.
    """
    problem = Problem(input, target, loss, **options)
    source, fixed = problem.input, problem.target
    cargo = _Cargo(carry or {}, fixed)
    out = problem.call(
        "transport_plan",
        mass_share=mass_share,
        maximum_number_of_lines=maximum_number_of_lines,
        number_of_sample_lines=number_of_sample_lines,
        **cargo.packed(),
    )
    return TransportPlan(
        details=out["details"],
        loss=out["details"]["Loss"],
        destination=source.spread(source.points + out["displacement"]),
        displacement=source.spread(out["displacement"]),
        unmatched=source.spread(1 - out["sent"]),
        target_unmatched=fixed.spread(1 - out["received"]),
        input_id=source.ids(out["input_id"]),
        target_id=fixed.ids(out["target_id"]),
        mass=out["mass"],
        sample=out["sample"],
        carried=cargo.unpacked(out, source),
    )


@dataclass(repr=False, eq=False)
class Barycenter(Result):
    """The result of `barycenter`. `loss` is the weighted mean of those to the members."""

    loss: float
    points: Reals
    mass: Reals


def barycenter(
    input: Iterable[Shape] | Mapping[str, Shape],
    loss: Loss = Sinkhorn(),
    *,
    weights: ArrayLike | None = None,
    number_of_points: int = 0,
    tolerance: float = 1e-3,
    maximum_iterations: int = 100,
    lengths: Lengths = "relative",
    input_weights: Sequence[ArrayLike] | str | None = None,
    weight_by_area: bool = False,
    precision: Precision = "automatic",
    skip_invalid_points: bool = False,
    **options: Unpack[RunOptions],
) -> Barycenter:
    """The cloud whose weighted mean transport loss to some clouds is least.

    weights: one for each cloud. `input_weights` has the masses of each one's points.
    number_of_points: with 0, the points of the heaviest cloud are moved.
    tolerance: on a step's RMS length, over the clouds' size.
    """
    named = members(input)
    shared = input_weights is None or isinstance(input_weights, str)
    masses: Any = [input_weights] * len(named) if shared else input_weights
    if len(masses) != len(named):
        raise ValueError(f"input_weights has {len(masses)} arrays for {len(named)} clouds.")
    clouds = [
        Cloud(
            name,
            data,
            weights=masses[k],
            by_area=weight_by_area,
            skip_invalid=skip_invalid_points,
            with_faces=False,
        )
        for k, (name, data) in enumerate(named.items())
    ]
    out = Session(**options).call(
        "barycenter",
        members=[cloud.packed() for cloud in clouds],
        weights=None if weights is None else column("weights", weights, len(clouds)),
        number_of_points=number_of_points,
        tolerance=tolerance,
        maximum_iterations=maximum_iterations,
        **comparison(loss, lengths, precision),
    )
    return Barycenter(loss=out["details"]["Loss"], **out)

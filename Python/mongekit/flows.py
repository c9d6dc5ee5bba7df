"""Gradient flows."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import Integers, Reals
from ._clouds import Shape
from ._problem import LossOptions, Problem
from ._result import Result
from .losses import Loss, Sinkhorn

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(repr=False, eq=False)
class Frame(Result):
    """A flow at one time.

    history: the `details` of this frame and of all before it.
    trajectories: of the flow's `tracked` points so far, with the shape (frames, points, d).
    """

    time: float
    loss: float
    points: Reals
    velocity: Reals
    history: list[dict[str, Any]]
    _tracks: list[Reals]

    @property
    def losses(self) -> Reals:
        """The loss at each frame so far."""
        return np.array([details["Loss"] for details in self.history])

    @property
    def trajectories(self) -> Reals:
        return np.stack(self._tracks)


class GradientFlow:
    """The frames of a flow, which are computed when they are first asked for.

    `flow[-1]` is the last, `flow.at(time)` the nearest to a time, and a loop gives each in turn.
    """

    def __init__(self, problem: Problem, out: dict[str, Any]) -> None:
        self.times: Reals = out["times"]
        self.tracked: Integers = problem.input.ids(out["tracked"])
        self._problem = problem
        self._steps: dict[int, dict[str, Any]] = {}

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, step: int) -> Frame:
        step = range(len(self))[operator.index(step)]
        out = self._problem.session.call("flow_frame", step=step, known=len(self._steps))
        self._steps.update({int(key): value for key, value in out.get("steps", {}).items()})
        history = [self._steps[k]["details"] for k in range(step + 1)]
        tracks = [self._steps[k]["tracked"] for k in range(step + 1)]
        points, velocity = (self._problem.input.spread(out[key]) for key in ("points", "velocity"))
        time = float(self.times[step])
        return Frame(history[-1], time, history[-1]["Loss"], points, velocity, history, tracks)

    def __iter__(self) -> Iterator[Frame]:
        return (self[step] for step in range(len(self)))

    def at(self, time: float) -> Frame:
        if not np.isfinite(time):
            raise ValueError(f"time must be finite, but is {time}.")
        return self[int(np.abs(self.times - time).argmin())]


def gradient_flow(
    input: Shape,
    target: Shape,
    loss: Loss = Sinkhorn(),
    *,
    time_step: float = 0.05,
    duration: float = 5,
    smoothing_width: float = 0,
    adaptive_step: bool = False,
    number_of_trajectories: int = 1000,
    cache_size: int = 1024,
    **options: Unpack[LossOptions],
) -> GradientFlow:
    """Moves a cloud towards another: each step adds `time_step` times the loss's velocity.

    smoothing_width: averages the velocity over this length, so that a mesh does not tear.
    adaptive_step: shortens the steps of points that would overshoot.
    cache_size: the megabytes of frames to keep. Others are computed again.
    """
    problem = Problem(input, target, loss, **options)
    out = problem.call(
        "gradient_flow",
        time_step=time_step,
        duration=duration,
        smoothing_width=smoothing_width,
        adaptive_step=adaptive_step,
        number_of_trajectories=number_of_trajectories,
        cache_size=cache_size,
        breaks_symmetry=problem.input.cell_dimension == 0,
    )
    return GradientFlow(problem, out)

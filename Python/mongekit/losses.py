"""The losses between clouds. Their lengths are in the unit that a function's `lengths` chooses."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from ._names import choose

Schedule = Literal["converged", "fixed"]


@dataclass(frozen=True)
class Loss:
    """The base of all."""

    def _packed(self) -> dict[str, Any]:
        return {"name": type(self).__name__, **vars(self)}


@dataclass(frozen=True)
class Automatic(Loss):
    """For registration: fits surfaces plane to plane, with outliers weighed down."""


@dataclass(frozen=True)
class Sinkhorn(Loss):
    """The debiased Sinkhorn divergence: optimal transport at the cost |x - y|^2 / 2, blurred.

    blur: detail finer than this length is ignored.
    reach: mass with no partner within about this length may stay unmatched. With 0, all is matched.
    schedule: "fixed" takes `iterations` steps from `start_scale`, as GeomLoss does.
    tolerance: the share of the mass that may be misplaced.
    """

    blur: float = 0.05
    reach: float | None = 0
    schedule: Schedule = "converged"
    tolerance: float = 1e-4
    maximum_iterations: int = 5000
    iterations: int = 20
    start_scale: float = 1

    def _packed(self) -> dict[str, Any]:
        return {**super()._packed(), "schedule": choose("schedule", self.schedule, Schedule)}


@dataclass(frozen=True)
class ExactTransport(Loss):
    """The least cost of moving the input onto the target: half the squared Wasserstein distance."""


@dataclass(frozen=True)
class Paired(Loss):
    """Half the mean squared distance between points of the same index."""


@dataclass(frozen=True)
class ClosestPoint(Loss):
    """Half the mean squared distance from the input to the nearest point of the target."""


@dataclass(frozen=True)
class Chamfer(Loss):
    """The mean of ClosestPoint in the two directions."""


@dataclass(frozen=True)
class Hausdorff(Loss):
    """The larger of the two directions' percentiles of the nearest distance. It has no velocity."""

    percentile: float = 100


@dataclass(frozen=True)
class GaussianMixture(Loss):
    """How unlikely the input is under Gaussians of deviation `scale` around the target's points."""

    scale: float = 0.1
    tolerance: float = 1e-3


@dataclass(frozen=True)
class GaussianKernel(Loss):
    """Half the squared kernel norm (MMD) of the difference, with exp(-r^2 / (2 scale^2)).

    tolerance: the relative error allowed in the velocity of large clouds. 0 sums all pairs.
    """

    scale: float = 0.1
    tolerance: float = 1e-3


@dataclass(frozen=True)
class ExponentialKernel(Loss):
    """The same with exp(-r / scale). `smoothing` is added to (r / scale)^2, and rounds the tip."""

    scale: float = 0.2
    smoothing: float = 1e-5
    tolerance: float = 1e-3


@dataclass(frozen=True)
class Energy(Loss):
    """The energy distance: the same with -r / scale."""

    scale: float = 1
    smoothing: float = 1e-5
    tolerance: float = 1e-3


@dataclass(frozen=True)
class Surface(Loss):
    """Half the mean squared distance from the input to the faces of the target."""


@dataclass(frozen=True)
class Varifold(Loss):
    """Half the squared varifold distance between two meshes, however they are meshed.

    oriented: faces that look opposite ways do not see each other.
    """

    scale: float = 0.1
    oriented: bool = False

"""The losses as differentiable functions of PyTorch tensors, and a stand-in for GeomLoss's.

The work is Core's, on the device that it picks. Tensors on a GPU pass through the host's memory.
"""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from . import losses
from ._bridge import RunOptions, Session
from ._problem import Lengths, Precision, Problem

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Distance", "SamplesLoss", "distance"]

# In float64, a Sinkhorn problem of so few pairs is solved to this tolerance, which costs little
# there. Finite differences then see the gradient, and not the solver's error.
SMALL_PAIRS, SMALL_TOLERANCE = 2**16, 1e-10
# Of total masses, which float32 weights give no better.
MASS_ROUNDING = 1e-5

_SWAPS = (
    losses.Sinkhorn,
    losses.ExactTransport,
    losses.Chamfer,
    losses.GaussianKernel,
    losses.ExponentialKernel,
    losses.Energy,
)


def _numpy(tensor: torch.Tensor | None) -> Any:
    return None if tensor is None else tensor.detach().to("cpu", torch.float64, copy=True).numpy()


class _Evaluator:
    """A loss and its gradient. While only the source's points change, it starts from the last."""

    def __init__(self) -> None:
        self._last: tuple[Any, list[Any], Session] | None = None

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Evaluator, ()

    def __call__(self, x: Any, y: Any, loss: losses.Loss, **options: Any) -> tuple[float, Any]:
        problem = Problem(x, y, loss, **options)
        source, target = problem.input, problem.target
        settings = loss, source.points.shape, options["lengths"], options["precision"]
        fixed: list[Any] = [
            source.weights,
            source.faces,
            target.points,
            target.weights,
            target.faces,
        ]
        last, self._last = self._last, None  # Another thread starts afresh.
        continues = False
        if last and last[0] == settings:
            problem.session = last[2]
            continues = all(map(np.array_equal, fixed, last[1]))
        out = problem.call("evaluate", continues=continues)
        self._last = settings, fixed, problem.session
        return out["details"]["Loss"], out.get("gradient")


class _Attach(torch.autograd.Function):
    """A value whose gradients are known."""

    @staticmethod
    def forward(ctx: Any, x: torch.Tensor, y: torch.Tensor, value: float, *slopes: Any) -> Any:
        ctx.slopes = [
            None if slope is None else torch.from_numpy(slope).to(points).reshape(points.shape)
            for points, slope in zip((x, y), slopes)
        ]
        return torch.tensor(value, dtype=torch.result_type(x, y), device=x.device)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, outer: torch.Tensor) -> Any:
        slopes = (None if slope is None else outer.to(slope) * slope for slope in ctx.slopes)
        return *slopes, None, None, None


class Distance(torch.nn.Module):
    """`distance` with its options fixed.

    While the target stays the same, each call starts from the last one's solution, which makes a
    descent several times as fast. A result then depends on earlier calls, within the tolerance.
    """

    def __init__(
        self,
        loss: losses.Loss = losses.Sinkhorn(),
        *,
        lengths: Lengths = "relative",
        normalize_weights: bool = True,
        precision: Precision = "automatic",
        **options: Unpack[RunOptions],
    ) -> None:
        super().__init__()
        self.loss, self.lengths, self.precision = loss, lengths, precision
        self._options = {"normalize_weights": normalize_weights, **options}
        self._evaluators: dict[tuple[int, str], _Evaluator] = {}

    def forward(
        self,
        input: Any,
        target: Any,
        input_weights: torch.Tensor | None = None,
        target_weights: torch.Tensor | None = None,
    ) -> torch.Tensor:
        """Points are (n, d), or (batch, n, d) for a loss each. A mesh is (vertices, faces)."""
        (x, x_faces), (y, y_faces) = (
            (shape[0], np.asarray(torch.as_tensor(shape[1]).cpu()))
            if isinstance(shape, tuple)
            else (shape, None)
            for shape in (input, target)
        )
        self._check(x, y, input_weights, target_weights)
        if x.ndim < 3:
            return self._one(0, x, y, (x_faces, y_faces), (input_weights, target_weights))
        values = []
        for k in range(len(x)):
            a, b = (
                None if given is None else given[k] for given in (input_weights, target_weights)
            )
            values.append(self._one(k, x[k], y[k], (x_faces, y_faces), (a, b)))
        return torch.stack(values)

    def _check(self, x: Any, y: Any, *weights: torch.Tensor | None) -> None:
        if not all(torch.is_tensor(points) and points.is_floating_point() for points in (x, y)):
            raise ValueError("The points must be tensors of floating-point numbers.")
        if x.ndim != y.ndim or x.ndim > 3 or x.shape[:-2] != y.shape[:-2] or 0 in x.shape:
            raise ValueError(
                "The points must have the shapes (n, d) and (m, d), or (batch, n, d) and "
                f"(batch, m, d), but have {tuple(x.shape)} and {tuple(y.shape)}."
            )
        if not torch.is_grad_enabled():
            return
        name = type(self.loss).__name__
        if any(given is not None and given.requires_grad for given in weights):
            raise ValueError("There is no gradient in the weights. Detach them.")
        if isinstance(self.loss, losses.Hausdorff) and (x.requires_grad or y.requires_grad):
            raise ValueError("Hausdorff has no gradient. Detach the points, or choose Chamfer.")
        if y.requires_grad and not isinstance(self.loss, (*_SWAPS, losses.Paired)):
            raise ValueError(f"{name} has no gradient in the target. Detach it.")
        if y.requires_grad and vars(self.loss) and self.lengths.lower() != "absolute":
            raise ValueError(
                "Relative lengths follow the size of the target, which requires a gradient. "
                'Set lengths to "absolute".'
            )

    def _one(self, item: int, x: torch.Tensor, y: torch.Tensor, faces: Any, weights: Any) -> Any:
        loss, precision = self.loss, self.precision
        if torch.result_type(x, y) == torch.float64 and len(x) * len(y) <= SMALL_PAIRS:
            precision = "double" if precision == "automatic" else precision
            if isinstance(loss, losses.Sinkhorn) and loss.tolerance == losses.Sinkhorn.tolerance:
                loss = dataclasses.replace(loss, tolerance=SMALL_TOLERANCE)
        shapes = [
            _numpy(points) if cells is None else (_numpy(points), cells)
            for points, cells in ((x, faces[0]), (y, faces[1]))
        ]
        masses = [_numpy(given) for given in weights]

        def evaluate(role: str, own: int) -> tuple[float, Any]:
            return self._evaluators.setdefault((item, role), _Evaluator())(
                shapes[own],
                shapes[1 - own],
                loss,
                input_weights=masses[own],
                target_weights=masses[1 - own],
                lengths=self.lengths,
                precision=precision,
                **self._options,
            )

        needs = [torch.is_grad_enabled() and points.requires_grad for points in (x, y)]
        x_slope = y_slope = None
        if isinstance(loss, losses.Paired):
            value, x_slope = evaluate("input", 0)
            y_slope = -x_slope
        else:
            # The loss is symmetric, so the target's gradient is that of a source in its place.
            if needs[1]:
                value, y_slope = evaluate("target", 1)
            if needs[0] or not needs[1]:
                value, x_slope = evaluate("input", 0)
        return _Attach.apply(x, y, value, x_slope, y_slope)


def distance(
    input: Any,
    target: Any,
    loss: losses.Loss = losses.Sinkhorn(),
    *,
    input_weights: torch.Tensor | None = None,
    target_weights: torch.Tensor | None = None,
    lengths: Lengths = "relative",
    normalize_weights: bool = True,
    precision: Precision = "automatic",
    **options: Unpack[RunOptions],
) -> torch.Tensor:
    """The loss of `mongekit.distance`, as a tensor that can be differentiated once.

    The gradient is in the input's points, and under a symmetric loss in the target's too.
    """
    module = Distance(
        loss, lengths=lengths, normalize_weights=normalize_weights, precision=precision, **options
    )
    return module.forward(input, target, input_weights, target_weights)


class SamplesLoss(torch.nn.Module):
    """GeomLoss's class, solved to a tolerance. Call it as (x, y) or (a, x, b, y).

    loss: "sinkhorn", "gaussian", "laplacian" or "energy".
    blur, reach: in the units of the data.
    diameter, scaling, truncate, cluster_scale, verbose, backend: these steer how closely GeomLoss
        approaches the loss. They are taken, and change nothing: `tolerance` decides.
    p, cost, kernel, debias, potentials: any value but the default is refused.
    """

    def __init__(
        self,
        loss: str = "sinkhorn",
        p: float = 2,
        blur: float = 0.05,
        reach: float | None = None,
        diameter: float | None = None,
        scaling: float = 0.5,
        truncate: float | None = 5,
        cost: object = None,
        kernel: object = None,
        cluster_scale: float | None = None,
        debias: bool = True,
        potentials: bool = False,
        verbose: bool = False,
        backend: str = "auto",
        *,
        tolerance: float | None = None,
        **options: Unpack[RunOptions],
    ) -> None:
        super().__init__()
        is_transport = loss == "sinkhorn"
        accuracy: Any = {} if tolerance is None else {"tolerance": tolerance}
        known = {
            "sinkhorn": losses.Sinkhorn(blur, reach, **accuracy),
            "gaussian": losses.GaussianKernel(blur, **accuracy),
            "laplacian": losses.ExponentialKernel(blur, smoothing=0, **accuracy),
            "energy": losses.Energy(smoothing=0, **accuracy),
        }
        refusals = {
            f"loss={loss!r}": loss not in known and f"Choose among {', '.join(known)}",
            f"p={p}": is_transport and p != 2 and "The cost is |x - y|^2 / 2",
            "cost": cost is not None and "The cost is |x - y|^2 / 2",
            "kernel": kernel is not None and "Choose one by loss",
            "debias=False": is_transport and not debias and "Sinkhorn is always debiased",
            "potentials=True": potentials and "mongekit.transport_plan gives the plan",
        }
        for argument, reason in refusals.items():
            if reason:
                raise ValueError(f"MongeKit's SamplesLoss does not take {argument}. {reason}.")
        # The power of the mass by which the loss scales, unless Core takes the masses as they are.
        self._mass_power = 0 if is_transport and reach else 1 if is_transport else 2
        self._distance = Distance(
            known[loss], lengths="absolute", normalize_weights=False, **options
        )

    def forward(self, *arguments: torch.Tensor) -> torch.Tensor:
        if len(arguments) == 2:
            x, y = arguments
            a, b = (
                torch.full(points.shape[:-1], 1 / max(points.shape[-2], 1), dtype=torch.float64)
                if self._mass_power == 0 and points.ndim > 1
                else None
                for points in (x, y)
            )
            return self._distance.forward(x, y, a, b)
        if len(arguments) != 4:
            raise ValueError("Give (x, y) or (a, x, b, y). Labels of clusters are not taken.")
        a, x, b, y = arguments
        value = self._distance.forward(x, y, a, b)
        if self._mass_power == 0:
            return value
        own, other = (w.detach().double().reshape(*value.shape, -1).sum(-1) for w in (a, b))
        if not torch.allclose(own, other.to(own), rtol=MASS_ROUNDING, atol=0):
            raise ValueError(
                f"The weights sum to {own.tolist()} and {other.tolist()}. "
                'Scale them to one mass, or choose "sinkhorn" with a reach.'
            )
        return value * own.to(value) ** self._mass_power

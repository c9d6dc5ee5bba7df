"""Rows of gpu-check's table for a dense PyTorch Sinkhorn, and for GeomLoss if it is installed."""

import importlib.util
import math
import time
from collections.abc import Callable
from functools import partial

import torch

BLUR = 0.05
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def transport(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """Twenty steps down from a blur of 1, and a last one that carries the gradient."""
    cost = torch.cdist(x, y.detach()) ** 2 / 2
    g = torch.zeros(len(y), device=DEVICE)
    with torch.no_grad():
        for step in range(20):
            eps = BLUR ** (2 * step / 19)
            f = -eps * (((g - cost) / eps).logsumexp(1) - math.log(len(y)))
            g = -eps * (((f[:, None] - cost) / eps).logsumexp(0) - math.log(len(x)))
    return g.mean() - eps * (((g - cost) / eps).logsumexp(1) - math.log(len(y))).mean()


def dense(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    return transport(x, y) - (transport(x, x) + transport(y, y)) / 2


def geomloss(x: torch.Tensor, y: torch.Tensor, backend: str) -> torch.Tensor:
    from geomloss import SamplesLoss

    return SamplesLoss("sinkhorn", blur=BLUR, backend=backend)(x, y)


def seconds(loss: Loss, count: int) -> float:
    """The second of two runs, on a sphere and an ellipsoid."""
    x, y = torch.nn.functional.normalize(torch.randn(2, count, 3, device=DEVICE), dim=2)
    x = (0.4 + 0.3 * x).requires_grad_()
    y = y.new_tensor([0.6, 0.55, 0.5]) + y.new_tensor([0.35, 0.25, 0.15]) * y
    for _ in range(2):
        start = time.perf_counter()
        torch.autograd.grad(loss(x, y), x)[0].cpu()
    return time.perf_counter() - start


def main() -> None:
    runs: list[tuple[str, Loss, int]] = [("PyTorch, dense", dense, 10_000)]
    if importlib.util.find_spec("geomloss"):
        runs.append(("GeomLoss tensorized", partial(geomloss, backend="tensorized"), 10_000))
        if importlib.util.find_spec("pykeops"):
            multiscale = partial(geomloss, backend="multiscale")
            runs += [("GeomLoss multiscale", multiscale, count) for count in (10_000, 1_000_000)]
    for name, loss, count in runs:
        cells = [f"{name}, blur {BLUR}", str(count), f"{seconds(loss, count):.3g}", "", "", ""]
        print(f"| {' | '.join(cells)} | on {DEVICE}, not converged |", flush=True)


if __name__ == "__main__":
    main()

"""The other tools, each with its best settings, in a process that can be ended at a time cap."""

import multiprocessing
import os
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any
from unittest.mock import patch

import numpy as np
from ours import THREADS, Array, Result

Answer = tuple[float, Array]
# KeOps compiles for this very processor, and glibc keeps the large blocks that PyTorch frees.
SETTINGS = {
    "CXXFLAGS": "-march=native -ffast-math -fno-finite-math-only",
    "KEOPS_VERBOSE": "0",
    "PYKEOPS_VERBOSE": "0",
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(1 << 40),
    "OMP_NUM_THREADS": str(THREADS),
}


def geomloss(
    x: Array, y: Array, length: float, backend: str, loss: str = "sinkhorn", steps: int = 0
) -> Answer:
    """With `steps`, its blur falls from 1 in that many, like our fixed schedule's."""
    import torch
    from geomloss import SamplesLoss

    schedule = {"diameter": 1.0, "scaling": length ** (1 / (steps - 2.001))} if steps else {}
    source = torch.tensor(x, dtype=torch.float32, requires_grad=True)
    function = SamplesLoss(loss, blur=length, backend=backend, **schedule)
    value = function(source, torch.tensor(y, dtype=torch.float32))
    (gradient,) = torch.autograd.grad(value, source)
    return value.item(), -len(x) * gradient.numpy().astype(float)


def geomloss_flow(x: Array, y: Array, length: float) -> Answer:
    for _ in range(101):
        loss, velocity = geomloss(x, y, length, "tensorized", steps=20)
        x = x + 0.05 * velocity
    return loss, velocity


def _chamfer(x: Array, y: Array, nearest: Callable[[Array, Array], tuple[Array, Any]]) -> Answer:
    (forward, to), (backward, back) = nearest(x, y), nearest(y, x)
    pulls = [np.bincount(back, way, len(x)) for way in (y - x[back]).T]
    velocity = y[to] - x + np.stack(pulls, 1) * len(x) / len(y)
    return ((forward**2).mean() + (backward**2).mean()) / 4, velocity / 2


def ckdtree(x: Array, y: Array, _: float) -> Answer:
    from scipy.spatial import cKDTree

    def nearest(queries: Array, points: Array) -> tuple[Array, Any]:
        tree = cKDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)
        return tree.query(queries, workers=THREADS)

    return _chamfer(x, y, nearest)


def pykdtree(x: Array, y: Array, _: float) -> Answer:
    from pykdtree.kdtree import KDTree

    return _chamfer(x, y, lambda queries, points: KDTree(points, leafsize=32).query(queries))


def pot(x: Array, y: Array, _: float, mode: str) -> Answer:
    import ot

    a, b = ot.unif(len(x)), ot.unif(len(y))
    if mode == "lazy":
        plan = ot.lp.emd2_lazy(x, y, a, b, numItermax=10**9, log=True)[1]["G"]
        plan = plan.toarray() if hasattr(plan, "toarray") else plan
        cost = ot.dist(x, y)
    else:
        cost, start = ot.dist(x, y), None
        if mode == "warm":  # From the duals of an eighth of the points.
            few = cost[::8, ::8].copy()
            g = ot.emd([], [], few, numItermax=10**9, log=True)[1]["v"]
            f = (cost[:, ::8] - g).min(1)
            start = (f, (cost - f[:, None]).min(0))
        plan = ot.emd(a, b, cost, numItermax=10**9, potentials_init=start)
    return float(np.vdot(plan, cost)) / 2, plan @ y / a[:, None] - x


def _serve(connection: Connection) -> None:
    while True:
        try:
            function, x, y, length = connection.recv()
        except EOFError:  # The benchmark has ended.
            return
        # Imports and compilation are not timed.
        function(x[:: 1 + len(x) // 300].copy(), y[:: 1 + len(y) // 300].copy(), length)
        connection.send("ready")
        runs: list[float] = []
        while len(runs) < 5 and sum(runs) < 1:
            start = time.perf_counter()
            loss, velocity = function(x, y, length)
            runs.append(time.perf_counter() - start)
        connection.send(Result(min(runs), loss, velocity))


class Runner:
    """Runs peers one at a time in a child process."""

    def __init__(self) -> None:
        self.child: tuple[BaseProcess, Connection] | None = None

    def run(
        self, function: Callable[..., Answer], x: Array, y: Array, length: float, cap: float
    ) -> Result | None:
        """The best of a few runs, or None if one takes more than `cap` seconds."""
        if self.child is None:
            context = multiprocessing.get_context("spawn")
            mine, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs,), daemon=True)
            # For the child alone: our filters must be timed with the allocator that users have.
            with patch.dict(os.environ, SETTINGS):
                process.start()
            theirs.close()
            self.child = process, mine
        child, connection = self.child
        connection.send((function, x, y, length))
        connection.recv()
        if connection.poll(cap):
            result: Result = connection.recv()
            return result
        child.kill()
        self.child = None
        return None

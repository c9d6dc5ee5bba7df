"""The Python package: what a call adds to Core, and GeomLoss's own loop with either import."""

import importlib
import statistics
import sys
import timeit
from functools import partial
from typing import Any

import builds
import inputs
import ours
import peers
from ours import Array
from report import OURS, Row
from session import Session

CALLS, TURNS = 300, 3


def built(module: str) -> Any:
    sys.path.append(str(builds.current().folder / "lib/python"))
    return importlib.import_module(module)


def tutorial_flow(x: Array, y: Array, blur: float, module: str) -> peers.Answer:
    """Gradient descent as GeomLoss's users write it. It gives the last loss, and the points."""
    import torch

    loss = built(module).SamplesLoss("sinkhorn", p=2, blur=blur)
    source = torch.tensor(x, dtype=torch.float32, requires_grad=True)
    target = torch.tensor(y, dtype=torch.float32)
    for _ in range(101):
        value = loss(source, target)
        (gradient,) = torch.autograd.grad(value, source)
        source.data -= 0.05 * len(source) * gradient
    return value.item(), source.detach().numpy().astype(float)


def call_seconds(loss: str, tool: str) -> float:
    """The median of many calls on 1,000 points. `distance` also finds the nearest points."""
    x, y = inputs.apart(1000)
    if tool == "Core":
        runs = (ours.run(loss.lower(), x, y, tolerance=1e-3) for _ in range(CALLS))
        return statistics.median(run.seconds for run in runs)
    mongekit = built("mongekit")
    options = {"lengths": "absolute", "distance_percentile": 95 if tool == OURS else None}
    call = partial(mongekit.distance, x, y, getattr(mongekit, loss)(), **options)
    return statistics.median(timeit.repeat(call, number=1, repeat=CALLS))


def overhead(session: Session) -> None:
    """On short losses, where a millisecond shows. The tools take turns."""
    tools = OURS, "the loss alone", "Core"
    for loss in "Chamfer", "Energy":
        turns = [call_seconds(loss, tool) for tool in tools * TURNS]
        seconds = {tool: min(turns[k :: len(tools)]) for k, tool in enumerate(tools)}
        for tool, own in seconds.items():
            note = f"{1000 * (own - seconds['Core']):.2f} ms more than Core"
            session.add(Row(f"mongekit.distance, {loss}", "apart", 1000, tool, own, note=note))


def package(session: Session) -> None:
    if not session.with_peers:
        return
    overhead(session)
    for size in (1000,) if session.short else (100, 1000, 2000):
        x, y = inputs.tutorial(size)
        for tool, module in (OURS, "mongekit.torch"), ("GeomLoss", "geomloss"):
            flow = partial(tutorial_flow, module=module)
            answer = session.runner.run(flow, x, y, 0.01, 4 * session.cap)
            seconds = answer.seconds if answer else 4 * session.cap
            session.add(Row("SamplesLoss, 101 steps", "tutorial", size, tool, seconds, not answer))

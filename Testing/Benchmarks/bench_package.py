"""The Python package: what a call adds to Core, and GeomLoss's own loop with either import."""

import importlib
import statistics
import sys
import time
from functools import partial

import builds
import inputs
import ours
import peers
from ours import Array
from report import OURS, Row
from session import Session

CALLS = 200


def tutorial_flow(x: Array, y: Array, blur: float, module: str) -> peers.Answer:
    """Gradient descent as GeomLoss's users write it. It gives the last loss, and the points."""
    import torch

    sys.path.append(str(builds.current().folder / "lib/python"))
    loss = importlib.import_module(module).SamplesLoss("sinkhorn", p=2, blur=blur)
    source = torch.tensor(x, dtype=torch.float32, requires_grad=True)
    target = torch.tensor(y, dtype=torch.float32)
    for _ in range(101):
        value = loss(source, target)
        (gradient,) = torch.autograd.grad(value, source)
        source.data -= 0.05 * len(source) * gradient
    return value.item(), source.detach().numpy().astype(float)


def overhead(session: Session) -> None:
    """The medians of calls that take turns. `distance` also finds the nearest points."""
    sys.path.append(str(builds.current().folder / "lib/python"))
    mongekit = importlib.import_module("mongekit")
    x, y = inputs.apart(1000)
    for name, loss in ("chamfer", mongekit.Chamfer()), ("sinkhorn", mongekit.Sinkhorn()):
        call = partial(mongekit.distance, x, y, loss, lengths="absolute")
        calls = {OURS: call, "the loss alone": partial(call, distance_percentile=None)}
        seconds: dict[str, list[float]] = {tool: [] for tool in (*calls, "Core")}
        for _ in range(CALLS):
            seconds["Core"].append(ours.run(name, x, y, 0.05).seconds)
            for tool, function in calls.items():
                start = time.perf_counter()
                function()
                seconds[tool].append(time.perf_counter() - start)
        for tool, times in seconds.items():
            more = statistics.median(
                t - core for t, core in zip(times, seconds["Core"], strict=True)
            )
            note = "" if tool == "Core" else f"{1000 * more:.2f} ms more than Core"
            session.add(
                Row(
                    f"mongekit.distance, {name}",
                    "apart",
                    1000,
                    tool,
                    statistics.median(times),
                    note=note,
                )
            )


def package(session: Session) -> None:
    if not session.with_peers:
        return
    overhead(session)
    for size in (1000,) if session.short else (100, 1000, 3000):
        x, y = inputs.tutorial(size)
        for tool, module in (OURS, "mongekit.torch"), ("GeomLoss", "geomloss"):
            flow = partial(tutorial_flow, module=module)
            answer = session.runner.run(flow, x, y, 0.01, 4 * session.cap)
            seconds = answer.seconds if answer else 4 * session.cap
            session.add(Row("SamplesLoss, 101 steps", "tutorial", size, tool, seconds, not answer))

"""Times MongeKit beside its peers, on the same threads and inputs, with each result's error."""

import argparse
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import builds
import inputs
import numpy as np
import ours
import peers
import report
from bench_device import device
from bench_diffusion import diffusion
from bench_dimensions import dimensions
from bench_fields import fields
from bench_kinds import growth, kinds
from bench_models import models
from bench_package import package
from bench_ranks import agreement, ranks, spread
from bench_registration import register
from bench_scans import deform, deviation, trust
from bench_shapes import eigen, shapes
from bench_sizes import sizes
from ours import Array, Result
from report import Row
from scipy.spatial.distance import cdist
from session import Peers, Session, Truth, best_of


def cases(session: Session, *counts: int) -> Iterator[tuple[str, inputs.Pair]]:
    """The generated inputs at each size, then the real scans if they are at hand."""
    for name, make in inputs.GENERATED.items():
        if name == "apart" or not session.short:
            yield from ((name, make(size)) for size in session.sizes(*counts))
    if os.environ.get("MONGEKIT_EXTERNAL_DATA") and not session.short:
        yield from ((name, load(0)) for name, load in inputs.SCANS.items())


def truth_of(result: Result) -> Truth:
    return Truth(result.loss, result.velocity)


def dense_soft_minimum(size: int) -> float:
    """Its seconds, extrapolated from 10,000 points."""
    x, y = inputs.apart(10_000)
    seconds = best_of(lambda: ours.run("fixed", x, y, entry="TimeSoftMin")).seconds
    return seconds * (size / 10_000) ** 2


def dense(session: Session) -> None:
    x, y = inputs.apart(10_016)

    def rate(entry: str) -> dict[str, Any]:
        seconds = min(ours.run("fixed", x, y, entry=entry).seconds for _ in range(20))
        return {"seconds": seconds, "note": f"{len(x) * len(y) / seconds:.1e} pairs a second"}

    session.measure("Dense soft-minimum", "apart", len(x), partial(rate, "TimeSoftMin"))
    if session.with_peers:
        session.add(Row("Dense soft-minimum", "apart", len(x), "bare loop", **rate("TimeBareLoop")))
    for size in (1000, 10_000):
        x, y = inputs.apart(size)
        rivals: Peers = {
            f"GeomLoss {backend}": partial(peers.geomloss, backend=backend, steps=20)
            for backend in ("tensorized", "online")
        }
        run = partial(ours.run, "fixed", x, y, 0.05)
        truth = truth_of(ours.run("sinkhorn", x, y, 0.05, tolerance=1e-6))
        session.compare("Sinkhorn, 20 steps", "apart", (x, y), 0.05, run, truth, rivals)


def sinkhorn(session: Session) -> None:
    for blur in (0.05, 0.01):
        work = f"Sinkhorn, blur {blur}"
        for name, (x, y) in cases(session, 10_000, 100_000, 1_000_000):
            # GeomLoss's other back ends are slower at these sizes: see the fixed schedule.
            rivals: Peers = {"GeomLoss multiscale": partial(peers.geomloss, backend="multiscale")}
            large = len(x) > 100_000
            if large and name == "clusters":
                continue
            tight = ours.run("sinkhorn", x, y, blur, tolerance=3e-5 if large else 1e-5)
            run = partial(ours.run, "sinkhorn", x, y, blur)
            session.compare(work, name, (x, y), blur, run, truth_of(tight), {} if large else rivals)
            if large and session.with_peers:
                seconds = dense_soft_minimum(len(x))
                session.add(
                    Row(work, name, len(x), "one dense soft-minimum, extrapolated", seconds)
                )


def flow(session: Session) -> None:
    x, y = inputs.tutorial(1000)
    run = partial(ours.run, "sinkhorn", x, y, 0.01, steps=100)
    rivals: Peers = {"GeomLoss tensorized": peers.geomloss_flow}
    truth = truth_of(run(tolerance=1e-7))
    session.compare("Sinkhorn flow, last frame", "tutorial", (x, y), 0.01, run, truth, rivals)


def kernel_velocity(kind: str, scale: float, x: Array, y: Array, rows: slice) -> Array:
    """Some rows of the velocity, from the formula."""

    def push(point: Array, cloud: Array) -> Array:
        s = cdist(point[None], cloud, "sqeuclidean")[0] / scale**2
        r = np.sqrt(s + 1e-5)
        factor = np.exp(-s / 2) if kind == "gaussian" else 1 / r
        factor *= np.exp(-r) if kind == "exponential" else 1
        return (factor.sum() * point - factor @ cloud) / (len(cloud) * scale**2)

    return np.array([push(point, x) - push(point, y) for point in x[rows]])


def kernels(session: Session) -> None:
    for kind, scale in (("gaussian", 0.1), ("exponential", 0.2), ("energy", 1.0)):
        work = f"{kind.capitalize()} kernel"
        small = inputs.apart(10_000)
        all_pairs = best_of(partial(ours.run, kind, *small, scale, tolerance=0)).seconds
        for name, (x, y) in cases(session, 100_000, 1_000_000):
            rows = slice(0, None, len(x) // 64)
            loss = ours.run(kind, x, y, scale, tolerance=1e-5).loss if len(x) <= 100_000 else None
            truth = Truth(loss, kernel_velocity(kind, scale, x, y, rows), rows)
            run = partial(ours.run, kind, x, y, scale, tolerance=1e-3)
            session.compare(work, name, (x, y), scale, run, truth, {})
            if len(x) > 100_000 and session.with_peers:
                seconds = all_pairs * (len(x) / 10_000) ** 2
                session.add(Row(work, name, len(x), "our dense sums, extrapolated", seconds))


def chamfer(session: Session) -> None:
    for name, (x, y) in cases(session, 100_000, 1_000_000):
        run = partial(ours.run, "chamfer", x, y)
        slow = name == "apart" and len(x) > 100_000  # The peers are nearly quadratic there.
        rivals: Peers = {} if slow else {"cKDTree": peers.ckdtree, "pykdtree": peers.pykdtree}
        # Both sides are exact, so the peers' errors are their differences from ours.
        session.compare("Chamfer", name, (x, y), 1, run, truth_of(run()), rivals)


def exact(session: Session) -> None:
    for name, (x, y) in cases(session, *([4000] if session.short else [4000, 100_000])):
        run = partial(ours.run, "exact", x, y)
        if len(x) > 4000:
            session.compare("Exact transport", name, (x, y), 1, run, Truth(), {})
            if session.with_peers:
                seconds = 100 * dense_soft_minimum(len(x))
                session.add(Row("Exact transport", name, len(x), "100 dense soft-minima", seconds))
        else:
            modes: Peers = {
                f"POT {m}": partial(peers.pot, mode=m) for m in ("dense", "warm", "lazy")
            }
            session.compare("Exact transport", name, (x, y), 1, run, truth_of(run()), modes)


SECTIONS: dict[str, Callable[[Session], None]] = {
    section.__name__: section
    for section in (kinds, growth, dimensions, dense, sinkhorn, flow, kernels, chamfer, exact)
    + (fields, shapes, models, diffusion, eigen, register, deviation, trust, deform)
    + (ranks, spread, agreement, sizes, package)
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="mongekit bench", description=__doc__)
    parser.add_argument("--short", action="store_true", help="one input, and the smaller sizes")
    parser.add_argument("--cap", type=float, help="seconds after which a peer is stopped")
    parser.add_argument(
        "--only", nargs="+", choices=[*SECTIONS, "device"], default=[*SECTIONS, "device"]
    )
    parser.add_argument(
        "--against", metavar="COMMIT", help="build it, and take it as the only peer"
    )
    parser.add_argument("--output", type=Path, required=True, help="the folder for the results")
    arguments = parser.parse_args()

    other = builds.of_commit(arguments.against) if arguments.against else None
    session = Session(arguments.short, arguments.cap or (15 if arguments.short else 60), other)
    print(report.machine(), report.table([]), sep="\n\n", end="")
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name in arguments.only:
        if name in SECTIONS:
            SECTIONS[name](session)
    if "device" in arguments.only:
        device(arguments.output, arguments.short)
    if not session.rows and not session.headlines:
        return
    worst = report.worst_cases(session.headlines)
    print(f"\n{worst}", end="")
    text = f"{report.machine()}\n\n{worst}{report.table(session.rows)}"
    if other and session.rows:
        text += f"\n{report.extremes(session.rows, other.name)}\n"
        print(f"\n{report.extremes(session.rows, other.name)}")
    (arguments.output / "results.md").write_text(text)
    report.plot(session.rows, arguments.output / "results.png")
    print(f"\nThe table and the plot are in {arguments.output}")


if __name__ == "__main__":
    main()

"""What a GPU would be left to wait for, counted without one."""

import csv
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import inputs
import numpy as np
import ours
from ours import Result, Tally
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation


@dataclass
class Work:
    name: str
    run: Callable[..., Result]
    doubles: int  # In its inputs and outputs.


def matching(count: int, neighbors: int = 0) -> Work:
    """Bumpy ellipsoids in random poses, of 2,500 vertices each."""
    random = np.random.default_rng(0)
    sphere = inputs.directions(2500, 0)
    triangles = ConvexHull(sphere).simplices.astype(float)
    tips = inputs.directions(6, 1)
    shapes = []
    for _ in range(count):
        bumps = np.exp(12 * (sphere @ tips.T - 1)) @ random.uniform(0.1, 0.5, len(tips))
        shape = sphere * (1 + bumps[:, None]) * random.normal([1.3, 1, 0.7], 0.05)
        shapes.append(Rotation.random(random_state=random).apply(shape))
    vertices = np.concatenate(shapes)
    run = partial(
        ours.run, "", vertices, triangles, steps=count, reach=neighbors, entry="TimeMatching"
    )
    name = f"Matching {'and linking ' if neighbors else ''}{count} shapes"
    # Indices take half a double. A pose and a row of distances come out for each shape.
    return Work(name, run, vertices.size + count * (triangles.size // 2 + 16 + count))


def works(short: bool) -> Iterator[Work]:
    power = 5 if short else 6

    def loss(name: str, kind: str, pair: inputs.Pair, length: float, **options: float) -> Work:
        # Both clouds and their weights go in. A velocity comes out, or all frames.
        outputs = 2 * (int(options["steps"]) + 1) if "steps" in options else 1
        doubles = sum(cloud.size + len(cloud) for cloud in pair) + outputs * pair[0].size
        return Work(name, partial(ours.run, kind, *pair, length, **options), doubles)  # type: ignore[arg-type]

    for name in ("apart", "overlapping"):
        yield loss(
            f"Sinkhorn 1e{power} {name}", "sinkhorn", inputs.GENERATED[name](10**power), 0.05
        )
    yield loss(f"Flow 1e{power - 2}", "sinkhorn", inputs.apart(10 ** (power - 2)), 0.05, steps=100)
    yield loss(f"Energy 1e{power}", "energy", inputs.apart(10**power), 1, tolerance=1e-3)
    yield loss(f"Chamfer 1e{power}", "chamfer", inputs.apart(10**power), 1)
    for neighbors in (0, 8):
        yield matching(20 if short else 100, neighbors)


def second_thread(run: Callable[..., Result]) -> float:
    """Its gain as a share of the bare loop's. Each is timed twice, as machines drift."""
    bare = partial(ours.run, "fixed", *inputs.apart(50_016), entry="TimeBareLoop")
    times = [[[work(threads=n).seconds for n in (1, 2)] for work in (run, bare)] for _ in range(2)]
    (one, two), (bare_one, bare_two) = np.min(times, axis=0)
    return float(one / two / (bare_one / bare_two))


def device(output: Path, short: bool) -> None:
    rows = []
    for work in works(short):
        tally = Tally()
        seconds = work.run(threads=1, tally=tally).seconds
        rows.append(
            {
                "Work": work.name,
                "HostShare": round(1 - tally.seconds / seconds, 4),
                "Launches": int(tally.launches),
                "Syncs": int(tally.waits),
                "Megabytes": round(tally.bytes / 1e6, 1),
                "CopiesOverData": round(tally.bytes / 8 / work.doubles, 2),
                "HostSeconds": round(seconds - tally.seconds, 3),
                "Seconds": round(seconds, 2),
                "SecondThread": round(second_thread(work.run), 2) if ours.THREADS > 1 else "",
            }
        )
        print(", ".join(f"{key} {value}" for key, value in rows[-1].items()), flush=True)
    with (output / "device.csv").open("w", newline="") as table:
        writer = csv.DictWriter(table, rows[0].keys())
        writer.writeheader()
        writer.writerows(rows)

"""MPI ranks of one thread beside one: speed, memory, traffic and agreement."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from ours import in_paraview, on_each_rank
from report import OURS, Row
from session import Session

# A function of rank_filters.py, and its arguments after the size.
WORKS: dict[tuple[str, str], tuple[str, ...]] = {
    ("Sinkhorn", "apart"): ("between_clouds", "sphere", "apart", "Sinkhorn"),
    ("Sinkhorn", "overlapping"): ("between_clouds", "sphere", "resampled", "Sinkhorn"),
    ("Sinkhorn at blur 0.01", "apart"): ("between_clouds", "sphere", "apart", "Sinkhorn", "0.01"),
    ("Sinkhorn at blur 0.01", "overlapping"): (
        "between_clouds",
        "sphere",
        "resampled",
        "Sinkhorn",
        "0.01",
    ),
    ("Sinkhorn", "solids apart"): ("between_clouds", "cube", "apart", "Sinkhorn"),
    ("Sinkhorn", "solids overlapping"): ("between_clouds", "cube", "resampled", "Sinkhorn"),
    ("Energy", "apart"): ("between_clouds", "sphere", "apart", "Energy"),
    ("Energy", "overlapping"): ("between_clouds", "sphere", "resampled", "Energy"),
    ("Chamfer", "apart"): ("between_clouds", "sphere", "apart", "Chamfer"),
    ("Chamfer", "overlapping"): ("between_clouds", "sphere", "resampled", "Chamfer"),
    ("SurfaceDistance", "scan"): ("to_surface",),
    ("FieldTransport", "hills"): ("between_fields",),
}
LARGE = [
    ("Sinkhorn", "apart"),
    ("Sinkhorn", "overlapping"),
    ("Sinkhorn at blur 0.01", "apart"),
    ("Energy", "overlapping"),
    ("Chamfer", "apart"),
    ("SurfaceDistance", "scan"),
    ("FieldTransport", "hills"),
]
FROM_ONE_RANK = {
    "overlapping": ("Sinkhorn from one rank's points", 200_000),
    "apart": ("Sinkhorn from one rank's points", 1_000_000),
    "generated": ("MatchShapes", 100),
}


def fullest(ranks: int, size: int, function: str, *arguments: object) -> dict[str, Any]:
    results = on_each_rank(ranks, function, size, *arguments)
    return {key: max(own[key] for own in results) for key in results[0]}


def side_by_side(run: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """The slower of two separate jobs. Cores that share a cache and a memory slow each other."""
    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(run) for _ in range(2)]
    return {"seconds": max(job.result()["seconds"] for job in jobs)}


def ranks(session: Session) -> None:
    runs = {}
    for (work, name), call in {} if session.short else WORKS.items():
        size = 128**3 if work == "FieldTransport" else 1_000_000
        runs[work, name, size] = [partial(fullest, n, size, *call) for n in (2, 1)]
    for name, (work, size) in {} if session.short else FROM_ONE_RANK.items():
        runs[work, name, size] = [
            partial(in_paraview, "shared", name, size, ranks=n) for n in (2, 1)
        ]
    for (work, name, size), (two, one) in runs.items():
        if not session.with_peers:
            session.measure(f"{work} on two ranks", name, size, two)
            continue
        # In turns, since a core's speed drifts.
        tools = {OURS: two, "one rank": one, "one rank, beside another": partial(side_by_side, one)}
        seconds = np.min([[run()["seconds"] for run in tools.values()] for _ in range(3)], axis=0)
        for tool, best in zip(tools, seconds, strict=True):
            session.add(Row(f"{work} on two ranks", name, size, tool, best))


def spread(session: Session) -> None:
    """What the fullest rank adds in memory, receives and calls. Ranks may share cores."""
    for work, name in LARGE if session.with_peers and not session.short else ():
        call = WORKS[work, name]
        size = 256**3 if work == "FieldTransport" else 4_000_000
        alone = fullest(1, size, *call)
        note = f"{alone['memory'] / 1e6:.0f} MB; {alone['solved']:,} points solved"
        session.add(Row(work, name, size, OURS, alone["seconds"], note=note))
        for count in (2, 4, 8):
            own = fullest(count, size, *call)
            note = f"{own['memory'] / alone['memory']:.1%} of that; {own['bytes'] / 1e6:.1f} MB"
            note += f" received in {own['calls']:,} calls"
            session.add(Row(work, name, size, f"{count} ranks", own["seconds"], note=note))


def agreement(session: Session) -> None:
    """The worst difference from one rank, over all kinds, pairings and both dealings."""
    size = 22_000  # Where the kernels have left all pairs.
    if session.short or not session.with_peers:
        return
    (alone,) = on_each_rank(1, "every_kind", size)
    for count in (2, 3, 4, 8):
        parts = on_each_rank(count, "every_kind", size)
        gaps: dict[str, list[tuple[float, float, bool, str]]] = {}
        for case, (value, converged, *_) in parts[0].items():
            loss, kind, pairing, _ = case
            expected, _, _, velocity = alone[loss, kind, pairing, "random"]
            square = sum(((own[case][3] - velocity[own[case][2]]) ** 2).sum() for own in parts)
            # On a lattice, either of two points may be the nearest.
            gap = (
                0
                if (loss, kind) == ("Chamfer", "voxels")
                else np.sqrt(square / (velocity**2).sum())
            )
            errors = abs(value / expected - 1) if expected else abs(value), gap
            gaps.setdefault(loss, []).append((*errors, converged, f"{kind}, {pairing}"))
        for loss, cases in gaps.items():
            worst = [max(cases, key=lambda case, k=k: case[k]) for k in (0, 1)]  # type: ignore[misc]
            note = (
                f"{worst[0][3]}; {worst[1][3]}; {sum(c[2] for c in cases)} of {len(cases)} converge"
            )
            name = f"{count} ranks"
            session.add(Row(loss, name, size, OURS, np.nan, False, worst[0][0], worst[1][1], note))

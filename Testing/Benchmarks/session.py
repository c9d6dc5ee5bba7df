"""Runs one piece of work with MongeKit and with its peers, and keeps the rows."""

import dataclasses
from collections.abc import Callable

import numpy as np
import ours
import peers
from ours import Array, Result
from report import OURS, Row, table

Peers = dict[str, Callable[..., peers.Answer]]


def best_of(run: Callable[[], Result]) -> Result:
    """As for the peers: up to five runs, within about a second."""
    results = [run()]
    while len(results) < 5 and sum(result.seconds for result in results) < 1:
        results.append(run())
    return min(results, key=lambda result: result.seconds)


@dataclasses.dataclass
class Truth:
    """What a result is measured against. The velocity may be that of some rows only."""

    loss: float | None = None
    velocity: Array | None = None
    rows: slice = dataclasses.field(default_factory=lambda: slice(None))

    def errors(self, result: Result) -> tuple[float | None, float | None]:
        loss = None if self.loss is None else abs(result.loss / self.loss - 1)
        if self.velocity is None:
            return loss, None
        gap = np.linalg.norm(result.velocity[self.rows] - self.velocity)
        return loss, float(gap / np.linalg.norm(self.velocity))


class Session:
    def __init__(self, short: bool, cap: float) -> None:
        self.short = short
        self.cap = cap
        self.rows: list[Row] = []
        self.runner = peers.Runner()

    def sizes(self, *sizes: int) -> list[int]:
        return [size for size in sizes if size <= 100_000 or not self.short]

    def add(self, row: Row) -> None:
        self.rows.append(row)
        print(table(self.rows).splitlines()[-1], flush=True)

    def compare(
        self,
        work: str,
        name: str,
        clouds: tuple[Array, Array],
        length: float,
        run: Callable[[], Result],
        truth: Truth,
        rivals: Peers,
    ) -> None:
        size = len(clouds[0])
        result, memory = ours.with_peak_memory(lambda: best_of(run))
        note = f"{memory / sum(map(len, clouds)):.0f} bytes a point" if size >= 100_000 else ""
        self.add(Row(work, name, size, OURS, result.seconds, False, *truth.errors(result), note))
        for tool, function in rivals.items():
            earlier = [r for r in self.rows if (r.work, r.input, r.tool) == (work, name, tool)]
            if any(row.capped for row in earlier):
                continue
            if answer := self.runner.run(function, *clouds, length, self.cap):
                self.add(Row(work, name, size, tool, answer.seconds, False, *truth.errors(answer)))
            else:
                self.add(Row(work, name, size, tool, self.cap, True))

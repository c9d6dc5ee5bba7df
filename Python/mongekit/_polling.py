"""Runs a call of Core so that Ctrl-C stops it, progress is seen, and a fork does no harm."""

from __future__ import annotations

import contextlib
import ctypes
import os
import threading
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

Answer = TypeVar("Answer")
Progress = Callable[[float], object]
# Takes the share done, and returns whether to go on.
Poll = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_double)

# The threads that must not enter Core: one that is in it already, and one that has come through a
# fork, since it would wait for its parent's OpenMP team. Others call it themselves, and so share
# PyTorch's team: with a second one, both would sleep between loops.
_barred: set[int | None] = set()
os.register_at_fork(after_in_child=lambda: _barred.add(threading.get_ident()))
with contextlib.suppress(OSError):
    # The fork may have come before this import: Linux then has PF_FORKNOEXEC among the flags.
    if int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6]) & 0x40:
        _barred.add(threading.main_thread().ident)


def _poller(progress: Progress | None, stops: list[BaseException]) -> Generator[bool, float, None]:
    """A signal may raise at a function's very start, outside any try. A generator stays within."""
    try:
        while not stops:
            share = yield True
            if progress and share < 1:
                progress(share)
    except GeneratorExit:
        raise
    except BaseException as error:
        stops.append(error)
    while True:
        yield False


def _here(work: Callable[[Any], Answer], progress: Progress | None, stops: list[Any]) -> Answer:
    poller = _poller(progress, stops)
    next(poller)
    thread = threading.get_ident()
    _barred.add(thread)
    try:
        # A daemon gets no signals, and must not come back into a Python that is ending.
        is_polled = progress or not threading.current_thread().daemon
        answer = work(Poll(poller.send) if is_polled else Poll())
    finally:
        _barred.discard(thread)
    if stops:
        raise stops.pop()
    return answer


def run(work: Callable[[Any], Answer], progress: Progress | None) -> Answer:
    """`work` takes the Poll to give to Core."""
    stops: list[BaseException] = []
    if threading.get_ident() not in _barred:
        return _here(work, progress, stops)
    with ThreadPoolExecutor(1) as helper:
        try:
            return helper.submit(_here, work, progress, stops).result()
        except BaseException as error:
            stops.append(error)
            raise

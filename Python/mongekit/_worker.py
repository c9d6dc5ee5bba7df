"""Runs Core on a thread of its own, while the caller's thread waits in Python.

So Ctrl-C and a progress function's exceptions arrive as they do anywhere else. And OpenMP's team
belongs to that thread, which a fork leaves behind: a child that used its parent's team would hang.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from concurrent import futures
from queue import SimpleQueue
from typing import Any, TypeVar

Answer = TypeVar("Answer")
WATCH_SECONDS = 0.1


def _serve(jobs: SimpleQueue[Any]) -> None:
    while job := jobs.get():
        work, answer = job
        if answer.set_running_or_notify_cancel():
            try:
                answer.set_result(work())
            except BaseException as error:
                answer.set_exception(error)
        del job, work, answer


class _Worker:
    """An executor would refuse the threads that outlive the main one."""

    def __init__(self) -> None:
        self.jobs: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=_serve, args=(self.jobs,), name="mongekit", daemon=True).start()

    def __del__(self) -> None:
        self.jobs.put(None)


_own = threading.local()
os.register_at_fork(after_in_child=lambda: vars(_own).clear())


def run(work: Callable[[], Answer], watch: Callable[[], None], stop: Callable[[], None]) -> Answer:
    """Calls `watch` now and then. On any exception, it calls `stop` and waits for `work` to end."""
    if not hasattr(_own, "worker"):
        _own.worker = _Worker()
    worker = vars(_own).pop("worker")  # A progress function may itself call Core.
    answer: futures.Future[Answer] = futures.Future()
    try:
        worker.jobs.put((work, answer))
        while True:
            try:
                return answer.result(WATCH_SECONDS)
            except futures.TimeoutError:
                pass
            watch()
    except BaseException:
        stop()
        if not answer.cancel():
            answer.exception()
        raise
    finally:
        _own.worker = worker

"""Long work, done in other processes at a low priority, so that it cannot delay a stop or slow a survey.

No request waits long for it either. A browser has only six connections to a server, and Stop needs one.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Hashable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from typing import Any, TypeVar

from maps_core.errors import Fault, UserError

T = TypeVar("T")

_AT_ONCE, _MAX_JOBS = 2, 16
_WAIT = 0.2  # s that one request waits
_KEPT = 60.0  # s for which a result waits to be fetched


class Pending(Exception):
    """The work goes on. The page should send the same request again."""


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[Hashable, asyncio.Task[Any]] = {}
        self._slots = asyncio.Semaphore(_AT_ONCE)

    async def result(self, key: Hashable, work: Callable[..., T], *arguments: object) -> T:
        """The result of the job with this `key`, which is started if need be. Raises `Pending` until then."""
        if key not in self._jobs:
            if sum(not job.done() for job in self._jobs.values()) >= _MAX_JOBS:
                raise UserError(f"the console has its limit of {_MAX_JOBS} jobs waiting; try again soon")
            job = self._jobs[key] = asyncio.create_task(self._run(work, arguments))
            job.add_done_callback(lambda _: job.get_loop().call_later(_KEPT, self._forget, key, job))
        job = self._jobs[key]
        if not (await asyncio.wait([job], timeout=_WAIT))[0]:
            raise Pending
        self._forget(key, job)
        return job.result()

    def close(self) -> None:
        """End the jobs. Each writes its files atomically, so none is left in part."""
        for job in self._jobs.values():
            job.cancel()
        for process in multiprocessing.active_children():
            process.terminate()

    def _forget(self, key: Hashable, job: asyncio.Task[Any]) -> None:
        if self._jobs.get(key) is job:
            del self._jobs[key]
        if not job.cancelled():
            job.exception()  # or asyncio reports an error that no page fetched

    async def _run(self, work: Callable[..., T], arguments: tuple[object, ...]) -> T:
        async with self._slots:
            # A process for each job gives its memory back, which matters on a board.
            pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare_worker)
            try:
                return await asyncio.wrap_future(pool.submit(work, *arguments))
            except BrokenProcessPool:
                raise Fault("the process that did this work has died; check the free memory") from None
            finally:
                pool.shutdown(wait=False)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the console, which ends its workers
    os.nice(5)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)

"""Runs many independent jobs on this machine's cores, or on a Dask cluster."""

import argparse
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from maps_core.errors import Fault, UserError
from maps_core.io.arguments import between

Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_JOBS = 1024
_CONNECT_TIMEOUT = 10  # s
_ONE_JOB = threading.Lock()


@dataclass(frozen=True)
class Workers:
    """Where jobs run, and how many at once."""

    jobs: int | None = None  # at once; by default, one for each core that this process may use
    cluster: str | None = None  # the address of a Dask scheduler, whose workers have MAPS installed

    def count(self, jobs: Sequence[object]) -> int:
        """How many of `jobs` this machine would run at once."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return min(self.jobs or cores, len(jobs))

    def locate(self, path: Path) -> Path:
        """A path as the workers need it. Those of a cluster have a working folder of their own."""
        return path.absolute() if self.cluster else path

    def map(
        self, work: Callable[[Job], Result], jobs: Sequence[Job], *, threads: bool = False
    ) -> Iterator[tuple[int, Result]]:
        """Yield each job's index and result as it finishes. If the caller stops, waiting jobs are cancelled.

        `work` and the jobs must be picklable. Set `threads` for work that releases Python's global
        interpreter lock. A cluster repeats the jobs of a worker that dies, so a job must be safe to repeat.
        """
        count = self.count(jobs)
        if count <= 1 and not self.cluster:
            yield from enumerate(map(work, jobs))
            return
        if self.cluster and not threads:
            work = partial(_alone, work)
        with _cluster_executor(self.cluster) if self.cluster else _local_executor(count, threads) as executor:
            futures = {executor.submit(work, job): index for index, job in enumerate(jobs)}
            try:
                for future in as_completed(futures):
                    yield futures.pop(future), future.result()
            except BrokenExecutor:
                raise Fault("a worker was killed, perhaps because memory ran out; lower --jobs") from None
            finally:
                for future in futures:
                    future.cancel()


def add_jobs(parser: argparse.ArgumentParser) -> None:
    """Add the option `--jobs`."""
    jobs = between(int, 1, MAX_JOBS)
    parser.add_argument("--jobs", type=jobs, metavar="N", help="how many cores to use (default: all)")


def add_workers(parser: argparse.ArgumentParser) -> None:
    """Add the options that give `Workers(arguments.jobs, arguments.cluster)`."""
    add_jobs(parser)
    parser.add_argument("--cluster", metavar="ADDRESS", help="run on this Dask scheduler instead")


def _alone(work: Callable[[Job], Result], job: Job) -> Result:
    """A Dask worker runs jobs in threads, but Matplotlib's and BLAS's settings are those of its process."""
    with _ONE_JOB:
        return work(job)


def _local_executor(count: int, threads: bool) -> Executor:
    if threads:
        return ThreadPoolExecutor(count)
    # Forking a process that has threads can deadlock it. Ctrl-C ends a worker at once, with no traceback.
    spawn = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(count, spawn, signal.signal, (signal.SIGINT, signal.SIG_DFL))


@contextmanager
def _cluster_executor(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise UserError("--cluster needs Dask; in the MAPS folder, pip install '.[cluster]'") from None
    try:
        client = Client(address, timeout=_CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError):
        raise UserError(f"--cluster: no Dask scheduler answers at {address}; check tcp://HOST:PORT") from None
    with client:
        try:
            yield client.get_executor(pure=False)
        except KilledWorker:
            raise Fault(f"the workers at {address} keep dying; see their logs") from None

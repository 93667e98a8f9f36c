"""The one parallel map: threads on this machine, or the workers of a Dask scheduler."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Protocol, TypeVar

from forensic_spk.errors import FspkError

T = TypeVar("T")
R = TypeVar("R")


class Bar(Protocol):
    """Shows how far a job has come."""

    def update(self, label: str, done: int, total: int) -> None: ...


Display = Callable[[], AbstractContextManager[Bar]]


@dataclass
class _Job:
    bar: Bar
    done: int = 0
    total: int = 0
    announced: int = 0
    """Tasks that are in the total, and that no `pmap` has taken up yet."""

    def follow(self, results: Iterable[R], count: int, label: str) -> Iterator[R]:
        self.total += max(count - self.announced, 0)
        self.announced = max(self.announced - count, 0)
        self.bar.update(label, self.done, self.total)
        for result in results:
            self.done += 1
            self.bar.update(label, self.done, self.total)
            yield result


_display: ContextVar[Display | None] = ContextVar("display", default=None)
_job: ContextVar[_Job | None] = ContextVar("job", default=None)
_on_cluster: ContextVar[bool] = ContextVar("on_cluster", default=False)
_task = threading.local()


@contextmanager
def showing(display: Display) -> Iterator[None]:
    """Show every labelled `pmap` inside on a bar from `display`."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


@contextmanager
def one_job() -> Iterator[None]:
    """Every labelled `pmap` inside moves the same bar."""
    with ExitStack() as stack:
        if (display := _display.get()) and not _job.get():
            stack.callback(_job.reset, _job.set(_Job(stack.enter_context(display()))))
        yield


def expect(tasks: int) -> None:
    """Say how many tasks of `one_job` are still to come, so that it can tell the time left."""
    if job := _job.get():
        job.total, job.announced = job.done + tasks, tasks


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Run every `pmap` inside on the Dask scheduler at `address`, if there is one."""
    if not address:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise FspkError("--scheduler needs the cluster extra, which installs Dask.") from error
    from joblib import parallel_config

    try:
        client = Client(address)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise FspkError(f"Cannot use the Dask scheduler at {address}: {error}") from error
    with client, parallel_config(backend="dask"), ExitStack() as stack:
        stack.callback(_on_cluster.reset, _on_cluster.set(True))
        yield


def workers() -> int:
    chosen = os.environ.get("FSPK_WORKERS", "")
    if chosen and not (chosen.isdecimal() and int(chosen) > 0):
        raise FspkError("FSPK_WORKERS must be a whole number above 0.")
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(chosen or usable or 1)


def pmap(
    function: Callable[[T], R], items: Sequence[T], label: str = "", *, local: bool = False
) -> Iterator[R]:
    """`function` of each item, in order, with only a few results waiting at any time.

    Each task has one BLAS thread, so that results do not depend on the number of workers. `local`
    keeps the work off a cluster: it is for exhibits, and for data that exists only in memory.
    """
    if stop := getattr(_task, "stop", None):
        # Inside a task. This is where a long one learns that its result is no longer wanted.
        for item in items:
            if stop.is_set():
                raise CancelledError
            yield function(item)
        return
    with one_blas_thread(), ExitStack() as stack:
        if _on_cluster.get() and not local:
            results = _on_dask(function, items)
        else:
            results = _on_threads(function, items)
        if label and (display := _display.get()):
            job = _job.get() or _Job(stack.enter_context(display()))
            results = job.follow(results, len(items), label)
        yield from results


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _controller("scipy" in sys.modules).limit(limits=1):
        yield


@cache
def _controller(_with_scipy: bool) -> Any:
    """Finding the BLAS libraries is slow, and needed again only once SciPy has brought its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _run(function: Callable[[T], R], item: T, stop: threading.Event) -> R:
    _task.stop = stop
    try:
        return function(item)
    finally:
        _task.stop = None


def _on_threads(function: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    # The heavy steps are NumPy, FFmpeg and onnxruntime calls, which release the interpreter lock.
    # joblib's own threads would add its import to every command, and queue results without bound.
    count = workers()
    _keep_freed_memory()
    pool, stop = ThreadPoolExecutor(count), threading.Event()
    waiting: deque[Future[R]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(_run, function, item, stop))
            if len(waiting) > 2 * count:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


@cache
def _keep_freed_memory() -> None:
    """Once it has freed a block this large, glibc reuses smaller ones (mallopt(3)).

    Otherwise it returns each array's pages to the system, and every task faults them in again:
    extracting i-vectors then takes 30% longer.
    """
    bytes(30 << 20)


def _on_dask(function: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    from joblib import Parallel, delayed, effective_n_jobs

    # joblib's Dask backend returns lists only, so rounds of a few tasks a worker bound the memory.
    step = 8 * max(effective_n_jobs(-1), 1)
    task = delayed(partial(_run_remote, function))
    for start in range(0, len(items), step):
        yield from Parallel(n_jobs=-1)(map(task, items[start : start + step]))


def _run_remote(function: Callable[[T], R], item: T) -> R:
    _controller("scipy" in sys.modules).limit(limits=1)
    return _run(function, item, threading.Event())

"""Running a job so that Ctrl-C, a progress callback or Dask can stop it."""

import concurrent.futures
import functools
import json
import threading
from collections.abc import Callable
from typing import Any, TypeAlias

from rasterproc import _native
from rasterproc._engines import engine_for
from rasterproc._errors import Error
from rasterproc._request import Request
from rasterproc._threads import Work, run_elsewhere, run_here

Report: TypeAlias = dict[str, Any]
Progress: TypeAlias = Callable[[int, int], object]

_POLL_SECONDS = 0.05


def execute(
    job: _native.Job, request: Request, progress: Progress | None = None, *, only_plan: bool = False
) -> Report:
    engine = engine_for(request.device)
    watch = _native.Watch()
    work = functools.partial(engine.plan if only_plan else engine.run, job, watch)
    try:
        report: Report = json.loads(_supervise(work, watch, request.is_abandoned, progress))
    except Error:
        if request.is_abandoned and watch.is_stopped() and not request.is_abandoned():
            return execute(job, request, progress)  # Dask has come to want it again
        raise
    return report


def _supervise(
    work: Work,
    watch: _native.Watch,
    is_abandoned: Callable[[], bool] | None,
    progress: Progress | None,
) -> str:
    """Has another thread do the work if this thread must hear signals, or has something to poll."""
    future = None
    if progress or is_abandoned or threading.current_thread() is threading.main_thread():
        future = run_elsewhere(work, watch)
    if future is None:
        text = run_here(work, watch)
        if progress:
            progress(*watch.progress())
        return text

    try:
        told, is_done = (0, 0), False
        while not is_done:
            is_done = bool(concurrent.futures.wait([future], _POLL_SECONDS).done)
            if progress and (now := watch.progress()) != told:
                progress(*now)
                told = now
            if is_abandoned and is_abandoned():
                watch.stop()
    except BaseException:
        watch.stop()
        concurrent.futures.wait([future])
        raise
    return future.result()

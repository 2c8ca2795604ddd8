"""Running a job so that Ctrl-C, a progress callback or Dask can stop it."""

import contextlib
import functools
import json
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias, TypeVar

from rasterproc import _native
from rasterproc._engines import engine_for
from rasterproc._errors import Error
from rasterproc._paths import Source
from rasterproc._request import Request
from rasterproc._tables import Table
from rasterproc._threads import run_elsewhere, run_here

Report: TypeAlias = dict[str, Any]
Progress: TypeAlias = Callable[[int, int], object]
Result = TypeVar("Result")

_POLL_SECONDS = 0.05


def shown(progress: Progress | bool | None) -> contextlib.AbstractContextManager[Progress | None]:
    """The callback that `progress` stands for. True is a bar, in a terminal or a notebook."""
    if isinstance(progress, bool):
        return _bar() if progress else contextlib.nullcontext()
    return contextlib.nullcontext(progress)


@contextlib.contextmanager
def _bar() -> Iterator[Progress]:
    from tqdm.auto import tqdm

    with tqdm(unit="cell", unit_scale=True) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show


def execute(
    job: _native.Job, request: Request, progress: Progress | None = None, *, only_plan: bool = False
) -> Report:
    engine = engine_for(request.device)
    work = functools.partial(engine.plan if only_plan else engine.run, job)
    report: Report = json.loads(supervise(work, progress, request.is_abandoned))
    return report


def execute_on_files(
    request: Request,
    inputs: Sequence[Source],
    paths: Sequence[str],
    progress: Progress | None = None,
) -> tuple[Report, Table]:
    """The table is empty unless there are no `paths`."""
    rows = _native.Table()
    outputs: Sequence[str | _native.Table] = [*paths] or [rows]
    with request.job_for_files(inputs, *outputs) as job:
        return execute(job, request, progress), Table._of(rows)


def measure(job: _native.Job, request: Request, cells: tuple[int, int, int, int]) -> str:
    """Takes the job's next measurement of those cells. `_native.merge` joins such states."""
    work = functools.partial(engine_for(request.device).measure, job, cells)
    return supervise(work, None, request.is_abandoned)


def supervise(
    work: Callable[[_native.Watch], Result],
    progress: Progress | None = None,
    is_abandoned: Callable[[], bool] | None = None,
) -> Result:
    watch = _native.Watch()
    try:
        return _watching(functools.partial(work, watch), watch, progress, is_abandoned)
    except Error:
        if is_abandoned and watch.is_stopped() and not is_abandoned():
            return supervise(work, progress, is_abandoned)  # Dask has come to want it again
        raise


def _watching(
    work: Callable[[], Result],
    watch: _native.Watch,
    progress: Progress | None,
    is_abandoned: Callable[[], bool] | None,
) -> Result:
    """Has another thread do the work if this thread must hear signals, or has something to poll."""
    task = None
    if progress or is_abandoned or threading.current_thread() is threading.main_thread():
        task = run_elsewhere(work, watch)
    if task is None:
        result = run_here(work, watch)
        if progress:
            progress(*watch.progress())
        return result

    try:
        told, is_done = (0, 0), False
        while not is_done:
            is_done = task.wait(_POLL_SECONDS)
            if progress and (now := watch.progress()) != told:
                progress(*now)
                told = now
            if is_abandoned and is_abandoned():
                watch.stop()
    except BaseException:
        watch.stop()
        task.wait()
        raise
    return task.result()

"""A job's parts as tasks of Dask. The client itself needs neither the files nor a device."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import operator
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from distributed import as_completed

from rasterproc import _native
from rasterproc._arrays import Window
from rasterproc._errors import Error, OutputInUseError, UsageError
from rasterproc._kernels import absolute
from rasterproc._paths import Source, anchored
from rasterproc._placement import placed
from rasterproc._request import Request
from rasterproc._running import Progress, Report, execute, execute_on_files, measure
from rasterproc._tables import Table

_SECONDS_TO_WAIT = 60


@dataclasses.dataclass(frozen=True)
class Mosaic:
    """A job that is cut into parts, in a form that can be sent to the workers."""

    request: Request
    inputs: Sequence[Source]
    output: str | None  # None for a Table
    part_size: tuple[int, int]

    def cells_to_measure(self) -> list[Window]:
        if "{name}" in (self.output or "") and not any(
            isinstance(first, str) and os.path.isfile(first) for first in self.inputs[:1]
        ):
            raise UsageError("a run with a `client` writes one VRT, not a file for each {name}")
        with self._job(self.request) as job:
            return job.cells_to_measure(self.part_size)

    def measure(self, cells: Window) -> str:
        with placed(self.request) as request, self._job(request) as job:
            return measure(job, request, cells)

    def split(self) -> list[_native.Part]:
        with self._job(self.request) as job:
            return job.split(self.part_size)

    def compute(self, part: _native.Part) -> Report:
        report = self._compute_when_free(part)
        try:
            with self._job(self.request) as job:
                job.for_part(part)
        except Error:  # a file has changed meanwhile, and may yet be changed back
            Path(os.fsdecode(part[1])).unlink(missing_ok=True)
            raise
        return report

    def _compute_when_free(self, part: _native.Part) -> Report:
        with placed(self.request) as request:
            # A task of a run that was stopped, or of a worker that is thought dead, may hold it.
            for _ in range(_SECONDS_TO_WAIT):
                with contextlib.suppress(OutputInUseError):
                    return self._resume(request, part)
                time.sleep(1)
            return self._resume(request, part)

    def _resume(self, request: Request, part: _native.Part) -> Report:
        try:
            with self._job(request.but(resume=True)) as job:
                return execute(job.for_part(part), request)
        except UsageError:  # a worker with another kind of device began it
            with self._job(request.but(resume=False)) as job:
                return execute(job.for_part(part), request)

    def join(self) -> None:
        with self._job(self.request) as job:
            job.join(self.part_size)

    def write_table(self) -> tuple[Report, Table]:
        """Reads no cell, since the request has all the measurements."""
        with placed(self.request) as request:
            return execute_on_files(request, self.inputs, [self.output] if self.output else [])

    def _job(self, request: Request) -> contextlib.AbstractContextManager[_native.Job]:
        return request.job_for_files(self.inputs, self.output)


def _cells_of(part: _native.Part) -> int:
    (_, _, width, height), _, _ = part
    return width * height


def _compute_all(
    client: Any, mosaic: Mosaic, parts: Sequence[_native.Part], progress: Progress
) -> list[Report]:
    total = sum(map(_cells_of, parts))
    unfinished = [part for part in parts if not part[2]]
    done = total - sum(map(_cells_of, unfinished))
    reports = []
    pending = set(client.map(mosaic.compute, unfinished, pure=False))
    try:
        progress(done, total)
        for future in as_completed(pending, loop=client.loop):  # type: ignore[no-untyped-call]
            reports.append(future.result())
            # Dask would compute a result again if the worker that holds it died.
            pending.remove(future)
            future.release()
            done += reports[-1]["window"][2] * reports[-1]["window"][3]
            progress(done, total)
    finally:
        if pending and client.status == "running":
            client.cancel(list(pending))
    return reports


def _measured(client: Any, mosaic: Mosaic, progress: Progress) -> Mosaic:
    """Has the workers take each measurement once, for which every part would read all the input.

    `progress` is told of each pass afresh.
    """
    while windows := client.submit(mosaic.cells_to_measure, pure=False).result():
        # Features in memory would otherwise be sent with each task.
        sent = client.submit(lambda held: held, mosaic, pure=False)
        futures = [client.submit(Mosaic.measure, sent, each, pure=False) for each in windows]
        sizes = [width * height for _, _, width, height in windows]
        states = []
        try:
            for future, done in zip(futures, itertools.accumulate(sizes), strict=True):
                states.append(future.result())
                progress(done, sum(sizes))
        finally:
            client.cancel(futures)
        mosaic = dataclasses.replace(mosaic, request=mosaic.request.knowing(_native.merge(states)))
    return mosaic


def _unheard(done: int, total: int) -> None:
    pass


def _size_from(part_size: Any) -> tuple[int, int]:
    if part_size is None:
        return 8192, 8192
    sides = part_size if isinstance(part_size, tuple | list) else (part_size, part_size)
    try:
        width, height = map(operator.index, sides)
    except (TypeError, ValueError):
        raise UsageError(f"`part_size` is one whole number or two, not {part_size!r}") from None
    return width, height


def run_in_parts(
    client: Any,
    request: Request,
    inputs: Sequence[Source],
    paths: Sequence[str],
    part_size: int | tuple[int, int] | None,
    progress: Progress | None,
) -> tuple[Report, Table]:
    """Takes and returns what `execute_on_files` does, with at most one path."""
    start = time.monotonic()
    client = client.get_client() if hasattr(client, "scheduler_address") else client
    # A worker may have started in another folder.
    names = [
        anchored(each) if isinstance(each, str) else list(map(anchored, each)) for each in inputs
    ]
    output = absolute(paths[0]) if paths else None
    mosaic = Mosaic(request.for_workers(), names, output, _size_from(part_size))
    if request.gives_rows:
        mosaic = _measured(client, mosaic, progress or _unheard)
        result: tuple[Report, Table] = client.submit(mosaic.write_table, pure=False).result()
        return result
    mosaic = _measured(client, mosaic, _unheard)
    parts = client.submit(mosaic.split, pure=False).result()
    reports = _compute_all(client, mosaic, parts, progress or _unheard)
    client.submit(mosaic.join, pure=False).result()

    warnings = list(dict.fromkeys(text for report in reports for text in report["warnings"]))
    kinds = sorted({"{name} (driver {driver})".format(**report["device"]) for report in reports})
    if len(kinds) > 1:
        warnings.append(f"the parts' last bits may differ, since they are from {', '.join(kinds)}")
    if len(reports) == len(parts) and not any(report["valid_cells"] for report in reports):
        warnings.append(f"{paths[0]} has no valid cell")
    return {
        "parts": len(parts),
        "parts_skipped": len(parts) - len(reports),
        "reports": reports,
        "seconds": {"total": time.monotonic() - start},
        "warnings": warnings,
    }, Table()

"""A job's parts as tasks of Dask. The client itself needs neither the files nor a device."""

from __future__ import annotations

import dataclasses
import operator
import os
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from distributed import as_completed

from rasterproc import _native
from rasterproc._errors import Error, OutputError, UsageError
from rasterproc._kernels import absolute
from rasterproc._placement import placed
from rasterproc._request import Request
from rasterproc._running import Progress, Report, execute

_SECONDS_TO_WAIT = 60


@dataclasses.dataclass(frozen=True)
class Mosaic:
    """A job that is cut into parts, in a form that can be sent to the workers."""

    request: Request
    inputs: Sequence[str]
    output: str
    part_size: tuple[int, int]

    def split(self) -> list[_native.Part]:
        return self._job(self.request).split(self.part_size)

    def compute(self, part: _native.Part) -> Report:
        report = self._compute_when_free(part)
        try:
            self._job(self.request).for_part(part)
        except Error:  # a file has changed meanwhile, and may yet be changed back
            Path(os.fsdecode(part[1])).unlink(missing_ok=True)
            raise
        return report

    def _compute_when_free(self, part: _native.Part) -> Report:
        with placed(self.request) as request:
            # A task of a run that was stopped, or of a worker that is thought dead, may hold it.
            for _ in range(_SECONDS_TO_WAIT):
                try:
                    return self._resume(request, part)
                except OutputError as error:
                    if "another job is writing" not in str(error):
                        raise
                time.sleep(1)
            return self._resume(request, part)

    def _resume(self, request: Request, part: _native.Part) -> Report:
        try:
            return execute(self._job(request.but(resume=True)).for_part(part), request)
        except UsageError:  # a worker with another kind of device began it
            return execute(self._job(request.but(resume=False)).for_part(part), request)

    def join(self) -> None:
        self._job(self.request).join(self.part_size)

    def _job(self, request: Request) -> _native.Job:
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


def _is_gdals_syntax(name: str) -> bool:
    return not os.path.exists(name) and re.match(r"<|/vsi|\w+:", name) is not None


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
    inputs: Sequence[str],
    output: str,
    part_size: int | tuple[int, int] | None,
    progress: Progress | None,
) -> Report:
    start = time.monotonic()
    client = client.get_client() if hasattr(client, "scheduler_address") else client
    # A worker may have started in another folder.
    names = [name if _is_gdals_syntax(name) else absolute(name) for name in inputs]
    mosaic = Mosaic(request, names, absolute(output), _size_from(part_size))
    parts = client.submit(mosaic.split, pure=False).result()
    reports = _compute_all(client, mosaic, parts, progress or (lambda done, total: None))
    client.submit(mosaic.join, pure=False).result()

    warnings = list(dict.fromkeys(text for report in reports for text in report["warnings"]))
    kinds = sorted({"{name} (driver {driver})".format(**report["device"]) for report in reports})
    if len(kinds) > 1:
        warnings.append(f"the parts' last bits may differ, since they are from {', '.join(kinds)}")
    if len(reports) == len(parts) and not any(report["valid_cells"] for report in reports):
        warnings.append(f"{output} has no valid cell")
    return {
        "parts": len(parts),
        "parts_skipped": len(parts) - len(reports),
        "reports": reports,
        "seconds": {"total": time.monotonic() - start},
        "warnings": warnings,
    }

"""A job's parts as tasks of Dask. The client itself needs neither the files nor a device."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Sequence
from typing import Any

from distributed import as_completed

from rasterproc import _native
from rasterproc._engines import Progress, Report, execute
from rasterproc._errors import UsageError
from rasterproc._placement import placed
from rasterproc._request import Request


@dataclasses.dataclass(frozen=True)
class Mosaic:
    """What the workers are sent."""

    request: Request
    inputs: Sequence[str]
    output: str
    part_size: tuple[int, int]

    def split(self) -> list[_native.Part]:
        return self._job(self.request).split(self.part_size)

    def compute(self, part: _native.Part) -> Report:
        with placed(self.request) as request:
            try:
                return execute(self._job(request.but(resume=True)).for_part(part), request.device)
            except UsageError:  # a worker with another kind of device began it
                return execute(self._job(request.but(resume=False)).for_part(part), request.device)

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
        if pending:
            client.cancel(list(pending))
    return reports


def run_in_parts(
    client: Any,
    request: Request,
    inputs: Sequence[str],
    output: str,
    part_size: int | tuple[int, int] | None,
    progress: Progress | None,
) -> Report:
    size = 8192 if part_size is None else part_size
    mosaic = Mosaic(
        request,
        # A worker may have started in another folder.
        [os.path.abspath(name) if os.path.exists(name) else name for name in inputs],
        os.path.abspath(output),
        size if isinstance(size, tuple | list) else (size, size),
    )
    parts = client.submit(mosaic.split, pure=False).result()
    reports = _compute_all(client, mosaic, parts, progress or (lambda done, total: None))
    client.submit(mosaic.join, pure=False).result()

    warnings = list(dict.fromkeys(text for report in reports for text in report["warnings"]))
    kinds = sorted({"{name} (driver {driver})".format(**report["device"]) for report in reports})
    if len(kinds) > 1:
        warnings.append(f"the parts' last bits may differ, since they are from {', '.join(kinds)}")
    return {
        "parts": len(parts),
        "parts_skipped": len(parts) - len(reports),
        "reports": reports,
        "warnings": warnings,
    }

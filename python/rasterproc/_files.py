"""`run` and `plan`, for jobs that read files and write a file."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rasterproc._errors import UsageError, warn_of
from rasterproc._kernels import Kernels, PathName
from rasterproc._request import Request
from rasterproc._running import Progress, Report, execute

if TYPE_CHECKING:
    from distributed import Client


def _names_of(inputs: PathName | Sequence[PathName]) -> list[str]:
    several = [inputs] if isinstance(inputs, str | bytes | os.PathLike) else inputs
    if not isinstance(several, Sequence):
        raise TypeError(f"an input is a path, not a {type(inputs).__name__}; for arrays, use apply")
    return [os.fsdecode(each) for each in several]


def run(
    kernel: Kernels,
    inputs: PathName | Sequence[PathName],
    output: PathName,
    *,
    progress: Progress | None = None,
    client: Client | None = None,
    part_size: int | tuple[int, int] | None = None,
    **keywords: Any,
) -> Report:
    """Runs a kernel, or a chain of steps, over rasters that GDAL can open, and returns the report.

    The output appears only when it is whole. `progress(done, total)` is called with counts of
    cells, on the calling thread; what it raises stops the job, as Ctrl-C does.

    With a Dask `client`, its workers compute parts of `part_size` cells (8192 a side), and the
    output is a VRT over them. A second run skips the parts that are finished.

    A keyword is a parameter of the kernel, or else one of the command line's options:

    - of the step: outputs, edge, halo, channels
    - of the inputs: band, src_nodata, open_options, window
    - of the output: format, creation_options, dtype, nodata, compress, overwrite, resume, preview
    - resources: device, device_memory, host_memory, tile, threads, storage, precision, check
    """
    request, names, path = Request.of(kernel, keywords), _names_of(inputs), os.fsdecode(output)
    if client is not None:
        if not hasattr(client, "submit") and not hasattr(client, "get_client"):
            raise UsageError(f"`client` is a Client of distributed or a cluster, not {client!r}")
        from rasterproc._cluster import run_in_parts

        report = run_in_parts(client, request, names, path, part_size, progress)
    elif part_size is not None:
        raise UsageError("`part_size` is for a run with a `client`")
    elif path.lower().endswith(".vrt") and "format" not in request.options:
        raise UsageError("a VRT holds no cells, and joins the parts of a run with a `client`")
    else:
        report = execute(request.job_for_files(names, path), request, progress)
    warn_of(report["warnings"])
    return report


def plan(
    kernel: Kernels,
    inputs: PathName | Sequence[PathName],
    output: PathName = "output.tif",
    **keywords: Any,
) -> Report:
    """The tiles and the memory bill that `run` would have. Computes and writes nothing."""
    if "client" in keywords:
        raise UsageError("a plan is for this process, so it takes no `client`")
    request = Request.of(kernel, keywords)
    job = request.job_for_files(_names_of(inputs), os.fsdecode(output))
    return execute(job, request, only_plan=True)

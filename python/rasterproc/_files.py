"""`run` and `plan`, for jobs that write files."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, overload

from rasterproc._array_inputs import Placing, array_inputs, without_grid_mappings
from rasterproc._arrays import check_grids, native_input, options_for
from rasterproc._errors import UsageError, warn_of
from rasterproc._features import Features
from rasterproc._kernels import Kernels, PathName, is_raster
from rasterproc._paths import Source, source_of
from rasterproc._request import Request
from rasterproc._running import Progress, Report, execute, execute_on_files, shown
from rasterproc._tables import Table

if TYPE_CHECKING:
    from distributed import Client


class _Shaped(Protocol):
    @property
    def __geo_interface__(self) -> Any: ...


class _Array(Protocol):
    @property
    def ndim(self) -> int: ...


_Input: TypeAlias = "PathName | Sequence[PathName] | Features | _Shaped | _Array"
Inputs: TypeAlias = "_Input | Mapping[str, _Input] | Sequence[_Input | Mapping[str, _Input]]"
Chains: TypeAlias = "Kernels | Mapping[Any, Kernels]"

_HOW_TO_CALL = "give a kernel and an output, or else a dict of outputs and their kernels"


def _spread(inputs: Inputs) -> list[Any]:
    is_several = isinstance(inputs, Sequence) and not isinstance(inputs, str | bytes)
    several: Any = inputs if is_several else [inputs]
    return [*map(without_grid_mappings, several)]


def with_sources(request: Request, inputs: Inputs) -> tuple[Request, list[Source]]:
    request, given = request.naming(_spread(inputs))
    return request, [source_of(each) for each in given]


def _take_placing(inputs: Inputs, keywords: dict[str, Any]) -> Placing:
    """Without an array among the inputs, such a keyword may be a kernel's parameter."""
    _, given = Request([], {}).naming(_spread(inputs))
    names = [field.name for field in dataclasses.fields(Placing) if any(map(is_raster, given))]
    return Placing(**{name: keywords.pop(name, None) for name in names})


def _sources_of(request: Request, given: Sequence[Any], placing: Placing) -> list[Any]:
    """Gives a Source for each path or set of files, and the engine's input for each array."""
    sources: list[Any] = [None if is_raster(each) else source_of(each) for each in given]
    places = [i for i, source in enumerate(sources) if source is None]
    if not places:
        return sources
    nodata = request.options.get("src_nodata")
    own = [nodata[i] for i in places] if isinstance(nodata, list | tuple) else nodata
    alone = dataclasses.replace(request, options={}, burnt={}).but(
        src_nodata=own, group=request.options.get("group")
    )
    arrays = array_inputs(alone, [given[i] for i in places], placing, are_stacks=True)
    if arrays.is_lazy or any(each.ndim > 3 for each in arrays.cells):
        raise UsageError("`run` takes an array in memory, of up to three axes; else use `apply`")
    check_grids([band.grid for band in arrays.bands])
    for i, cells, band in zip(places, arrays.cells, arrays.bands, strict=True):
        options = options_for(request, band, i, len(given))
        sources[i] = native_input(cells, band, options, (0, 0, cells.shape[-1], cells.shape[-2]))
    return sources


def _request_for(
    kernel: Chains, inputs: Inputs, output: PathName | None, keywords: dict[str, Any]
) -> tuple[Request, list[Any], list[str]]:
    """Returns the request, its inputs, and the path of each chain's output, or none for a Table."""
    placing = _take_placing(inputs, keywords)
    if isinstance(kernel, Mapping) and output is None:
        request, paths = Request.of_several(kernel.values(), keywords), [*map(os.fsdecode, kernel)]
    elif isinstance(kernel, Mapping):
        raise UsageError(_HOW_TO_CALL)
    else:
        request, paths = (
            Request.of(kernel, keywords),
            [] if output is None else [os.fsdecode(output)],
        )
    request, given = request.naming(_spread(inputs))
    sources = _sources_of(request, given, placing)
    is_job_file = any(path.lower().endswith(".rasterproc") for path in paths[:1])
    if is_job_file and any(isinstance(each, list) for each in sources):
        raise UsageError("a job file cannot hold a list of files; give a pattern or '@list.txt'")
    return request, sources, paths


@overload
def run(kernel: Mapping[Any, Kernels], inputs: Inputs, **keywords: Any) -> Report: ...
@overload
def run(kernel: Kernels, inputs: Inputs, output: PathName, **keywords: Any) -> Report: ...
@overload
def run(kernel: Kernels, inputs: Inputs, **keywords: Any) -> Table: ...
def run(
    kernel: Chains,
    inputs: Inputs,
    output: PathName | None = None,
    *,
    progress: Progress | bool | None = None,
    client: Client | None = None,
    part_size: int | tuple[int, int] | None = None,
    **keywords: Any,
) -> Report | Table:
    """Runs a kernel, or a chain of steps, over rasters that GDAL can open, and returns the report.

    `inputs` is one input, a list of them, or a dict that names them. An input is a path or a set
    of files: a folder, a pattern, "@list.txt", or a list of paths within that list or dict. It may
    also be features, in a file or in memory, which are burnt into the job's grid; or an array in
    memory, which is placed as for `apply`. Each layer of an array is a band.

    A chain that ends in a table or features returns them as a Table if `output` is left out. So
    does one that ends in `streams` or `watersheds`.

    An empty chain, `[]`, copies the inputs' cells with their type and nodata value.

    For several outputs from one reading of the inputs, leave out `output`, and give as `kernel` a
    dict of each output's path and its kernel or chain.

    An output appears only when it is whole. `progress=True` shows a bar. A function
    `progress(done, total)` is called with counts of cells, on the calling thread; what it raises
    stops the job, as Ctrl-C does.

    With a Dask `client`, its workers compute parts of `part_size` cells (8192 a side), and the
    output is a VRT over them, or a table. A second run skips a VRT's parts that are finished.

    A keyword is a parameter of the kernel, or else one of the command line's options:

    - of the step: outputs, edge, halo, channels, repeat
    - of the inputs: band, name, src_nodata, src_crs, open_options, group
    - of the grid: like, dst_crs, resolution, extent, resampling, bbox, bbox_crs, cutline, window,
      true_ground
    - of the output: format, creation_options, dtype, nodata, clamp, compress, stats, overwrite,
      resume, preview, zoom, encoding, rough_overviews
    - resources: device, device_memory, host_memory, tile, threads, temp_dir, storage, precision,
      check
    """
    request, sources, paths = _request_for(kernel, inputs, output, keywords)
    if not paths and not (request := request.as_features()).gives_rows:
        raise UsageError(_HOW_TO_CALL)
    if client is not None:
        if not hasattr(client, "submit") and not hasattr(client, "get_client"):
            raise UsageError(f"`client` is a Client of distributed or a cluster, not {client!r}")
        if not all(isinstance(each, str | list) for each in sources):
            raise UsageError("a run with a `client` reads files; for arrays, use apply with Dask")
        if len(paths) > 1:
            raise UsageError("a run with a `client` has one output")
        from rasterproc._cluster import run_in_parts

        with shown(progress) as told:
            report, table = run_in_parts(client, request, sources, paths, part_size, told)
    elif part_size is not None:
        raise UsageError("`part_size` is for a run with a `client`")
    elif any(path.lower().endswith(".vrt") for path in paths) and "format" not in request.options:
        raise UsageError("a VRT holds no cells, and joins the parts of a run with a `client`")
    else:
        with shown(progress) as told:
            report, table = execute_on_files(request, sources, paths, told)
    warn_of(report["warnings"])
    return report if paths else table


def plan(kernel: Chains, inputs: Inputs, output: PathName | None = None, **keywords: Any) -> Report:
    """The tiles and the memory bill that `run` would have. Computes and writes nothing."""
    if "client" in keywords:
        raise UsageError("a plan is for this process, so it takes no `client`")
    request, sources, paths = _request_for(kernel, inputs, output, keywords)
    outputs = paths or ["output.csv" if request.gives_rows else "output.tif"]
    with request.job_for_files(sources, *outputs) as job:
        return execute(job, request, only_plan=True)

"""A prepared job as a lazy DataArray or Dataset, whose chunks are reads."""

from __future__ import annotations

import itertools
import operator
import uuid
from collections.abc import Sequence
from typing import Any

import dask.array
import numpy as np
import xarray as xr

from rasterproc._arrays import Window
from rasterproc._labelled import coordinates_on, variables_of
from rasterproc._prepared import PreparedJob

da: Any = dask.array


def _read_chunk(job: PreparedJob, window: Sequence[int], overview: int) -> list[Any]:
    """A DataArray has no mask, so masked cells become NaN."""
    x, y, width, height = window
    cells: Window = x, y, width, height
    return [
        np.ma.filled(array.astype(_with_nan(array.dtype)), np.nan) if np.ma.isMA(array) else array
        for array in job._compute(cells, cells, overview)
    ]


def _with_nan(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.promote_types(dtype, np.float32)


def _lazy_outputs(job: PreparedJob, chunks: Any, overview: int) -> list[Any]:
    """An array of (bands, rows, columns) for each output. They share each chunk's read."""
    sizes = da.core.normalize_chunks(chunks, job._grid(overview)[0], dtype=job.dtype)
    rows, columns = (list(zip(itertools.accumulate(s, initial=0), s, strict=False)) for s in sizes)
    token = uuid.uuid4().hex
    job_key = f"rasterproc-job-{token}"
    reads = {
        (f"rasterproc-read-{token}", i, j): (_read_chunk, job_key, [x, y, width, height], overview)
        for i, (y, height) in enumerate(rows)
        for j, (x, width) in enumerate(columns)
    }
    arrays = []
    for index, result in enumerate(job._results):
        name = f"rasterproc-output-{index}-{token}"
        picks = {(name, 0, *key[1:]): (operator.getitem, key, index) for key in reads}
        dtype = _with_nan(result.dtype) if result.has_mask else result.dtype
        graph = dict([(job_key, job), *reads.items(), *picks.items()])
        arrays.append(da.Array(graph, name, ((len(result.bands),), *sizes), dtype))
    return arrays


def lazy_view(job: PreparedJob, chunks: Any, overview: int, is_dataset: bool) -> Any:
    coordinates, keys = coordinates_on(*job._grid(overview)), job._recipe.keys
    variables = {}
    for index, cells in enumerate(_lazy_outputs(job, chunks, overview)):
        result = job._results[index]
        labels = {**coordinates, "output": result.names}
        array = xr.DataArray(cells, labels, ("output", "y", "x"), attrs=result.attributes())
        array.encoding["grid_mapping"] = "spatial_ref"
        if not job._has_band_axis[index]:
            array = array.isel(output=0, drop=True).rename(result.names[0])
        if keys is None:
            return xr.Dataset(variables_of(array, result)) if is_dataset else array
        for name, band in variables_of(array, result).items():
            own = f"{keys[index]}_{name}" if "output" in array.dims else str(keys[index])
            variables[own] = band.assign_attrs(long_name=own)
    return xr.Dataset(variables)

"""From arrays to an array of the same kind."""

from __future__ import annotations

import dataclasses
import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from rasterproc._arrays import Band, Grid, Operation
from rasterproc._engines import Progress
from rasterproc._errors import UsageError, warn_of
from rasterproc._kernels import Kernels
from rasterproc._lazy import apply_lazily
from rasterproc._request import ONLY_FOR_FILES, Request


def _is_a(value: Any, module: str, name: str) -> bool:
    """Without importing the module, which need not be installed."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _crs_text(crs: Any) -> str:
    if hasattr(crs, "to_wkt"):
        return str(crs.to_wkt())
    return f"EPSG:{crs}" if isinstance(crs, int | np.integer) else str(crs or "")


def _transform_for(cell_size: Any, signs: tuple[int, int]) -> tuple[float, ...]:
    sizes = np.ravel(cell_size).astype(float).tolist()
    if len(sizes) not in (1, 2) or not all(0 < size < math.inf for size in sizes):
        raise UsageError(f"`cell_size` is one positive number, or two for x and y, not {cell_size}")
    return (0, signs[0] * sizes[0], 0, 0, 0, signs[1] * sizes[-1])


def _grid_for(labelled: Any, cell_size: Any, transform: Any, crs: Any) -> Grid:
    """What is given comes before what a DataArray says."""
    if labelled is not None:
        from rasterproc import _labelled

    if cell_size is not None:
        if transform is not None or crs is not None:
            raise UsageError("give `cell_size`, or else `transform` and `crs`")
        signs = (1, -1) if labelled is None else _labelled.signs_of(labelled)
        return Grid(_transform_for(cell_size, signs))
    if labelled is not None and crs is None:
        crs = _labelled.crs_of(labelled)
    if labelled is not None and transform is None:
        transform = _labelled.transform_of(labelled, has_crs=bool(crs))
    if hasattr(transform, "to_gdal"):
        transform = transform.to_gdal()
    if transform is not None and len(transform) != 6:
        raise UsageError("`transform` is an Affine, or GDAL's six numbers")
    return Grid(None if transform is None else tuple(map(float, transform)), _crs_text(crs))


def _check_shapes(arrays: Sequence[Any]) -> None:
    shapes = list(dict.fromkeys(array.shape for array in arrays))
    if not shapes:
        raise UsageError("give an array for each input of the kernel")
    if len(shapes) > 1:
        raise UsageError(f"the arrays must have one shape, and have {shapes[0]} and {shapes[1]}")
    if len(shapes[0]) < 2 or not all(size > 0 for size in shapes[0][-2:]):
        raise UsageError(f"an array must have rows and columns, and this has the shape {shapes[0]}")


def apply(
    kernel: Kernels,
    *arrays: Any,
    cell_size: float | tuple[float, float] | None = None,
    transform: Any = None,
    crs: Any = None,
    height_unit: str | None = None,
    progress: Progress | None = None,
    **keywords: Any,
) -> Any:
    """Runs a kernel, or a chain of steps, over an array for each of its inputs.

    An array is NumPy's (masked or not), Dask's, or a DataArray over either, and the result is of
    the same kind. With Dask it is lazy. The last two axes are rows and columns, and each layer
    along any others is a raster of its own. NaN is missing. In a result of integers, the kernel's
    nodata value is.

    The grid is given by `cell_size` (north up, in the unit of the heights), or by `transform`
    and `crs`, or else by a DataArray's coordinates. Other keywords are as for `run`. A list of
    `outputs` adds a first axis.
    """
    request = Request.of(kernel, keywords, refused=ONLY_FOR_FILES)
    given = next((each for each in arrays if _is_a(each, "xarray", "DataArray")), None)
    model, bands = None, [Band()] * len(arrays)
    if given is not None:
        from rasterproc import _labelled

        ordered = _labelled.with_rows_and_columns_last(arrays)
        model = given.transpose(*ordered[0].dims)
        bands = [_labelled.band_of(each) for each in ordered]
        arrays = tuple(each.data for each in ordered)
    if height_unit is not None:
        bands = [dataclasses.replace(band, unit=height_unit) for band in bands]
    is_lazy = [_is_a(each, "dask.array", "Array") for each in arrays]
    cells = [a if lazy else np.asanyarray(a) for a, lazy in zip(arrays, is_lazy, strict=True)]
    _check_shapes(cells)

    operation = Operation(request, _grid_for(model, cell_size, transform, crs), bands, cells)
    if not any(is_lazy):
        result = operation.compute(request, cells, (0, 0), operation.window, progress)
    elif progress is None:
        warn_of(operation.warnings)
        result = apply_lazily(operation, cells)
    else:
        raise UsageError("`progress` does not apply to a lazy array; Dask shows its own")
    if given is None or model is None:
        return result
    return _labelled.labelled_like(model, given.dims, result, operation)

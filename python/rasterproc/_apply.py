"""`apply` and `calc`, which compute on arrays and return an array of the same kind."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rasterproc._array_inputs import (
    ArrayInputs,
    Placing,
    array_inputs,
    with_like_as_file,
    without_grid_mappings,
)
from rasterproc._arrays import Operation, operation_for
from rasterproc._errors import UsageError, warn_of
from rasterproc._features import is_features
from rasterproc._kernels import Kernel, Kernels
from rasterproc._request import ONLY_FOR_FILES, Request
from rasterproc._running import Progress, shown


def _computed(operation: Operation, inputs: ArrayInputs, progress: Progress | bool | None) -> Any:
    """Returns a Table, or an array of NumPy or Dask."""
    request, cells = operation.request, inputs.cells
    if not inputs.is_lazy:
        with shown(progress) as told:
            if request.gives_rows:
                return operation.table(cells, told)
            return operation.compute(lambda _: request, cells, (0, 0), operation.window, told)
    if progress:
        raise UsageError("`progress` does not apply to a lazy array; Dask shows its own")
    from rasterproc._lazy import apply_lazily, table_of_chunks

    if request.gives_rows:
        return table_of_chunks(operation, cells)
    warn_of(operation.warnings)
    return apply_lazily(operation, cells)


def apply(
    kernel: Kernels,
    *arrays: Any,
    cell_size: float | tuple[float, float] | None = None,
    transform: Any = None,
    geotransform: Sequence[float] | None = None,
    crs: Any = None,
    height_unit: str | None = None,
    dataset: bool = False,
    with_grid: bool = False,
    as_features: bool = False,
    progress: Progress | bool | None = None,
    **keywords: Any,
) -> Any:
    """Runs a kernel, or a chain of steps, over an array for each of its inputs.

    An array is NumPy's (masked or not), Dask's, or a DataArray over either, and the result is of
    the same kind. With Dask it is lazy. The last two axes are rows and columns, and each layer
    along any others is a raster of its own. NaN is missing. A result of integers marks missing
    cells with the kernel's nodata value. A dict of arrays, or a Dataset, names them.

    In a chain with a kernel that takes a stack, the first axis holds its layers, or a DataArray's
    dimension "time" or with dates. Stacks with dates are in order of date, and pair by date. An
    array without that axis serves every layer.

    With `group`, a DataArray's result has a layer for each group of its dates.

    A chain that ends in a table or features returns a Table at once, with rows for each layer.
    `streams` and `watersheds` do so with `as_features=True`. A parameter that takes a raster, such
    as `zones` or `weights`, may be an array. One that takes features, a `cutline`, and an input
    beside the arrays may be features in memory.

    The grid is given by `cell_size` (north up, in the unit of the heights), or by `crs` and an
    Affine `transform` or GDAL's `geotransform`, or else by a DataArray's coordinates. Other
    keywords are as for `run`. A list of `outputs` adds a first axis, and so do an expression of
    several bands and a colour picture. With `dataset=True`, a DataArray gives a Dataset instead,
    which has a variable for each.

    `like`, `dst_crs` and `resolution` bring arrays in memory to another grid, by `resampling`, and
    then the chain may be empty. `like` is a path or a DataArray. A DataArray's result has the new
    coordinates. With `with_grid=True` the result comes in a tuple, before its geotransform and CRS.
    """
    with with_like_as_file(keywords) as options:
        request = Request.of(kernel, options, refused=ONLY_FOR_FILES)
        if as_features and not (request := request.as_features()).gives_rows:
            raise UsageError(
                "`as_features` is for `streams` and `watersheds`; add `polygons` instead"
            )
        request, given = request.naming(map(without_grid_mappings, arrays))
        if not request.steps and not request.changes_grid:
            raise UsageError("the chain has no step; to copy or clip files, use run")
        placing = Placing(cell_size, transform, geotransform, crs, height_unit)
        inputs = array_inputs(request, given, placing, request.has_layer_axis)
        if dataset and inputs.given is None:
            raise UsageError("`dataset` is for a DataArray, whose coordinates the result takes")
        if request.changes_grid and inputs.is_lazy:
            raise UsageError("a lazy array cannot be brought to another grid; compute it first")
        operation = operation_for(request, inputs.bands, inputs.cells)
        result = _computed(operation, inputs, progress)
    if request.gives_rows:
        return result
    if operation.drops_layer_axis:
        result = result[:, 0] if operation.output_axis else result[0]
    if inputs.given is not None:
        from rasterproc import _labelled

        result = _labelled.labelled_like(inputs.model, inputs.given.dims, result, operation)
        result = _labelled.as_dataset(result, operation.result) if dataset else result
    return (result, operation.result_transform, operation.result_crs) if with_grid else result


def calc(expression: str, /, *arrays: Any, **keywords: Any) -> Any:
    """Arithmetic on arrays, cell by cell, as by `--calc`.

    The expression calls the arrays A, B and so on, or by the keywords that give them, as in
    `calc("(nir - red) / (nir + red)", nir=b8, red=b4)`. Other keywords are as for `apply`.
    """
    named = {
        name: keywords.pop(name)
        for name, value in list(keywords.items())
        if name not in ("like", "cutline") and (getattr(value, "ndim", 0) > 1 or is_features(value))
    }
    return apply(Kernel.from_expression(expression), *arrays, named, **keywords)

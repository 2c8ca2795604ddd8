"""`apply`, which runs a kernel over arrays and returns an array of the same kind."""

from __future__ import annotations

import contextlib
import dataclasses
import html
import math
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rasterproc._arrays import Band, Grid, Transform, operation_for
from rasterproc._errors import UsageError, warn_of
from rasterproc._features import crs_text
from rasterproc._kernels import Kernels
from rasterproc._request import OF_THE_GRID, ONLY_FOR_FILES, Request
from rasterproc._running import Progress, shown


def _is_a(value: Any, module: str, name: str) -> bool:
    """Tests for a class without importing its module, which need not be installed."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _without_grid_mappings(given: Any) -> Any:
    """The variables of a Dataset are inputs, but for those that hold a CRS."""
    if not _is_a(given, "xarray", "Dataset"):
        return given
    from rasterproc._coordinates import with_mappings_as_coordinates

    return with_mappings_as_coordinates(given)


def _as_array(cells: Any) -> Any:
    has_masks = isinstance(cells, list | tuple) and any(map(np.ma.isMaskedArray, cells))
    return np.ma.array(cells) if has_masks else np.asanyarray(cells)


def _nodata_for(band: Band, cells: Any) -> float | str | None:
    """A mask says which cells are missing, so that no number is taken for a void."""
    is_lazily_masked = np.ma.isMaskedArray(getattr(cells, "_meta", None))
    has_mask = is_lazily_masked or np.ma.getmask(cells) is not np.ma.nomask
    return "none" if band.nodata is None and has_mask else band.nodata


def _transform_for(cell_size: Any, signs: tuple[int, int]) -> Transform:
    sizes = np.ravel(cell_size).astype(float).tolist()
    if len(sizes) == 2:
        sizes[1] = abs(sizes[1])  # as a resolution, it is negative for north up
    if len(sizes) not in (1, 2) or not all(0 < size < math.inf for size in sizes):
        raise UsageError(f"`cell_size` is one positive number, or two for x and y, not {cell_size}")
    return (0, signs[0] * sizes[0], 0, 0, 0, signs[1] * sizes[-1])


def _given_transform(transform: Any, geotransform: Sequence[float] | None) -> Transform | None:
    """Returns GDAL's six numbers. `transform` refuses bare ones, whose order is ambiguous."""
    if transform is not None and (geotransform is not None or not hasattr(transform, "to_gdal")):
        raise UsageError("`transform` is an Affine; give GDAL's six numbers as `geotransform`")
    numbers = geotransform if transform is None else transform.to_gdal()
    if numbers is not None and len(numbers) != 6:
        raise UsageError(f"`geotransform` is six numbers, not {len(numbers)}")
    if geotransform is not None and geotransform[1] == geotransform[3] == 0 != geotransform[5]:
        raise UsageError("`geotransform` is in the order of an Affine; give that as `transform`")
    return None if numbers is None else tuple(map(float, numbers))


def _grid_for(labelled: Any, cell_size: Any, transform: Transform | None, crs: Any) -> Grid:
    """Returns an input's grid. The keywords override a DataArray's coordinates."""
    if labelled is not None:
        from rasterproc import _coordinates

    if cell_size is not None:
        if transform is not None or crs is not None:
            raise UsageError("give `cell_size`, or else `transform` and `crs`")
        signs = (1, -1) if labelled is None else _coordinates.signs_of(labelled)
        return Grid(_transform_for(cell_size, signs))
    own, doubt = (
        (crs, Grid()) if labelled is None or crs is not None else _coordinates.crs_of(labelled)
    )
    text = crs_text(own)
    is_given = labelled is None or transform is not None
    grid = Grid(transform, text) if is_given else _coordinates.grid_of(labelled, text)
    if crs is not None and grid.transform is None and not grid.refusal:
        raise UsageError("a `crs` says nothing of the cells' size without a `transform`")
    unplaced = "the array has no grid, so cells count as 1 x 1" if grid.transform is None else ""
    warning = grid.warning or unplaced or doubt.warning
    return dataclasses.replace(grid, warning=warning, refusal=grid.refusal or doubt.refusal)


@contextlib.contextmanager
def _as_file(model: Any) -> Iterator[Path]:
    """A raster without cells, on the grid of a DataArray."""
    from rasterproc import _labelled

    _, model, _ = _labelled.aligned([model], model, False)
    grid = _grid_for(model, None, None, None)
    if grid.transform is None:
        raise UsageError(f"`like` has no grid: {grid.refusal or grid.warning}")
    rows, columns = model.shape[-2:]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "like.vrt")
        path.write_text(
            f'<VRTDataset rasterXSize="{columns}" rasterYSize="{rows}">'
            f"<SRS>{html.escape(grid.crs)}</SRS>"
            f"<GeoTransform>{', '.join(map(repr, grid.transform))}</GeoTransform>"
            '<VRTRasterBand dataType="Byte"/></VRTDataset>',
            encoding="utf-8",
        )
        yield path


def _as_stacks(arrays: Sequence[Any]) -> list[Any]:
    """Gives the arrays as many axes as one another, of which the first holds the layers."""
    axes = max(3, *(array.ndim for array in arrays))
    stacks = [array[(None,) * (axes - array.ndim)] for array in arrays]
    for axis in range(1, axes):
        sizes = {stack.shape[axis] for stack in stacks}
        if len(sizes - {1} if axis < axes - 2 else sizes) > 1:
            shapes = " and ".join(str(array.shape) for array in arrays)
            raise UsageError(f"the arrays may differ only in their layers, and have {shapes}")
    if not all(len(stack) for stack in stacks):
        raise UsageError("a stack must have at least one layer")
    return stacks


def _check_placed(request: Request, grids: Sequence[Grid], cell_size: Any) -> None:
    is_placed = cell_size is None and all(grid.transform for grid in grids)
    for name in request.options.keys() & {"bbox", "cutline", *OF_THE_GRID}:
        if not is_placed:
            raise UsageError(
                f"`{name}` needs to know where the array lies; give `transform` and `crs`, or a "
                "DataArray with evenly spaced coordinates, and no `cell_size`"
            )


def _check_shapes(arrays: Sequence[Any], are_stacks: bool) -> None:
    shapes = list(dict.fromkeys(array.shape for array in arrays))
    if not shapes or () in shapes:
        raise UsageError(
            "give an array for each input, and all else by keyword; for files, use run"
        )
    if any(math.isnan(size) for shape in shapes for size in shape):
        raise UsageError(
            "the sizes of the array's chunks are not known; call compute_chunk_sizes()"
        )
    if len(shapes) > 1 and not are_stacks:
        raise UsageError(f"the arrays must have one shape, and have {shapes[0]} and {shapes[1]}")
    for shape in shapes:
        if len(shape) < 2 or 0 in shape[-2:]:
            raise UsageError(f"an array must have rows and columns, and this has the shape {shape}")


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
    if _is_a(keywords.get("like"), "xarray", "DataArray"):
        with _as_file(keywords.pop("like")) as like:
            return apply(
                kernel,
                *arrays,
                cell_size=cell_size,
                transform=transform,
                geotransform=geotransform,
                crs=crs,
                height_unit=height_unit,
                dataset=dataset,
                with_grid=with_grid,
                as_features=as_features,
                progress=progress,
                like=like,
                **keywords,
            )
    request = Request.of(kernel, keywords, refused=ONLY_FOR_FILES)
    if as_features and not (request := request.as_features()).gives_rows:
        raise UsageError("`as_features` is for `streams` and `watersheds`; add `polygons` instead")
    request, inputs = request.naming(map(_without_grid_mappings, arrays))
    if not request.steps and not request.changes_grid:
        raise UsageError("the chain has no step; to copy or clip files, use run")
    arrays, are_stacks = tuple(inputs), request.takes_stacks or request.gives_rows
    with_labels = (each for each in arrays if _is_a(each, "xarray", "DataArray"))
    given = max(with_labels, key=lambda each: each.ndim, default=None)
    labelled: list[Any] = [None] * len(arrays)
    bands = [Band()] * len(arrays)
    if dataset and given is None:
        raise UsageError("`dataset` is for a DataArray, whose coordinates the result takes")
    if given is not None:
        from rasterproc import _labelled

        ordered, model, dates = _labelled.aligned(arrays, given, are_stacks)
        labelled = [
            each if getattr(own, "coords", None) else model
            for each, own in zip(ordered, arrays, strict=True)
        ]
        unpacked = [
            _labelled.cells_and_band_of(each, not request.has_src_nodata(index, len(arrays)))
            for index, each in enumerate(ordered)
        ]
        data, bands = map(list, zip(*unpacked, strict=True))
        bands = [
            dataclasses.replace(band, dates=dates) if each.shape[:1] == (len(dates),) else band
            for band, each in zip(bands, ordered, strict=True)
        ]
        arrays = tuple(data)
    is_lazy = [_is_a(each, "dask.array", "Array") for each in arrays]
    cells = [a if lazy else _as_array(a) for a, lazy in zip(arrays, is_lazy, strict=True)]
    _check_shapes(cells, are_stacks)
    if are_stacks:
        cells = _as_stacks(cells)
    if request.gives_rows and any(math.prod(each.shape[1:-2]) > 1 for each in cells):
        raise UsageError("a table has rows for one axis of layers; select or stack the others")

    numbers = _given_transform(transform, geotransform)
    grids = [_grid_for(each, cell_size, numbers, crs) for each in labelled]
    _check_placed(request, grids, cell_size)
    bands = [
        dataclasses.replace(
            band, grid=grid, unit=height_unit or band.unit, nodata=_nodata_for(band, array)
        )
        for band, grid, array in zip(bands, grids, cells, strict=True)
    ]
    if request.changes_grid and any(is_lazy):
        raise UsageError("a lazy array cannot be brought to another grid; compute it first")
    operation = operation_for(request, bands, cells)
    if not any(is_lazy):
        with shown(progress) as told:
            if request.gives_rows:
                return operation.table(cells, told)
            result = operation.compute(lambda _: request, cells, (0, 0), operation.window, told)
    elif not progress:
        from rasterproc._lazy import apply_lazily, table_of_chunks

        if request.gives_rows:
            return table_of_chunks(operation, cells)
        warn_of(operation.warnings)
        result = apply_lazily(operation, cells)
    else:
        raise UsageError("`progress` does not apply to a lazy array; Dask shows its own")
    if operation.layer_axis == (1,):
        result = result[:, 0] if operation.output_axis else result[0]
    answer: Any = result
    if given is not None:
        array = _labelled.labelled_like(model, given.dims, result, operation)
        answer = _labelled.as_dataset(array, operation.result) if dataset else array
    return (answer, operation.result_transform, operation.result_crs) if with_grid else answer

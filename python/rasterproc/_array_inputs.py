"""A call's arrays of any kind, as cells and what those stand for."""

from __future__ import annotations

import contextlib
import dataclasses
import html
import math
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rasterproc._arrays import Band, Grid, Transform
from rasterproc._errors import UsageError
from rasterproc._features import crs_text
from rasterproc._request import OF_THE_GRID, Request


@dataclasses.dataclass(frozen=True)
class Placing:
    """The keywords that say where arrays lie, and the unit of their heights."""

    cell_size: Any = None
    transform: Any = None
    geotransform: Sequence[float] | None = None
    crs: Any = None
    height_unit: str | None = None


@dataclasses.dataclass(frozen=True)
class ArrayInputs:
    cells: list[Any]  # of NumPy or Dask, with rows and columns last, and any layers first
    bands: list[Band]
    given: Any = None  # the DataArray whose coordinates a result takes
    model: Any = None  # the same, with its dimensions in the order of the cells

    @property
    def is_lazy(self) -> bool:
        return any(is_a(each, "dask.array", "Array") for each in self.cells)


def is_a(value: Any, module: str, name: str) -> bool:
    """Tests for a class without importing its module, which need not be installed."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def without_grid_mappings(given: Any) -> Any:
    """The variables of a Dataset are inputs, but for those that hold a CRS."""
    if not is_a(given, "xarray", "Dataset"):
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


@contextlib.contextmanager
def with_like_as_file(keywords: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    if not is_a(keywords.get("like"), "xarray", "DataArray"):
        yield keywords
        return
    with _as_file(keywords["like"]) as like:
        yield {**keywords, "like": like}


def array_inputs(
    request: Request, arrays: Sequence[Any], placing: Placing, are_stacks: bool
) -> ArrayInputs:
    with_labels = (each for each in arrays if is_a(each, "xarray", "DataArray"))
    given, model = max(with_labels, key=lambda each: each.ndim, default=None), None
    labelled: list[Any] = [None] * len(arrays)
    bands = [Band()] * len(arrays)
    if given is not None:
        from rasterproc import _labelled

        ordered, model, dates = _labelled.aligned(
            arrays, given, are_stacks, request.options.get("group")
        )
        labelled = [
            each if getattr(own, "coords", None) else model
            for each, own in zip(ordered, arrays, strict=True)
        ]
        unpacked = [
            _labelled.cells_and_band_of(each, not request.has_src_nodata(index, len(arrays)))
            for index, each in enumerate(ordered)
        ]
        arrays, bands = map(list, zip(*unpacked, strict=True))
        bands = [
            dataclasses.replace(band, dates=dates) if each.shape[:1] == (len(dates),) else band
            for band, each in zip(bands, ordered, strict=True)
        ]
    cells = [each if is_a(each, "dask.array", "Array") else _as_array(each) for each in arrays]
    _check_shapes(cells, are_stacks)
    if are_stacks:
        cells = _as_stacks(cells)
    if request.gives_rows and any(math.prod(each.shape[1:-2]) > 1 for each in cells):
        raise UsageError("a table has rows for one axis of layers; select or stack the others")

    numbers = _given_transform(placing.transform, placing.geotransform)
    grids = [_grid_for(each, placing.cell_size, numbers, placing.crs) for each in labelled]
    _check_placed(request, grids, placing.cell_size)
    bands = [
        dataclasses.replace(
            band, grid=grid, unit=placing.height_unit or band.unit, nodata=_nodata_for(band, array)
        )
        for band, grid, array in zip(bands, grids, cells, strict=True)
    ]
    return ArrayInputs(cells, bands, given, model)

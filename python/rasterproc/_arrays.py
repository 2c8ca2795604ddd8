"""A kernel over NumPy arrays that are a raster, or a piece of one."""

from __future__ import annotations

import dataclasses
import functools
import math
import time
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rasterproc import _native
from rasterproc._engines import engine_for
from rasterproc._errors import UsageError, warn_of
from rasterproc._request import Request
from rasterproc._results import Result
from rasterproc._running import Progress, measure, supervise
from rasterproc._tables import Table
from rasterproc._threads import run_here
from rasterproc._value_kinds import Meaning

Window: TypeAlias = tuple[int, int, int, int]
Transform: TypeAlias = tuple[float, ...]  # GDAL's six numbers
Index: TypeAlias = tuple[int, ...]

_OF_FIRST_LAYER = " of layer 0"
_MOST_RECENT = 64
_QUICK_SECONDS = 0.02

_recent: dict[Hashable, Operation] = {}


@dataclasses.dataclass(frozen=True)
class Grid:
    """Where the whole raster lies, with a warning or refusal for a kernel that measures it."""

    transform: Transform | None = None
    crs: str = ""
    warning: str = ""
    refusal: str = ""


@dataclasses.dataclass(frozen=True)
class Band:
    """What an array's numbers stand for."""

    nodata: float | str | None = None  # as `src_nodata`
    scale: float = 1
    offset: float = 0
    unit: str = ""
    meaning: Meaning = Meaning()
    grid: Grid = Grid()
    dates: tuple[str, ...] = ()  # of a stack's layers


def _readable(array: NDArray[Any]) -> NDArray[Any]:
    """Returns the array, converted only if the engine cannot read its type or alignment."""
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind not in "biuf":
        raise UsageError(f"an array holds real numbers, not {array.dtype}")
    if kind == "b":
        return array.view(np.uint8)
    size = min(max(size, 4), 8) if kind == "f" else size
    return np.require(array, np.dtype(f"{kind}{size}"), "A")


def check_grids(grids: Sequence[Grid]) -> None:
    way_out = "give `cell_size`, or `transform` and `crs`"
    for grid in grids:
        if grid.refusal:
            raise UsageError(f"{grid.refusal}; {way_out}")
    warn_of(dict.fromkeys(f"{grid.warning}; {way_out}" for grid in grids if grid.warning))


def _cells_and_mask_of(array: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """The engine takes a mask for a single layer only, so a stack gets NaN in its place."""
    if array.ndim == 3 and len(array) == 1:
        array = array[0]
    cells, hidden = _readable(np.ma.getdata(array)), np.ma.getmask(array)
    if hidden is np.ma.nomask:
        return cells, None
    if cells.ndim == 2:
        return cells, _readable(~np.asarray(hidden))
    cells = cells.astype(np.promote_types(cells.dtype, np.float32))
    cells[hidden] = np.nan
    return cells, None


def options_for(request: Request, band: Band, index: int, count: int) -> _native.Options:
    if not request.has_src_nodata(index, count):
        request = request.but(src_nodata=band.nodata)
    return request.input_options(index, count)


def native_input(
    array: NDArray[Any], band: Band, options: _native.Options, piece: Window
) -> _native.Input:
    """`piece` is the array's first column and row, and the whole raster's width and height."""
    return _native.Input.from_array(
        *_cells_and_mask_of(array),
        piece,
        (band.grid.transform, band.grid.crs),
        (band.scale, band.offset, band.unit),
        (int(band.meaning.kind), band.meaning.classes),
        band.dates,
        options,
    )


class Operation:
    """A request on a raster, with its halo and the result's type worked out without any cells.

    If the request has an axis of layers, that is the first of each array. An array that results
    has that axis too, after any for its outputs.
    """

    def __init__(self, request: Request, bands: Sequence[Band], arrays: Sequence[Any]) -> None:
        self.request, self.bands = request, bands
        self.shape: tuple[int, int] = arrays[0].shape[-2:]
        self.stack_axes = int(request.has_layer_axis)
        self._input_options = [
            options_for(request, band, i, len(bands)) for i, band in enumerate(bands)
        ]
        self._is_quick = False
        job = self.job_without_cells(request, arrays)
        outline = job.outline()
        self.window, self.halo, outputs, self.warnings = outline[:4]
        self.uses_ground, self.wraps, self.unmeasured = outline[4:7]
        self.result_shape, self.result_transform, self.result_crs = outline[7]
        if not request.gives_rows:
            self._describe(outputs)

    def _describe(self, outputs: Sequence[_native.Band]) -> None:
        result = Result.of(outputs)
        self.dtype, self.nodata, self.has_mask = result.dtype, result.nodata, result.has_mask
        # A result with layers has a band for each output and layer, such as "slope of layer 0".
        first_layer = [
            dataclasses.replace(band, name=band.name.removesuffix(_OF_FIRST_LAYER))
            for band in result.bands
            if band.name.endswith(_OF_FIRST_LAYER)
        ]
        self.result = dataclasses.replace(result, bands=first_layer) if first_layer else result
        self.groups: list[str] = []
        if "group" in self.request.options:
            self._describe_groups(result)
        count = len(self.result.bands)
        self.layer_axis = (len(result.bands) // count,) * self.stack_axes
        self.output_axis = (count,) * (
            any(step._lists_outputs for step in self.request.steps[-1:]) or count > 1
        )

    def _describe_groups(self, result: Result) -> None:
        """A group's band has its name, or one such as "slope of 2024-05" if it has several."""
        names = [band.name.rpartition(" of ") for band in result.bands]
        self.groups = list(dict.fromkeys(group for _, _, group in names))
        if any(group.startswith("layer ") for group in self.groups):
            raise UsageError("with `group`, the steps must give one layer for each group")
        own = "".join(step._kernel.info["name"] for step in self.request.steps[-1:])
        first = [
            dataclasses.replace(band, name=name or own)
            for band, (name, _, group) in zip(result.bands, names, strict=True)
            if group == self.groups[0]
        ]
        self.result = dataclasses.replace(result, bands=first)

    @property
    def drops_layer_axis(self) -> bool:
        return self.layer_axis == (1,) and not self.groups

    def check_can_be_chunked(self, arrays: Sequence[Any]) -> None:
        job = self.job_without_cells(self.request, arrays)
        job.mark_as_part()
        job.outline()

    def job_without_cells(
        self, request: Request, arrays: Sequence[Any], to: _native.Table | None = None
    ) -> _native.Job:
        stand_ins = [
            np.broadcast_to(
                _readable(np.zeros((), array.dtype)), array.shape[: self.stack_axes] + self.shape
            )
            for array in arrays
        ]
        return request.job(self._inputs(stand_ins, (0, 0)), to)

    def table(self, arrays: Sequence[NDArray[Any]], progress: Progress | None) -> Table:
        rows = _native.Table()
        rasters = [self._raster_of(array, (0,) * (array.ndim - 3)) for array in arrays]
        job = self.request.job(self._inputs(rasters, (0, 0)), rows)
        warn_of(self._run(job, self.request, progress, may_be_quick=False))
        return Table._of(rows)

    def compute(
        self,
        request_for: Callable[[Index], Request],
        arrays: Sequence[NDArray[Any]],
        origin: tuple[int, int],
        window: Window,
        progress: Progress | None = None,
        *,
        is_chunk: bool = False,
    ) -> NDArray[Any]:
        """Computes a window. The arrays hold it and its halo, and start at the cell `origin`.

        `request_for` is given the index of each raster that the arrays hold.
        """
        rasters = self._rasters_in(arrays)
        shape = (*rasters, *(self.result_shape if window == self.window else window[:1:-1]))
        result: NDArray[Any] = np.empty(
            (len(self.result.bands), *self.layer_axis, *shape), self.dtype
        )
        bands = (
            [band for layer in result.swapaxes(0, 1) for band in layer]
            if self.layer_axis
            else [*result]
        )
        masks = [np.empty(shape, np.uint8)] if self.has_mask else []
        warnings: list[str] = []
        for number, index in enumerate(np.ndindex(rasters)):
            request = request_for(index)
            if window != self.window:
                request = request.but(window=window)
            inputs = self._inputs([self._raster_of(array, index) for array in arrays], origin)
            job = request.job(inputs, [band[index] for band in (*bands, *masks)])
            if is_chunk:
                job.mark_as_part()
            told = progress and _for_layer(progress, number, math.prod(rasters))
            warnings += self._run(job, request, told, may_be_quick=not is_chunk)
        warn_of(dict.fromkeys(warnings))
        if not self.output_axis:
            result = result[0]
        if self.has_mask:
            return np.ma.MaskedArray(result, np.broadcast_to(masks[0] == 0, result.shape).copy())
        if self.nodata is None or not any(np.ma.isMaskedArray(array) for array in arrays):
            return result
        missing = np.isnan(result) if math.isnan(self.nodata) else result == self.nodata
        return np.ma.MaskedArray(result, missing, fill_value=self.nodata)

    def measure(
        self,
        request_for: Callable[[Index], Request],
        arrays: Sequence[NDArray[Any]],
        origin: tuple[int, int],
        window: Window,
    ) -> NDArray[np.object_]:
        """Takes the next measurement of a window of each raster. The arguments are as above."""
        states = np.empty(self._rasters_in(arrays), object)
        for index in np.ndindex(states.shape):
            request = request_for(index)
            inputs = self._inputs([self._raster_of(array, index) for array in arrays], origin)
            states[index] = measure(request.job(inputs, None), request, window)
        return states

    def _rasters_in(self, arrays: Sequence[NDArray[Any]]) -> Index:
        return np.broadcast_shapes(*(array.shape[self.stack_axes : -2] for array in arrays))

    def _run(
        self, job: _native.Job, request: Request, progress: Progress | None, *, may_be_quick: bool
    ) -> list[str]:
        """Returns the warnings. What was quick before need not hear Ctrl-C, so takes no thread."""
        work, start = functools.partial(engine_for(request.device).compute, job), time.monotonic()
        if self._is_quick and may_be_quick and not progress:
            watch = _native.Watch()
            warnings = run_here(functools.partial(work, watch), watch)
        else:
            warnings = supervise(work, progress, request.is_abandoned)
        self._is_quick = may_be_quick and time.monotonic() - start < _QUICK_SECONDS
        return warnings

    def _raster_of(self, array: NDArray[Any], index: Index) -> NDArray[Any]:
        """An axis of length 1 serves every index."""
        sizes = array.shape[self.stack_axes : -2]
        own = [i % size for i, size in zip(index, sizes, strict=True)]
        key: Any = (..., *own, slice(None), slice(None))
        raster: NDArray[Any] = array[key]
        return raster

    def _inputs(
        self, arrays: Sequence[NDArray[Any]], origin: tuple[int, int]
    ) -> list[_native.Input]:
        return [
            native_input(array, band, options, (*origin, self.shape[1], self.shape[0]))
            for array, band, options in zip(arrays, self.bands, self._input_options, strict=True)
        ]


def operation_for(request: Request, bands: Sequence[Band], arrays: Sequence[Any]) -> Operation:
    """Recent operations are kept, since to work one out takes as long as a small array does."""
    key = request.key(), *bands, *((array.shape, array.dtype) for array in arrays)
    operation = _recent.get(key) or Operation(request.for_workers(), bands, arrays)
    if key[0] is not None:
        if len(_recent) >= _MOST_RECENT:
            _recent.clear()
        _recent[key] = operation
    if operation.uses_ground:
        check_grids([band.grid for band in bands])
    return operation


def _for_layer(progress: Progress, number: int, layers: int) -> Progress:
    return lambda done, total: progress(number * total + done, layers * total)

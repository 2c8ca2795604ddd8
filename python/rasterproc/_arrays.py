"""A kernel over NumPy arrays that are a raster, or a piece of one."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rasterproc import _native
from rasterproc._errors import UsageError, warn_of
from rasterproc._request import Request
from rasterproc._running import Progress, execute

Window: TypeAlias = tuple[int, int, int, int]
Transform: TypeAlias = tuple[float, ...]  # GDAL's six numbers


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

    nodata: float | None = None
    scale: float = 1
    offset: float = 0
    unit: str = ""
    grid: Grid = Grid()


def _readable(array: NDArray[Any]) -> NDArray[Any]:
    """Returns the array, converted only if the engine cannot read its type or alignment."""
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind not in "biuf":
        raise UsageError(f"an array holds real numbers, not {array.dtype}")
    if kind == "b":
        return array.view(np.uint8)
    size = min(max(size, 4), 8) if kind == "f" else size
    return np.require(array, np.dtype(f"{kind}{size}"), "A")


def _check_grids(grids: Sequence[Grid]) -> None:
    way_out = "give `cell_size`, or `transform` and `crs`"
    for grid in grids:
        if grid.refusal:
            raise UsageError(f"{grid.refusal}; {way_out}")
    warn_of(dict.fromkeys(f"{grid.warning}; {way_out}" for grid in grids if grid.warning))


class Operation:
    """A request on a raster, with its halo and the result's type worked out without any cells."""

    def __init__(self, request: Request, bands: Sequence[Band], arrays: Sequence[Any]) -> None:
        self.request, self.bands = request, bands
        self.shape: tuple[int, int] = arrays[0].shape[-2:]
        stand_ins = [
            np.broadcast_to(_readable(np.zeros((), array.dtype)), self.shape) for array in arrays
        ]
        job = request.job(self._inputs(stand_ins, (0, 0)), None)
        self.window, self.halo, outputs, self.warnings, uses_ground, self.wraps = job.outline()
        if uses_ground:
            _check_grids([band.grid for band in bands])
        self.dtype, self.nodata = np.dtype(outputs[0][0]), outputs[0][1]
        if self.nodata is None:
            outputs.pop()  # the mask
        self.units = [unit for _, _, unit, _ in outputs]
        self.names = [name for _, _, _, name in outputs]
        self.output_axis = (len(outputs),) * (request.steps[-1]._lists_outputs or len(outputs) > 1)

    def compute(
        self,
        request: Request,
        arrays: Sequence[NDArray[Any]],
        origin: tuple[int, int],
        window: Window,
        progress: Progress | None = None,
        *,
        is_chunk: bool = False,
    ) -> NDArray[Any]:
        """Computes a window. The arrays hold it and its halo, and start at the cell `origin`."""
        request = request.but(window=window)
        stack = arrays[0].shape[:-2]
        result: NDArray[Any] = np.empty((len(self.names), *stack, window[3], window[2]), self.dtype)
        masks = [np.empty(result.shape[1:], np.uint8)] if self.nodata is None else []
        warnings: list[str] = []
        for number, index in enumerate(np.ndindex(stack)):
            inputs = self._inputs([array[index] for array in arrays], origin)
            job = request.job(inputs, [band[index] for band in (*result, *masks)])
            if is_chunk:
                job.mark_as_part()
            told = progress and _for_layer(progress, number, math.prod(stack))
            warnings += execute(job, request, told)["warnings"]
        warn_of(dict.fromkeys(warnings))
        if not self.output_axis:
            result = result[0]
        if self.nodata is None:
            return np.ma.MaskedArray(result, np.broadcast_to(masks[0] == 0, result.shape).copy())
        if not any(np.ma.isMaskedArray(array) for array in arrays):
            return result
        missing = np.isnan(result) if math.isnan(self.nodata) else result == self.nodata
        return np.ma.MaskedArray(result, missing, fill_value=self.nodata)

    def _inputs(
        self, arrays: Sequence[NDArray[Any]], origin: tuple[int, int]
    ) -> list[_native.Input]:
        inputs = []
        for index, (array, band) in enumerate(zip(arrays, self.bands, strict=True)):
            hidden = np.ma.getmask(array)
            options = self.request.input_options(index, len(arrays))
            if not options:
                options = self.request.but(src_nodata=band.nodata).input_options(0, 1)
            inputs.append(
                _native.Input.from_array(
                    _readable(np.ma.getdata(array)),
                    None if hidden is np.ma.nomask else _readable(~np.asarray(hidden)),
                    (*origin, self.shape[1], self.shape[0]),
                    (band.grid.transform, band.grid.crs),
                    (band.scale, band.offset, band.unit),
                    options,
                )
            )
        return inputs


def _for_layer(progress: Progress, number: int, layers: int) -> Progress:
    return lambda done, total: progress(number * total + done, layers * total)

"""A kernel over arrays of Dask, a chunk at a time."""

import dataclasses
import itertools
import uuid
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterproc._arrays import Operation
from rasterproc._placement import placed


@dataclasses.dataclass(frozen=True)
class _Chunks:
    """Each chunk is a window of the whole raster, so the engine alone deals with the edges."""

    operation: Operation
    row_starts: Sequence[int]
    column_starts: Sequence[int]
    depth: tuple[int, int]

    def compute(self, *blocks: NDArray[Any], block_id: Sequence[int] = ()) -> NDArray[Any]:
        top, bottom = self.row_starts[block_id[-2] :][:2]
        left, right = self.column_starts[block_id[-1] :][:2]
        origin = max(left - self.depth[1], 0), max(top - self.depth[0], 0)
        with placed(self.operation.request) as request:
            window = left, top, right - left, bottom - top
            return self.operation.compute(request, blocks, origin, window, is_chunk=True)


def _at_least(size: int, chunks: Sequence[int]) -> tuple[int, ...]:
    """Merges chunks narrower than `size`, since Dask takes a halo from the next chunk alone."""
    merged = [0]
    for chunk in chunks:
        if merged[-1] >= size:
            merged.append(0)
        merged[-1] += chunk
    if len(merged) > 1 and merged[-1] < size:
        merged[-2:] = [sum(merged[-2:])]
    return tuple(merged)


def apply_lazily(operation: Operation, arrays: Sequence[Any]) -> Any:
    import dask.array

    da: Any = dask.array
    model = next(array for array in arrays if isinstance(array, da.Array))
    halo = operation.halo[::-1]
    if operation.wraps:  # a chunk at one side of the globe's seam needs the cells at the other
        model = model.rechunk({model.ndim - 2: "auto", model.ndim - 1: -1})
    rows, columns = (_at_least(max(halo[axis], 1), model.chunks[axis]) for axis in (-2, -1))
    chunks = (*model.chunks[:-2], rows, columns)
    depth = (halo[0] * (len(rows) > 1), halo[1] * (len(columns) > 1))
    depths = dict(enumerate((0,) * (model.ndim - 2) + depth))
    chunked = [
        array.rechunk(chunks) if isinstance(array, da.Array) else da.from_array(array, chunks)
        for array in arrays
    ]
    starts = [[0, *itertools.accumulate(sizes)] for sizes in (rows, columns)]

    meta = np.empty((0,) * (len(operation.output_axis) + model.ndim), operation.dtype)
    is_masked = operation.nodata is None or any(
        np.ma.isMaskedArray(array._meta) for array in chunked
    )
    result = da.map_blocks(
        _Chunks(operation, starts[0], starts[1], depth).compute,
        *(da.overlap.overlap(array, depths, boundary="none") for array in chunked),
        name=f"{operation.names[0]}-{uuid.uuid4().hex}",
        chunks=(*[(count,) for count in operation.output_axis], *chunks),
        new_axis=[0] if operation.output_axis else None,
        dtype=operation.dtype,
        meta=np.ma.asarray(meta) if is_masked else meta,
    )
    x, y, width, height = operation.window
    return result[..., y : y + height, x : x + width]

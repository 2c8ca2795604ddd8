"""A kernel over arrays of Dask, a chunk at a time."""

from __future__ import annotations

import bisect
import dataclasses
import itertools
import math
import uuid
from collections.abc import Callable, Sequence
from typing import Any

import dask.array
import dask.config
import dask.utils
import numpy as np
from numpy.typing import NDArray

from rasterproc import _native
from rasterproc._arrays import Index, Operation, Window
from rasterproc._errors import warn_of
from rasterproc._placement import placed
from rasterproc._request import Request
from rasterproc._running import execute
from rasterproc._tables import Table

da: Any = dask.array


@dataclasses.dataclass(frozen=True)
class _Axis:
    """The chunks along the rows or the columns that a window touches."""

    blocks: slice
    origins: Sequence[int]  # where each begins, with its halo
    edges: Sequence[int]  # where each begins within the window, and where the last ends

    @staticmethod
    def of(sizes: Sequence[int], depth: int, start: int, length: int) -> _Axis:
        edges = [0, *itertools.accumulate(sizes)]
        first, end = bisect.bisect(edges, start) - 1, bisect.bisect_left(edges, start + length)
        origins = [max(edge - depth, 0) for edge in edges[first:end]]
        return _Axis(slice(first, end), origins, [start, *edges[first + 1 : end], start + length])

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(end - start for start, end in itertools.pairwise(self.edges))


@dataclasses.dataclass(frozen=True)
class _Chunks:
    """Each chunk is a window of the whole raster, so the engine alone deals with the edges.

    The `blocks` of a task are the inputs', and then each measurement that has been taken.
    """

    operation: Operation
    rows: _Axis
    columns: _Axis

    @staticmethod
    def of(
        operation: Operation, sizes: Sequence[Sequence[int]], depth: Sequence[int], window: Window
    ) -> _Chunks:
        x, y, width, height = window
        rows = _Axis.of(sizes[-2], depth[0], y, height)
        return _Chunks(operation, rows, _Axis.of(sizes[-1], depth[1], x, width))

    def within(self, arrays: Sequence[Any]) -> list[Any]:
        return [array.blocks[..., self.rows.blocks, self.columns.blocks] for array in arrays]

    def compute(self, *blocks: NDArray[Any], block_id: Sequence[int] = ()) -> NDArray[Any]:
        return self._call(self.operation.compute, blocks, block_id, is_chunk=True)

    def measure(self, *blocks: NDArray[Any], block_id: Sequence[int] = ()) -> NDArray[Any]:
        return self._call(self.operation.measure, blocks, block_id)[..., None, None]

    def _call(
        self,
        work: Callable[..., NDArray[Any]],
        blocks: Sequence[NDArray[Any]],
        block_id: Sequence[int],
        **keywords: bool,
    ) -> NDArray[Any]:
        row, column = block_id[-2:]
        top, bottom = self.rows.edges[row : row + 2]
        left, right = self.columns.edges[column : column + 2]
        origin = self.columns.origins[column], self.rows.origins[row]
        count = len(self.operation.bands)
        with placed(self.operation.request) as request:

            def request_for(index: Index) -> Request:
                return request.knowing(*(states[index].item() for states in blocks[count:]))

            window = left, top, right - left, bottom - top
            return work(request_for, blocks[:count], origin, window, **keywords)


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


def _chunks_for(operation: Operation, arrays: Sequence[Any]) -> tuple[tuple[int, ...], ...]:
    """The chunks of the first lazy array, changed as far as the operation needs."""
    model = next(array for array in arrays if isinstance(array, da.Array))
    shape = np.max([array.shape for array in arrays], axis=0).tolist()
    model = da.broadcast_to(model[:1], (1, *shape[1:])) if operation.stack_axes else model
    wanted: list[Any] = list(model.chunks)
    if operation.stack_axes:
        wanted[0] = -1
        chunk_bytes = shape[0] * math.prod(model.chunksize) * model.itemsize
        if chunk_bytes > dask.utils.parse_bytes(dask.config.get("array.chunk-size")):
            wanted[-2:] = "auto", "auto"
    if operation.wraps:  # a chunk at one side of the globe's seam needs the cells at the other
        wanted[-2:] = "auto", -1
    *others, rows, columns = da.core.normalize_chunks(
        tuple(wanted),
        tuple(shape),
        dtype=model.dtype,
        previous_chunks=None if operation.stack_axes else model.chunks,
    )
    reach_x, reach_y = operation.halo
    return (*others, _at_least(max(reach_y, 1), rows), _at_least(max(reach_x, 1), columns))


def _in_chunks(array: Any, chunks: Sequence[Sequence[int]]) -> Any:
    own = tuple(
        each if sum(each) == size else (size,)
        for each, size in zip(chunks, array.shape, strict=True)
    )
    return array.rechunk(own) if isinstance(array, da.Array) else da.from_array(array, own)


def _merged(states: NDArray[np.object_]) -> NDArray[np.object_]:
    merged = np.empty((*states.shape[:-2], 1, 1), object)
    for index in np.ndindex(states.shape[:-2]):
        merged[index] = _native.merge(states[index].ravel().tolist())
    return merged


def _measurement(part: _Chunks, arrays: Sequence[Any], taken: Sequence[Any], others: Any) -> Any:
    """The next measurement of each raster, as a lazy array of one row and one column.

    `others` are the chunks along the axes that tell the rasters apart.
    """
    meta = np.empty((0,) * (len(others) + 2), object)
    states = da.map_blocks(
        part.measure,
        *part.within(arrays),
        *taken,
        name=f"measure-{uuid.uuid4().hex}",
        chunks=(*others, (1,) * len(part.rows.sizes), (1,) * len(part.columns.sizes)),
        drop_axis=list(range(part.operation.stack_axes)),
        meta=meta,
    ).rechunk((*others, -1, -1))
    return states.map_blocks(_merged, chunks=(*others, (1,), (1,)), meta=meta)


def _with_halos(operation: Operation, arrays: Sequence[Any]) -> tuple[list[Any], Any, list[int]]:
    """Returns the arrays with a halo round each chunk, the chunks without it, and its depths."""
    operation.check_can_be_chunked(arrays)
    chunks = _chunks_for(operation, arrays)
    depth = [reach * (len(chunks[axis]) > 1) for axis, reach in enumerate(operation.halo[::-1], -2)]
    depths = dict(enumerate([0] * (len(chunks) - 2) + depth))
    chunked = (_in_chunks(array, chunks) for array in arrays)
    return [da.overlap.overlap(array, depths, boundary="none") for array in chunked], chunks, depth


def table_of_chunks(operation: Operation, arrays: Sequence[Any]) -> Table:
    """Computes the arrays once for each pass that the table needs, a chunk at a time."""
    padded, chunks, depth = _with_halos(operation, arrays)
    rows = _native.Table()
    taken: list[NDArray[np.object_]] = []
    while True:
        request = operation.request.knowing(*(state.item() for state in taken))
        job = operation.job_without_cells(request, arrays, rows)
        windows = job.cells_to_measure(operation.shape[::-1])
        if not windows:
            warn_of(execute(job, request)["warnings"])
            return Table._of(rows)
        part = _Chunks.of(operation, chunks, depth, windows[0])
        known = [da.from_array(state, -1, name=False) for state in taken]
        taken.append(_measurement(part, padded, known, chunks[1:-2]).compute())


def apply_lazily(operation: Operation, arrays: Sequence[Any]) -> Any:
    padded, chunks, depth = _with_halos(operation, arrays)
    others = chunks[operation.stack_axes : -2]
    whole = _Chunks.of(operation, chunks, depth, (0, 0, *operation.shape[::-1]))
    part = _Chunks.of(operation, chunks, depth, operation.window)
    taken: list[Any] = []
    for _ in range(operation.unmeasured):
        taken.append(_measurement(whole, padded, taken, others))

    meta = np.empty((0,) * (len(operation.output_axis) + len(chunks)), operation.dtype)
    has_masks = any(np.ma.isMaskedArray(getattr(array, "_meta", array)) for array in arrays)
    is_masked = operation.has_mask or (has_masks and operation.nodata is not None)
    whole_axes = [(count,) for count in operation.output_axis + operation.layer_axis]
    return da.map_blocks(
        part.compute,
        *part.within(padded),
        *taken,
        name=f"{operation.result.names[0]}-{uuid.uuid4().hex}",
        chunks=(*whole_axes, *others, part.rows.sizes, part.columns.sizes),
        new_axis=[0] if operation.output_axis else None,
        dtype=operation.dtype,
        meta=np.ma.asarray(meta) if is_masked else meta,
    )

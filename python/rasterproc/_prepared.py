"""`open`, which gives a job's result as a raster that is computed as it is read."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import os
import uuid
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterproc import _native
from rasterproc._arrays import Transform, Window
from rasterproc._engines import engine_for
from rasterproc._errors import UsageError, warn_of
from rasterproc._features import crs_text
from rasterproc._files import Chains, Inputs, with_sources
from rasterproc._kernels import options_of
from rasterproc._paths import Source, anchored
from rasterproc._request import Request, texts_of
from rasterproc._results import Result
from rasterproc._running import Progress, shown, supervise

_FOR_WRITING = {*options_of("output"), "resume"} - {"dtype", "nodata", "clamp"}
_RESOURCES = {"device", "device_memory", "host_memory", "tile", "threads", "storage"}


@dataclasses.dataclass(frozen=True)
class _Recipe:
    """What another process needs to open the same job."""

    request: Request
    sources: Sequence[Source]
    keys: Sequence[Any] | None = None  # those of a dict of outputs
    is_job_file: bool = False  # if so, that is the one source
    token: str = dataclasses.field(default_factory=lambda: uuid.uuid4().hex)

    def __hash__(self) -> int:
        return hash(self.token)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Recipe) and other.token == self.token


class PreparedJob:
    """A job that is open and checked. Each read computes a window, with the bits of a whole run.

    Any number of threads may read at once. It can be pickled: another process opens the job anew.
    For a dict of outputs, `dtype`, `nodata` and `names` describe the first.
    """

    def __init__(self, recipe: _Recipe) -> None:
        self._recipe = recipe
        request = recipe.request
        lists_of_files = contextlib.ExitStack()  # each overview reads them again
        weakref.finalize(self, lists_of_files.close)
        if recipe.is_job_file:
            job = _native.Job.from_file(os.fsencode(str(recipe.sources[0])), request.job_options())
        else:
            nowhere = [None] * len(request.chains)
            job = lists_of_files.enter_context(request.job_for_files(recipe.sources, *nowhere))
        self._job = _native.PreparedJob.of(engine_for(request.device), job)
        self._results = [Result.of(self._job.bands(i)) for i in range(len(request.chains))]
        self._has_band_axis = [
            len(result.bands) > 1 or (bool(steps) and steps[-1]._lists_outputs)
            for result, steps in zip(self._results, request.chains, strict=True)
        ]
        self._grids = [self._job.grid(level) for level in range(self._job.overviews() + 1)]
        self.shape, transform, self.crs = self._grids[0]
        self.geotransform: Transform | None = None if transform is None else tuple(transform)
        first = self._results[0]
        self.dtype, self.nodata, self.names = first.dtype, first.nodata, first.names
        self.overviews = [shape for shape, _, _ in self._grids[1:]]

    def __repr__(self) -> str:
        rows, columns = self.shape
        return f"<PreparedJob {', '.join(self.names)}: {rows} x {columns} cells of {self.dtype}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self._recipe,)

    def read(
        self,
        window: Any = None,
        *,
        bbox: Sequence[float] | None = None,
        bbox_crs: Any = None,
        overview: int = 0,
        boundless: bool = False,
        out_shape: tuple[int, int] | None = None,
        progress: Progress | bool | None = None,
    ) -> Any:
        """Computes `window=(x, y, width, height)`, the cells that cover `bbox`, or else all.

        The array is as from `apply`, and for a dict of outputs there is a dict of arrays. A box
        is cut to the raster, and a window must lie within it. With `boundless`, either is read
        whole, and what lies outside is missing. Overview k has cells 2^k times as wide.

        `out_shape=(rows, columns)` is for a map canvas: the whole window, or exactly the box, is
        scaled to that. Each pixel is the nearest cell of the coarsest overview that is as fine.
        """
        if window is not None and bbox is not None:
            raise UsageError("give `window` or `bbox`, not both")
        if out_shape is not None and (overview or bbox_crs is not None):
            raise UsageError("`out_shape` chooses the overview itself, and is in the job's own CRS")
        with shown(progress) as told:
            arrays = (
                self._compute(
                    *self._windows(window, bbox, bbox_crs, overview, boundless), overview, told
                )
                if out_shape is None
                else self._scaled(window, bbox, out_shape)
            )
        arrays = [a if axis else a[0] for a, axis in zip(arrays, self._has_band_axis, strict=True)]
        keys = self._recipe.keys
        return arrays[0] if keys is None else dict(zip(keys, arrays, strict=True))

    def _windows(
        self, window: Any, bbox: Any, bbox_crs: Any, overview: int, boundless: bool
    ) -> tuple[Window, Window]:
        """Returns the cells to read, and those of them that lie in the raster."""
        rows, columns = self._grid(overview)[0]
        wanted = (0, 0, columns, rows)
        if window is not None:
            wanted = _window_of(window)
        elif bbox is not None:
            wanted = self.window_of(bbox, bbox_crs, overview)
        inside = _cut(wanted, columns, rows)
        if boundless or inside == wanted:
            return wanted, inside
        if bbox is None:
            raise UsageError(
                f"`window={wanted}` is not a part of the raster, which is {columns} x {rows}; "
                "to read it all the same, give `boundless=True`"
            )
        if 0 in inside[2:]:
            raise UsageError("`bbox` holds no cell of the raster; is it in another `bbox_crs`?")
        return inside, inside

    def window_of(self, bbox: Sequence[float], bbox_crs: Any = None, overview: int = 0) -> Window:
        """The cells that cover (xmin, ymin, xmax, ymax). They may lie outside the raster."""
        if len(bbox) != 4:
            raise UsageError(f"`bbox` is (xmin, ymin, xmax, ymax), not {bbox}")
        return self._job.cells_in([float(each) for each in bbox], crs_text(bbox_crs), overview)

    def to_xarray(self, chunks: Any = 2048, *, overview: int = 0, dataset: bool = False) -> Any:
        """A lazy DataArray, with coordinates and a CRS. A dict of outputs gives a Dataset."""
        from rasterproc._prepared_xarray import lazy_view

        return lazy_view(self, chunks, overview, dataset)

    def _grid(self, overview: int) -> tuple[tuple[int, int], list[float] | None, str]:
        if not 0 <= overview < len(self._grids):
            raise UsageError(f"there is no overview {overview}; there are {len(self.overviews)}")
        return self._grids[overview]

    def _compute(
        self, wanted: Window, inside: Window, overview: int, progress: Progress | None = None
    ) -> list[NDArray[Any]]:
        """Returns (bands, rows, columns) for each output."""
        left, top = inside[0] - wanted[0], inside[1] - wanted[1]
        shape, is_inside = (max(wanted[3], 0), max(wanted[2], 0)), None
        if inside != wanted:
            is_inside = np.zeros(shape, bool)
            is_inside[top : top + inside[3], left : left + inside[2]] = True
        return self._filled(
            shape,
            is_inside,
            lambda views, watch: self._job.read(wanted, views, overview, watch),
            progress,
        )

    def _scaled(self, window: Any, bbox: Any, shape: tuple[int, int]) -> list[NDArray[Any]]:
        if len(shape) != 2 or min(shape) < 1:
            raise UsageError(f"`out_shape` is (rows, columns), not {shape}")
        if bbox is None:
            x, y, width, height = _window_of(
                (0, 0, *self.shape[::-1]) if window is None else window
            )
            read: Any = functools.partial(self._job.read_scaled, (x, y, width, height))
            to_cells = np.array([[x, width, 0], [y, 0, height]])
        else:
            self.window_of(bbox)  # which checks it
            west, south, east, north = box = [float(each) for each in bbox]
            read, t = functools.partial(self._job.read_box, box), self.geotransform or ()
            to_map = [[west - t[0], east - west, 0], [north - t[3], 0, south - north]]
            to_cells = np.linalg.solve([t[1:3], t[4:]], to_map)
        is_inside = None
        if any(result.cannot_be_missing for result in self._results):
            down, right = ((np.arange(side) + 0.5) / side for side in shape)
            across, below = (a + b * right + c * down[:, None] for a, b, c in to_cells)
            is_inside = (across >= 0) & (across < self.shape[1])
            is_inside &= (below >= 0) & (below < self.shape[0])
        return self._filled(shape, is_inside, read, None)

    def _filled(
        self,
        shape: tuple[int, int],
        is_inside: NDArray[np.bool_] | None,
        read: Callable[[list[Any], _native.Watch], None],
        progress: Progress | None,
    ) -> list[NDArray[Any]]:
        """A result that has no way to say what lies outside the raster is masked there."""
        cells = [np.empty((len(each.bands), *shape), each.dtype) for each in self._results]
        masks = [np.empty((int(each.has_mask), *shape), np.uint8) for each in self._results]
        views = [band for pair in zip(cells, masks, strict=True) for own in pair for band in own]
        supervise(functools.partial(read, views), progress)
        warn_of(self._job.take_warnings())
        arrays: list[NDArray[Any]] = []
        for result, own, mask in zip(self._results, cells, masks, strict=True):
            valid = mask[0] if result.has_mask else is_inside if result.cannot_be_missing else None
            missing = None if valid is None else np.broadcast_to(valid == 0, own.shape).copy()
            arrays.append(own if missing is None else np.ma.MaskedArray(own, missing))
        return arrays


@functools.lru_cache(maxsize=4)
def _reopened(recipe: _Recipe) -> PreparedJob:
    """A worker is sent the job with each task, and opens it only for the first."""
    job = PreparedJob(recipe)
    job._job.take_warnings()  # they were given where it was first opened
    return job


def _window_of(window: Any) -> Window:
    text = texts_of("window", window)[0]
    try:
        x, y, width, height = map(int, text.split(","))
    except ValueError:
        raise UsageError(
            f"`window` is four whole numbers, (x, y, width, height), not {text}"
        ) from None
    return x, y, width, height


def _cut(window: Window, columns: int, rows: int) -> Window:
    x, y, width, height = window
    left, top = max(x, 0), max(y, 0)
    return left, top, max(min(x + width, columns) - left, 0), max(min(y + height, rows) - top, 0)


def open(kernel: Chains, inputs: Inputs | None = None, **keywords: Any) -> PreparedJob:
    """Opens and checks a job, whose result can then be read by windows. Nothing is written.

    The arguments are those of `run`, without an output. A dict of kernels or chains gives several
    outputs from each read. The path of a `.rasterproc` file, alone, opens the job that it holds.
    """
    if inputs is None:
        if not isinstance(kernel, str | os.PathLike) or not os.fspath(kernel).lower().endswith(
            ".rasterproc"
        ):
            raise UsageError("give a kernel and its inputs, or the path of a .rasterproc file")
        if unknown := sorted(keywords.keys() - _RESOURCES):
            raise UsageError(f"a job file says what to compute, so `{unknown[0]}` does not apply")
        recipe = _Recipe(Request([], keywords), [anchored(os.fspath(kernel))], is_job_file=True)
    else:
        if isinstance(kernel, Mapping):
            request, keys = Request.of_several(kernel.values(), keywords, _FOR_WRITING), [*kernel]
        else:
            request, keys = Request.of(kernel, keywords, _FOR_WRITING), None
        request, sources = with_sources(request.for_workers(), inputs)
        fixed = [anchored(s) if isinstance(s, str) else [*map(anchored, s)] for s in sources]
        recipe = _Recipe(request, fixed, keys)
    job = PreparedJob(recipe)
    warn_of(job._job.take_warnings())
    return job

"""The GPU's own time for each window in CuPy or xarray-spatial: gpu_peers.py SIDE RAW_FLOATS.

Prints JSON with the peer and its milliseconds, by the arguments of the same job in rasterproc.
"""

import contextlib
import json
import statistics
import sys
from collections.abc import Callable
from functools import partial

import cupy
import numpy as np
from cupyx.scipy import ndimage

Peers = dict[str, tuple[str, Callable[[], object]]]


def milliseconds(compute: Callable[[], object]) -> float:
    """The median of three calls on cells that are on the device, after one that compiles."""
    times = []
    for _ in range(4):
        start, end = cupy.cuda.Event(), cupy.cuda.Event()
        start.record()
        compute()
        end.record()
        end.synchronize()
        times.append(float(cupy.cuda.get_elapsed_time(start, end)))
    return statistics.median(times[1:])


def in_cupy(cells: object) -> Peers:
    calls = {}
    for radius in (7, 50):
        calls[f"focal --radius {radius}"] = partial(ndimage.uniform_filter, cells, 2 * radius + 1)
    for sigma in (5, 50):
        calls[f"gaussian --sigma {sigma}"] = partial(
            ndimage.gaussian_filter, cells, sigma, truncate=3
        )
    for radius in (1, 2, 7):
        job = f"focal --stat median --radius {radius}"
        calls[job] = partial(ndimage.median_filter, cells, 2 * radius + 1)
    return {job: (f"CuPy {cupy.__version__}", call) for job, call in calls.items()}


def in_xarray_spatial(cells: object) -> Peers:
    import xarray
    import xrspatial
    from xrspatial.focal import focal_stats

    name = f"xarray-spatial {xrspatial.__version__}"
    raster = xarray.DataArray(cells, dims=("y", "x"), attrs={"res": (1, 1)})
    return {
        "slope": (name, partial(xrspatial.slope, raster)),
        "focal --stat stddev --radius 7": (
            name,
            partial(focal_stats, raster, np.ones((15, 15)), ["std"]),
        ),
    }


if __name__ == "__main__":
    side, source = sys.argv[1:]
    heights = cupy.asarray(np.fromfile(source, "<f4").reshape(int(side), -1))
    peers = in_cupy(heights)
    with contextlib.suppress(ImportError):
        peers |= in_xarray_spatial(heights)
    print(json.dumps({job: (name, milliseconds(call)) for job, (name, call) in peers.items()}))

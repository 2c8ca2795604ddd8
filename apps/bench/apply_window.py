"""Prints the milliseconds that `apply` takes on a 256² array, for the job of latency.cpp."""

import statistics
import sys
import time

import numpy as np

import rasterproc

y, x = np.ogrid[:256, :256]
heights = (500 + 90 * np.sin(x / 70) * np.cos(y / 50)).astype(np.float32)
times = []
for _ in range(1001):
    start = time.perf_counter()
    rasterproc.apply(
        sys.argv[1], heights, geotransform=(500_000, 2, 0, 5_000_000, 0, -2), crs=32632
    )
    times.append(1000 * (time.perf_counter() - start))
print(statistics.median(times[1:]), statistics.quantiles(times[1:], n=100)[-1])

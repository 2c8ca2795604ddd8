"""Prints the seconds that `apply` takes for a kernel, its parameters as JSON, and some files."""

import json
import sys
import timeit

import rasterproc

name, parameters, *paths = sys.argv[1:]
step = rasterproc.Step(name, **json.loads(parameters))
arrays = [rasterproc.open([], path).read() for path in paths]


def apply() -> None:
    rasterproc.apply(step, *arrays, geotransform=(500_000, 1, 0, 5_000_000, 0, -1), crs=32632)


print(min(timeit.repeat(apply, number=1, repeat=2)))

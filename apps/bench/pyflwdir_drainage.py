"""Fills, and finds directions and accumulation: pyflwdir_drainage.py SIDE RAW_FLOATS OUTPUT."""

import sys

import numpy as np
import pyflwdir

if __name__ == "__main__":
    side, source, output = sys.argv[1:]
    heights = np.fromfile(source, "<f4").reshape(int(side), -1)
    pyflwdir.from_dem(heights, nodata=-9999).upstream_area("cell").tofile(output)

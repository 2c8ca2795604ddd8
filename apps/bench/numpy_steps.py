"""100 steps of diffusion by NumPy, in place where it can be: INPUT OUTPUT.tif."""

import sys

import numpy as np
import rasterio

with rasterio.open(sys.argv[1]) as file:
    cells, profile = file.read(1), file.profile
for _ in range(100):
    wide = np.pad(cells, 1, "edge")
    change = wide[1:-1, :-2] + wide[1:-1, 2:]
    change += wide[:-2, 1:-1]
    change += wide[2:, 1:-1]
    change -= 4 * cells
    change *= 0.2
    cells += change
with rasterio.open(sys.argv[2], "w", **profile) as file:
    file.write(cells, 1)

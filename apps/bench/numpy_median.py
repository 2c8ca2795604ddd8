"""The median of a folder of dates, as a whole process: numpy_median.py FOLDER OUTPUT."""

import sys
from pathlib import Path

import numpy as np
import rasterio

if __name__ == "__main__":
    folder, output = sys.argv[1:]
    layers = []
    for path in Path(folder).glob("*.tif"):
        with rasterio.open(path) as source:
            layers.append(source.read(1, masked=True).filled(np.nan))
            profile = source.profile | {"compress": None, "predictor": 1}
    with rasterio.open(output, "w", **profile) as target:
        target.write(np.nanmedian(np.stack(layers), axis=0), 1)

"""Monthly medians by xarray with Dask: FOLDER OUTPUT.tif."""

import sys
from pathlib import Path

import numpy as np
import rioxarray
import xarray as xr

folder, output = sys.argv[1:]
paths = sorted(Path(folder).iterdir())
scenes = [rioxarray.open_rasterio(path, chunks=1024, masked=True, lock=False) for path in paths]
days = np.array([path.stem[-10:] for path in paths], "datetime64[s]")
cube = xr.concat(scenes, "band").rename(band="time").assign_coords(time=days)  # type: ignore[arg-type]
cube.resample(time="MS").median().compute().rio.to_raster(output, tiled=True)

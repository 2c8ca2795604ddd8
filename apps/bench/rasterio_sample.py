"""rasterio's values at points: RASTER POINTS OUTPUT.csv."""

import sys

import geopandas
import rasterio

raster, points, output = sys.argv[1:]
frame = geopandas.read_file(points)
with rasterio.open(raster) as dataset:
    places = zip(frame.geometry.x, frame.geometry.y, strict=True)
    frame["value"] = [value for (value,) in dataset.sample(places)]
frame.drop(columns="geometry").to_csv(output, index=False)

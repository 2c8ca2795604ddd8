"""Prints the milliseconds that 256² windows of a raster take through GDAL, once all are decoded."""

import statistics
import sys
import time

from osgeo import gdal

gdal.UseExceptions()
dataset = gdal.Open(sys.argv[1])
band, times = dataset.GetRasterBand(1), []
band.ReadRaster()
for call in range(1000):
    start = time.perf_counter()
    band.ReadRaster(call * 37 % (dataset.RasterXSize - 256), call * 3, 256, 256)
    times.append(1000 * (time.perf_counter() - start))
print(statistics.median(times), statistics.quantiles(times, n=100)[-1])

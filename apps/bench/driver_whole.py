"""Prints the seconds that GDAL takes to open a job file and read all of it."""

import sys
import timeit

from osgeo import gdal

gdal.UseExceptions()
print(min(timeit.repeat(lambda: gdal.Open(sys.argv[1]).ReadRaster(), number=1, repeat=2)))

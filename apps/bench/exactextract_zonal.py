"""exactextract's statistics of polygons: RASTER ZONES OUTPUT.csv."""

import csv
import sys

from exactextract import exact_extract

raster, zones, output = sys.argv[1:]
rows = exact_extract(raster, zones, ["count", "mean", "stdev", "min", "max"])
with open(output, "w", newline="") as file:
    csv.writer(file).writerows(row["properties"].values() for row in rows)

"""exactextract's means of polygons in each file of a folder: FOLDER ZONES OUTPUT.csv."""

import csv
import sys
from pathlib import Path

from exactextract import exact_extract

folder, zones, output = sys.argv[1:]
rasters = sorted(map(str, Path(folder).iterdir()))
rows = exact_extract(rasters, zones, ["mean"], strategy="raster-sequential")
with open(output, "w", newline="") as file:
    csv.writer(file).writerows(row["properties"].values() for row in rows)

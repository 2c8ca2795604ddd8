"""Uses the installed wheel as a newcomer would. `./dev clean-root` runs it where only Python is."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import rasterio

import rasterproc

PROGRAM = str(Path(sys.executable).with_name("rasterproc"))


def check(is_right: object, what: str) -> None:
    if not is_right:
        sys.exit(f"wrong: {what}")
    print(f"right: {what}")


def main(sample: str) -> None:
    check(not shutil.which("cc") and not shutil.which("gdalinfo"), "there is no compiler or GDAL")
    subprocess.check_call([PROGRAM, "--kernel", "slope", sample, "--of", "COG", "slope.tif"])
    with rasterio.open(sample) as dem, rasterio.open("slope.tif") as slope:
        check(slope.crs == dem.crs and dem.crs.is_geographic, "the result is on the degree grid")
        written = slope.read(1, masked=True).filled(np.nan)
        computed = rasterproc.slope(dem.read(1), transform=dem.transform, crs=dem.crs.to_epsg())
    check(30 < np.nanmax(written) < 40, "the steepest slope is that of the ground")
    check(np.array_equal(written, computed, equal_nan=True), "Python and the command agree")
    projected = rasterproc.open("hillshade", sample, dst_crs=32616, resampling="bilinear")
    check("UTM zone 16N" in projected.crs and projected.read().any(), "PROJ finds its data")
    subprocess.check_call([PROGRAM, "--self-test"])


if __name__ == "__main__":
    main(sys.argv[1])

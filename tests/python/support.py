"""Rasters are written and read with rasterio, whose wheel has a GDAL of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import Affine

ROOT = Path(__file__).parents[2]
BUILD = ROOT / os.environ.get("RASTERPROC_BUILD", "build")
PROGRAM = Path(sys.executable).with_name("rasterproc.exe" if os.name == "nt" else "rasterproc")

UTM = {"transform": Affine(2, 0, 500_000, 0, -2, 5_000_000), "crs": "EPSG:32632"}
DEGREES = {"transform": Affine(1 / 1200, 0, 10, 0, -1 / 1200, 61), "crs": "EPSG:4326"}

# This kernel takes about a millisecond for each cell.
SLOW = """//! rasterproc 1
//! input a
//! output out real
//! halo 0
real pixel(PIXEL) {
  real x = a(0, 0);
  for (int i = 0; i < 200000; ++i) x = x * 0.999f + 1 / (1 + x * x);
  return x;
}
"""


def terrain(rows=70, columns=90, seed=1):
    random = np.random.default_rng(seed)
    heights = (random.normal(size=(rows, columns)).cumsum(0).cumsum(1) + 500).astype(np.float32)
    heights[random.random(heights.shape) < 0.01] = np.nan
    return heights


def write(path, cells, grid=UTM):
    bands = cells.reshape(-1, *cells.shape[-2:])
    count, height, width = bands.shape
    with rasterio.open(path, "w", "GTiff", width, height, count, dtype=cells.dtype, **grid) as file:
        file.write(bands)
    return path


def write_tiles(folder, cells):
    """Writes the first 40 columns and the rest as two files of a mosaic, and returns them."""
    Path(folder).mkdir()
    east = {**UTM, "transform": UTM["transform"] @ Affine.translation(40, 0)}
    return [
        write(Path(folder, "west.tif"), cells[:, :40]),
        write(Path(folder, "east.tif"), cells[:, 40:], east),
    ]


def write_triangle(path):
    """Writes a polygon that lies within a terrain() on the grid UTM."""
    ring = [UTM["transform"] @ corner for corner in [(5, 12), (80, 12), (5, 66), (5, 12)]]
    crs = {"type": "name", "properties": {"name": UTM["crs"]}}
    Path(path).write_text(json.dumps({"type": "Polygon", "crs": crs, "coordinates": [ring]}))
    return Path(path)


def read(path, band=1):
    """Returns a band as float32, with NaN where a cell is missing."""
    with rasterio.open(path) as file:
        return file.read(band, masked=True).astype(np.float32).filled(np.nan)


def assert_same(got, wanted):
    """Compares bit for bit, so that 0 differs from -0. Any NaN equals any other."""
    assert np.isfinite(wanted).any()
    np.testing.assert_array_equal(got, wanted, strict=True)
    zeros = np.asarray(wanted) == 0
    signs = [np.signbit(np.asarray(cells)[zeros]) for cells in (got, wanted)]
    np.testing.assert_array_equal(*signs, err_msg="zeros differ in sign")


def shell(*command, **environment):
    """Runs a command, expects it to succeed, and returns its standard output."""
    done = subprocess.run(
        list(map(str, command)),
        env={**os.environ, **{name: str(value) for name, value in environment.items()}},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout

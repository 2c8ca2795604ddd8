"""Benchmarks of dated scenes, repeated steps and web tiles."""

import datetime
import os
import subprocess

from . import features
from .jobs import compare
from .tables import new_gdal, script, versus, writing
from .terrain import DEFLATE, TILED, each
from .timing import Bench, heading, row, time_text
from .whole import SIDE, made_by

SCENE = 2048
STORAGE = {"DEFLATE": (*TILED, DEFLATE[0], "PREDICTOR=2"), "uncompressed": TILED}
DIFFUSION = """//! rasterproc 1
//! input a
//! output out real
//! halo 1
//! edge clamp
real pixel(PIXEL) {
  return a(0, 0) + 0.2 * (a(-1, 0) + a(1, 0) + a(0, -1) + a(0, 1) - 4 * a(0, 0));
}
"""


def scenes(bench: Bench, count: int, storage: str) -> str:
    """A year of scenes of 16-bit integers. Twelve differ, and the others are links to those."""
    folder, ground = bench.terrain.folder / f"{count}-{storage}", bench.terrain.file(SCENE, SCENE)
    folder.mkdir()
    stored = ("--ot", "Int16", *each("--co", STORAGE[storage]))
    for i in range(count):
        path = (
            folder / f"ndvi_{datetime.date(2023, 1, 1) + datetime.timedelta(365 * i // count)}.tif"
        )
        if i < 12:
            values = f"5000 + 4000 * sin(A / {9 + i})"
            subprocess.check_call(bench.ours("--calc", values, *stored, ground, path))
        else:
            os.link(sorted(folder.iterdir())[i % 12], path)
    return str(folder)


def diffusion(bench: Bench) -> tuple[str, ...]:
    path = bench.terrain.folder / "diffusion.cl"
    path.write_text(DIFFUSION)
    return "--kernel", str(path), "--repeat", "100"


def _of_dates(bench: Bench, storage: str) -> None:
    year = scenes(bench, 120, storage)
    median = ("--kernel", "series", "--stat", "median", year)
    name = f"Monthly medians of 120 scenes, {storage}"
    ours = bench.our_seconds(*median, "--group", "month", runs=3)
    peer = script(bench, "dask, rioxarray", "xarray_months.py", year)
    compare(name, ours, "xarray with Dask", bench.seconds(peer) if peer else None, is_peer=True)
    compare(name, ours, "One median of them all", bench.our_seconds(*median, runs=3), is_peer=False)

    days = scenes(bench, 365, storage)
    zones = features.fields(bench.terrain.folder, 3000, SCENE, radius=21)
    zonal = ["--kernel", "zonal", "--zones", zones, "--stat", "mean", "--group", "day", days]
    peers = {
        "exactextract": script(bench, "exactextract, fiona", "exactextract_days.py", days, zones)
    }
    versus(writing(bench, ".csv"), f"3,000 districts on 365 dates, {storage}", zonal, peers, runs=1)


def against_peers(bench: Bench, dem: str) -> None:
    heading("Job", "rasterproc", "Against", "Its time", "Ratio")
    for storage in STORAGE:
        _of_dates(bench, storage)

    peers = {"NumPy": script(bench, "rasterio", "numpy_steps.py", dem)}
    versus(bench, f"100 steps on {SIDE}²", [*diffusion(bench), dem], peers)

    relief = ["--kernel", "color_relief", "--shade", dem]
    picture = made_by(bench, "picture", *relief)
    peers = {
        "gdal raster tile": new_gdal(
            bench, "gdal", "raster", "tile", "-q", "--min-zoom=12", "--max-zoom=17", picture
        )
    }
    pyramid = writing(bench, ".pmtiles")
    versus(pyramid, "Shaded PNG tiles of zooms 12 to 17", [*relief, "--zoom", "12-17"], peers)


def on_a_gpu(bench: Bench) -> None:
    steps = (*diffusion(bench), bench.terrain.file(16384, 16384))
    heading("100 steps on 16384²", "Time")
    for name, limit in {
        "With no limit": (),
        "`--device-memory 512M`": ("--device-memory", "512M"),
    }.items():
        bench.seconds(bench.ours(*steps, *limit))
        row(name, time_text(bench.seconds(bench.ours(*steps, *limit), runs=3)))

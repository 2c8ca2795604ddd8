"""Benchmarks of dated scenes, repeated steps and web tiles."""

import datetime
import os
from pathlib import Path

from . import features
from .jobs import compare
from .tables import new_gdal, script, versus, writing
from .terrain import DEFLATE, TILED, each
from .timing import Bench, heading, row, time_text
from .whole import SIDE, made_by

SCENE = 2048
DIFFUSION = """//! rasterproc 1
//! input a
//! output out real
//! halo 1
//! edge clamp
real pixel(PIXEL) { return a(0, 0) + 0.2 * (a(-1, 0) + a(1, 0) + a(0, -1) + a(0, 1) - 4 * a(0, 0)); }
"""


def scenes(bench: Bench, count: int) -> Path:
    """A year of compressed scenes of 16-bit integers. Twelve differ, and the others link to those."""
    folder, ground = bench.terrain.folder / f"{count}-scenes", bench.terrain.file(SCENE, SCENE)
    folder.mkdir()
    packed = ("--ot", "Int16", *each("--co", (*TILED, DEFLATE[0], "PREDICTOR=2")))
    distinct = [
        made_by(bench, f"scene-{i}", *packed, "--calc", f"5000 + 4000 * sin(A / {9 + i})", ground)
        for i in range(12)
    ]
    for i in range(count):
        day = datetime.date(2023, 1, 1) + datetime.timedelta(365 * i // count)
        os.link(distinct[i % 12], folder / f"ndvi_{day}.tif")
    return folder


def diffusion(bench: Bench) -> tuple[str, ...]:
    path = bench.terrain.folder / "diffusion.cl"
    path.write_text(DIFFUSION)
    return "--kernel", str(path), "--repeat", "100"


def against_peers(bench: Bench, dem: str) -> None:
    heading("Job", "rasterproc", "Against", "Its time", "Ratio")
    year = str(scenes(bench, 120))
    median = ("--kernel", "series", "--stat", "median", year)
    name, ours = "Monthly medians of 120 scenes", bench.our_seconds(*median, "--group", "month")
    peer = script(bench, "dask, rioxarray", "xarray_months.py", year)
    compare(name, ours, "xarray with Dask", bench.seconds(peer) if peer else None, is_peer=True)
    compare(name, ours, "One median of them all", bench.our_seconds(*median), is_peer=False)

    days = str(scenes(bench, 365))
    zones = features.fields(bench.terrain.folder, 3000, SCENE, radius=21)
    zonal = ["--kernel", "zonal", "--zones", zones, "--stat", "mean", "--group", "day", days]
    peers = {"exactextract": script(bench, "exactextract, fiona", "exactextract_days.py", days, zones)}
    versus(writing(bench, ".csv"), "3,000 districts on 365 dates", zonal, peers, runs=3)

    peers = {"NumPy": script(bench, "rasterio", "numpy_steps.py", dem)}
    versus(bench, f"100 steps on {SIDE}²", [*diffusion(bench), dem], peers)

    relief = ["--kernel", "color_relief", "--shade", dem]
    picture = made_by(bench, "picture", *relief)
    peers = {"gdal raster tile": new_gdal(bench, "gdal", "raster", "tile", "-q", "--min-zoom=12", "--max-zoom=17", picture)}
    pyramid = writing(bench, ".pmtiles")
    versus(pyramid, "Shaded PNG tiles of zooms 12 to 17", [*relief, "--zoom", "12-17"], peers)


def on_a_gpu(bench: Bench) -> None:
    steps = (*diffusion(bench), bench.terrain.file(16384, 16384))
    heading("100 steps on 16384²", "Time")
    for name, limit in {"With no limit": (), "`--device-memory 512M`": ("--device-memory", "512M")}.items():
        bench.seconds(bench.ours(*steps, *limit))
        row(name, time_text(bench.seconds(bench.ours(*steps, *limit), runs=3)))

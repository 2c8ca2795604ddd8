"""Prints the tables of docs/performance.md, measured on generated terrain."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from . import (
    earlier,
    errors,
    far,
    files,
    jobs,
    kernels,
    latency,
    routes,
    series,
    survey,
    tables,
    whole,
    wine,
)
from .chart import bar_chart
from .terrain import Terrain
from .timing import Bench

USUAL_PARTS = (
    "files",
    "jobs",
    "kernels",
    "windows",
    "latency",
    "far",
    "whole",
    "routes",
    "tables",
    "series",
    "tenfold",
    "warp",
    "survey",
)
OTHER_PARTS = (
    "large",
    "country",
    "routes_tenfold",
    "routes_country",
    "errors",
    "sight",
    "earlier",
    "wine",
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog="GRASS is used if `grass` is on the PATH. TMPDIR needs 20 GB.",
    )
    parser.add_argument("--program", default="build/rasterproc")
    parser.add_argument("--latency-program", type=Path, default="build/apps/rasterproc_latency")
    parser.add_argument(
        "--package-python", default="build/venv/bin/python", help="a Python that has rasterproc"
    )
    parser.add_argument(
        "--only",
        choices=USUAL_PARTS + OTHER_PARTS,
        action="append",
        help=f"default: all but {', '.join(OTHER_PARTS)}",
    )
    parser.add_argument(
        "--dem",
        type=Path,
        help="real ground on a projected grid: for errors and sight, and at 4096 x 4096 for whole,"
        " routes, series and tables",
    )
    parser.add_argument("--earlier-program", help="another release, for --only earlier")
    parser.add_argument("--new-gdal", type=Path, metavar="BIN", help="a recent GDAL's programs")
    parser.add_argument(
        "--peer-python",
        default=sys.executable,
        help="a Python with any of rvt-py, rasterio, SciPy, pyflwdir, CuPy, xarray-spatial,"
        " exactextract, Fiona, rioxarray, Dask and GeoPandas",
    )
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="draw the first table")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    parts = arguments.only or USUAL_PARTS
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bench = Bench(
            arguments.program,
            Terrain(folder),
            folder / "out.tif",
            arguments.new_gdal,
            arguments.peer_python,
        )
        report = bench.report(*files.SLOPE, bench.terrain.file(64, 64))
        device, cores = report["device"], len(os.sched_getaffinity(0))
        on_gpu = device["type"] == "gpu"
        print(f"rasterproc {report['version']}, GDAL {files.version_of('gdalinfo')}, {cores} cores")
        print(f"{device['name']} ({device['type']}), {device['platform']} {device['driver']}")

        if "files" in parts:
            results = files.against_gdaldem(bench, on_gpu)
            if arguments.chart:
                title = f"Slope on {cores} cores and a {device['type'].upper()}, whole process"
                arguments.chart.write_text(bar_chart(title, results))
            files.against_itself(bench)
        if "jobs" in parts:
            jobs.against_peers(bench)
        if "kernels" in parts:
            kernels.against_peers(bench)
            kernels.against_each_other(bench, on_gpu)
        if "windows" in parts and on_gpu:
            kernels.on_the_device(bench)
        if "latency" in parts:
            latency.while_panning(bench, arguments.latency_program, arguments.package_python)
        if "far" in parts:
            far.against_r_sun(bench)
            far.against_itself(bench, on_gpu)
        if "whole" in parts:
            dem = arguments.dem or bench.terrain.file(whole.SIDE, whole.SIDE)
            whole.against_peers(bench, str(dem))
        if "routes" in parts:
            routes.against_peers(bench, routes.on_the_usual_grid(bench, arguments.dem))
        if "tables" in parts:
            dem = arguments.dem or bench.terrain.file(whole.SIDE, whole.SIDE)
            tables.against_peers(bench, str(dem))
            tables.of_some_roofs(bench)
            tables.at_ten_times(bench)
        if "series" in parts and on_gpu:
            series.on_a_gpu(bench)
        elif "series" in parts:
            series.against_peers(bench, routes.on_the_usual_grid(bench, arguments.dem))
        if "tenfold" in parts:
            whole.at_ten_times(bench)
        if "routes_tenfold" in parts:
            routes.at_ten_times(bench)
        if "warp" in parts:
            earlier.against_gdalwarp(bench, on_gpu)
        if "survey" in parts:
            survey.of_kernels(bench, arguments.package_python)
            survey.of_files(bench)
        if "wine" in parts:
            wine.against_linux(bench)
        if "earlier" in parts:
            earlier.against(bench, arguments.earlier_program, on_gpu)
        if "large" in parts:
            files.past_the_limits(bench)
        if "country" in parts:
            whole.of_a_country(bench)
        if "routes_country" in parts:
            routes.of_a_country(bench)
        if "errors" in parts:
            dem = arguments.dem or Path(bench.terrain.file(600, 600))
            errors.of_horizons(bench, dem)
            errors.of_sunlight(bench, dem)
        if "sight" in parts:
            errors.of_viewsheds(bench, arguments.dem or Path(bench.terrain.file(600, 600)))


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error}\n{(error.stderr or b'').decode(errors='replace')}")

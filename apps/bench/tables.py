"""Benchmarks of the jobs that take features, or give tables and features."""

import dataclasses
import subprocess
from importlib import resources

from . import features
from .jobs import compare
from .terrain import DEFLATE, TILED, each
from .timing import Bench, Command, heading, row, time_text
from .whole import made_by

SIDE = 8192
TRACED_SIDE = 4096
STATISTICS = ("count", "mean", "stdev", "min", "max")


def writing(bench: Bench, extension: str) -> Bench:
    return dataclasses.replace(bench, output=bench.output.with_suffix(extension))


def script(bench: Bench, modules: str, name: str, *words: str) -> Command | None:
    trial = [bench.peer_python, "-c", f"import {modules}"]
    if subprocess.run(trial, capture_output=True).returncode:
        return None
    return [bench.peer_python, str(resources.files(__package__) / name), *words]


def new_gdal(bench: Bench, program: str, *words: str) -> Command | None:
    return [str(bench.new_gdal / program), *words] if bench.new_gdal else None


def versus(
    bench: Bench, job: str, words: Command, peers: dict[str, Command | None], runs: int = 5
) -> None:
    bench.seconds(bench.ours(*words))  # fills the compiler's cache
    ours = bench.seconds(bench.ours(*words), runs=runs)
    for name, command in peers.items():
        compare(job, ours, name, bench.seconds(command) if command else None, is_peer=True)


def against_peers(bench: Bench, dem: str) -> None:
    """`dem` is for contours and polygons."""
    folder = bench.terrain.folder
    raster = bench.terrain.file(SIDE, SIDE, TILED + DEFLATE)
    zones, points = features.fields(folder, 50_000, SIDE), features.points(folder, 100_000, SIDE)
    to_csv, to_gpkg = writing(bench, ".csv"), writing(bench, ".gpkg")
    heading("Job", "rasterproc", "Against", "Its time", "Ratio")

    zonal = ["--kernel", "zonal", "--zones", zones, raster]
    exactly = script(bench, "exactextract, fiona", "exactextract_zonal.py", raster, zones)
    versus(to_csv, "`zonal` of 50,000 polygons", zonal, {"exactextract": exactly})
    statistics = "raster", "zonal-stats", "--zones", zones, *each("--stat", STATISTICS), raster
    peers = {"gdal raster zonal-stats": new_gdal(bench, "gdal", *statistics)}
    versus(to_csv, "The same by centres", [*zonal, "--cells", "centre"], peers)

    peers = {"rasterio": script(bench, "rasterio, geopandas", "rasterio_sample.py", raster, points)}
    sample = ["--kernel", "sample", "--points", points, raster]
    versus(to_csv, "`sample` of 100,000 points", sample, peers)

    contour = "-q", "-a", "level", "-i", "1", dem
    peers = {
        "gdal_contour": ["gdal_contour", *contour],
        "A recent gdal_contour": new_gdal(bench, "gdal_contour", *contour),
    }
    versus(to_gpkg, "`contours`", ["--kernel", "contours", "--interval", "1", dem], peers)

    landforms = made_by(bench, "landforms", "--kernel", "geomorphons", dem)
    peers = {"gdal raster polygonize": new_gdal(bench, "gdal", "raster", "polygonize", landforms)}
    versus(to_gpkg, "`polygons` of landforms", ["--kernel", "polygons", landforms], peers, runs=1)

    extent = features.WEST, features.NORTH - SIDE, features.WEST + SIDE, features.NORTH
    burn = ["gdal_rasterize", "-q", "-burn", "1", "-ot", "Byte", "-tr", "1", "1", "-te"]
    peers = {"gdal_rasterize": [*burn, *map(str, extent), zones]}
    versus(bench, "Burning those polygons", ["--like", raster, zones], peers)


def of_some_roofs(bench: Bench) -> None:
    side = 2560
    dem, to_csv = bench.terrain.file(side, side), writing(bench, ".csv")
    sun = "--kernel", "sun", "--day", "172", "--kernel", "zonal", dem
    roofs = features.fields(bench.terrain.folder, 500, side, radius=6, rows=0.095)
    to_csv.seconds(bench.ours(*sun, "--window", "0,0,64,64"))
    some = to_csv.seconds(bench.ours(*sun, "--zones", roofs))
    heading(f"A day of `sun` on {side}²", "Time", "Against", "Its time", "Ratio")
    everywhere = to_csv.seconds(bench.ours(*sun))
    compare("Roofs on a tenth of it", some, "All of it", everywhere, is_peer=False)


def at_ten_times(bench: Bench) -> None:
    folder, to_csv, to_gpkg = bench.terrain.folder, writing(bench, ".csv"), writing(bench, ".gpkg")
    results: dict[str, list[tuple[float, float]]] = {}
    for side, count in ((TRACED_SIDE, 100_000), (12_953, 1_000_000)):
        dem, zones = bench.terrain.file(side, side), features.fields(folder, count, side, radius=6)
        jobs = {
            "`zonal`, with a million polygons": (to_csv, "--kernel", "zonal", "--zones", zones),
            "`zonal`, one median": (to_csv, "--kernel", "zonal", "--stat", "median"),
            "`contours`": (to_gpkg, "--kernel", "contours", "--interval", "5"),
            "`polygons`": (to_gpkg, "--calc", "A // 5", "--kernel", "polygons"),
        }
        for name, (own, *words) in jobs.items():
            peak = own.peak(bench.ours(*words, "--host-memory", "512M", dem))
            results.setdefault(name, []).append((peak.seconds, peak.mib))
    heading("With `--host-memory 512M`", f"{TRACED_SIDE}²", "MiB", "Ten times", "MiB", "Ratio")
    for name, ((small, small_mib), (large, large_mib)) in results.items():
        both = time_text(small), round(small_mib), time_text(large), round(large_mib)
        row(name, *both, f"{large / small:.1f} x")

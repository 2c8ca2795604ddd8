"""Every kernel, and every usual kind of file, through each interface."""

import json
import os
import subprocess
import sys
from pathlib import Path

from . import features
from .terrain import DEFLATE, TILED
from .timing import Bench, heading, row
from .whole import made_by

SMALL, LARGE = 256, 2048
HERE = Path(__file__).parent

# The inputs of the kernels that do not take heights, and what else they need.
INPUTS = {
    "basins": ["codes"],
    "cost_distance": ["classes"],
    "cost_paths": ["classes"],
    "distance": ["classes"],
    "downstream": ["codes", "classes", "dem"],
    "flow_accumulation": ["codes"],
    "polygons": ["classes"],
    "regions": ["classes"],
    "sieve": ["classes"],
    "tabulate": ["classes"],
}
PARAMETERS: dict[str, dict[str, object]] = {
    "aggregate": {"size": 8},
    "contours": {"interval": 1},
    "convolve": {"weights": "1 2 1; 2 4 2; 1 2 1"},
    "distance": {"targets": 50},
    "downstream": {"threshold": 50},
    "horizon": {"azimuth": 225},
    "reclassify": {"table": "0,480,1; 480,520,2; 520,inf,3"},
    "sieve": {"min_size": 20},
    "sun": {"day": 172, "radius": 100},
}


def seconds_inside(*command: object, **environment: str) -> float | None:
    """The time that the command prints, or None if the interface does not take that job."""
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=os.environ | environment
    )
    return float(done.stdout) if done.returncode == 0 else None


def timed(bench: Bench, words: list[object], suffix: str) -> float:
    """The better of two runs, after one that compiles."""
    bench.output = bench.output.with_suffix(suffix)
    return min([bench.seconds(bench.ours(*words)) for _ in range(3)][1:])


def through_gdal(bench: Bench, words: list[object]) -> float | None:
    job = bench.output.with_suffix(".rasterproc")
    if subprocess.run(bench.ours(*words, "--overwrite", job), capture_output=True).returncode:
        return None
    plugins = str(Path(bench.program).with_name("gdalplugins"))
    return seconds_inside(sys.executable, HERE / "driver_whole.py", job, GDAL_DRIVER_PATH=plugins)


def milliseconds(times: list[float | None]) -> list[str]:
    return ["" if time is None else f"{1000 * time:.0f}" for time in times]


def of_kernels(bench: Bench, package_python: str) -> None:
    listed = json.loads(subprocess.check_output([bench.program, "--list-kernels", "--json"]))
    times: dict[str, list[float | None]] = {}
    for side in (SMALL, LARGE):
        dem = bench.terrain.file(side, side)
        routing = ("--kernel", "fill_depressions", "--kernel", "flow_direction")
        files = {
            "dem": dem,
            "codes": made_by(bench, "codes", *routing, dem),
            "classes": made_by(bench, "classes", "--calc", "floor(A / 10)", "--ot", "Byte", dem),
        }
        zones = features.fields(bench.terrain.folder, side * side // 1300, side)
        own = PARAMETERS | {"zonal": {"zones": zones}, "tabulate": {"zones": zones}}
        own["sample"] = {"points": features.points(bench.terrain.folder, side * 5, side)}
        sites = features.points(bench.terrain.folder, 4, side)
        own |= {"viewshed": {"observers": sites}, "watersheds": {"points": sites}}
        own["cost_distance"] = {"sources": sites}
        own["cost_paths"] = {
            "sources": sites,
            "points": features.points(bench.terrain.folder, 100, side),
        }
        for kernel in listed:
            name = kernel["name"]
            inputs = [files[each] for each in INPUTS.get(name, ["dem"])]
            parameters = own.get(name, {})
            flags = [f"--{key.replace('_', '-')}={value}" for key, value in parameters.items()]
            words: list[object] = ["--kernel", name, *flags, *inputs]
            has_rows = kernel["result"] in ("table", "features")
            in_python = package_python, HERE / "apply_whole.py", name, json.dumps(parameters)
            times.setdefault(name, []).extend(
                [
                    timed(bench, words, ".gpkg" if has_rows else ".tif"),
                    seconds_inside(*in_python, *inputs),
                    through_gdal(bench, words),
                ]
            )
    ways = "command", "Python", "GDAL"
    heading("Kernel, ms", *(f"{side}²: {way}" for side in (SMALL, LARGE) for way in ways))
    for name, each in times.items():
        row(f"`{name}`", *milliseconds(each))


def of_files(bench: Bench) -> None:
    def converted(dem: str, suffix: str, *options: str) -> str:
        path = f"{dem}.{len(options)}{suffix}"
        subprocess.check_call(["gdal_translate", "-q", *options, dem, path])
        return path

    times: dict[str, list[float | None]] = {}
    for side in (SMALL, 2 * LARGE):
        dem = bench.terrain.file(side, side)
        inputs = {
            "a tiled GeoTIFF": [dem],
            "strips": [bench.terrain.file(side, side, ())],
            "DEFLATE": [bench.terrain.file(side, side, (*TILED, *DEFLATE))],
            "LZW": [bench.terrain.file(side, side, (*TILED, "COMPRESS=LZW"))],
            "Int16": [converted(dem, ".tif", "-ot", "Int16")],
            "a VRT": [str(bench.terrain.mosaic(side, side))],
            "netCDF": [converted(dem, ".nc")],
            "Zarr": [converted(dem, ".zarr", "-of", "Zarr")],
            "an ASCII grid": [converted(dem, ".asc", "-co", "DECIMAL_PRECISION=2")],
            "another CRS": [dem, "--dst-crs", "EPSG:3035"],
        }
        outputs = {
            "DEFLATE": (".tif", ["--compress"]),
            "a COG": (".tif", ["--of", "COG"]),
            "PNG": (".png", []),
            "JPEG": (".jpg", []),
            "GeoPackage": (".gpkg", []),
            "netCDF": (".nc", []),
            "Zarr": (".zarr", []),
        }
        jobs = {f"From {name}": (".tif", words) for name, words in inputs.items()}
        jobs |= {f"To {name}": (end, [dem, *words]) for name, (end, words) in outputs.items()}
        for name, (suffix, words) in jobs.items():
            time = timed(bench, ["--kernel", "hillshade", *words], suffix)
            times.setdefault(name, []).append(time)
    bench.output = bench.output.with_suffix(".tif")
    heading("`hillshade`, ms", f"{SMALL}²", f"{2 * LARGE}²")
    for name, each in times.items():
        row(name, *milliseconds(each))

"""Benchmarks of water, sight and travel."""

import subprocess
from pathlib import Path

from . import features
from .jobs import compare
from .kernels import grass
from .terrain import DEFLATE, TILED, each
from .timing import Bench, heading, row, time_text
from .whole import DRAINAGE, SIDE, made_by, tenfold_table

FRICTION = ("--kernel", "slope", "--compute-edges", "--calc", "0.012 + A / 500")


def middle_of(side: int) -> str:
    return f"{features.WEST + side // 2 + 0.5},{features.NORTH - side // 2 - 0.5}"


def placed(source: Path, path: Path, width: int, height: int, *options: str) -> str:
    """A copy that covers so many metres from the corner of the generated ground."""
    west, north = features.WEST, features.NORTH
    place = "-a_srs", "EPSG:32632", "-a_ullr", west, north, west + width, north - height
    subprocess.check_call(["gdal_translate", "-q", *map(str, place), *options, source, path])
    return str(path)


def on_the_usual_grid(bench: Bench, dem: Path | None) -> str:
    """The given ground in the place of the generated, where the generated features lie."""
    if dem is None:
        return bench.terrain.file(SIDE, SIDE)
    return placed(dem, bench.terrain.folder / "placed.tif", SIDE, SIDE, *each("-co", TILED))


def against_peers(bench: Bench, dem: str) -> None:
    def versus(name: str, words: tuple[str, ...], peer: str, source: str, module: str) -> None:
        command = grass(source, module)
        theirs = bench.seconds(command) if command else None
        compare(name, bench.our_seconds(*words, source), peer, theirs, is_peer=True)

    heading(f"Job, on {SIDE}²", "rasterproc", "Against", "Its time", "Ratio")
    spreading = "r.watershed -a dem accumulation=result"
    versus("`upslope_area`", ("--kernel", "upslope_area"), "GRASS r.watershed", dem, spreading)
    versus(
        "`cost_distance` from one point",
        ("--kernel", "cost_distance", "--sources", middle_of(SIDE)),
        "GRASS r.cost",
        made_by(bench, "friction", *FRICTION, dem),
        f"r.cost dem output=result start_coordinates={middle_of(SIDE)} memory=2000",
    )

    observers = features.points(bench.terrain.folder, 20, SIDE)
    theirs = sum(
        bench.seconds(["gdal_viewshed", "-q", "-ox", str(x), "-oy", str(y), dem])
        for x, y in features.places(20, SIDE)
    )
    ours = bench.our_seconds("--kernel", "viewshed", "--observers", observers, dem)
    compare("`viewshed`, 20 observers", ours, "20 runs of gdal_viewshed", theirs, is_peer=True)

    counting = bench.our_seconds(*DRAINAGE, dem)
    bench.output = bench.output.with_suffix(".gpkg")
    ours = bench.our_seconds("--kernel", "streams", dem)
    bench.output = bench.output.with_suffix(".tif")
    other = "Fill, directions and accumulation"
    compare("`streams` to a GeoPackage", ours, other, counting, is_peer=False)


def tenfold_jobs(bench: Bench, dem: str, side: int) -> dict[str, tuple[str, ...]]:
    observers = features.points(bench.terrain.folder, 20, side)
    friction = made_by(bench, "friction", *FRICTION, dem)
    return {
        "upslope_area": (dem,),
        "streams": (dem,),
        "viewshed": ("--observers", observers, dem),
        "cost_distance": ("--sources", middle_of(side), friction),
    }


def at_ten_times(bench: Bench) -> None:
    results: dict[str, list[tuple[float, float]]] = {}
    for side in (SIDE, 12_953):
        for name, words in tenfold_jobs(bench, bench.terrain.file(side, side), side).items():
            command = bench.ours("--kernel", name, "--host-memory", "512M", *words)
            peak = bench.peak(command).mib
            results.setdefault(name, []).append((bench.seconds(command), peak))
    tenfold_table("With `--host-memory 512M`", results)


def of_a_country(bench: Bench) -> None:
    def show(name: str, *words: object) -> None:
        peak = bench.peak(bench.ours(*words))
        row(name, time_text(bench.seconds(bench.ours(*words))), round(peak.mib))

    folder = bench.terrain.folder
    heading("Job", "Time", "Peak resident memory, MiB")
    show("`upslope_area` of 16384²", "--kernel", "upslope_area", bench.terrain.file(16384, 16384))
    wider = placed(bench.terrain.mosaic(12_000, 12_000), folder / "wider.vrt", 120_000, 120_000)
    dem = made_by(bench, "dem", wider)
    sight = ("--observers", features.points(folder, 50, 120_000), "--radius", "45km")
    show("`viewshed`, 50 observers to 45 km", "--kernel", "viewshed", *sight, "--height=150", dem)
    packed = each("--co", (*TILED, *DEFLATE[:2]))
    friction = made_by(bench, "friction", *packed, *FRICTION, bench.terrain.mosaic(43_200, 17_400))
    travel = ("--sources", features.points(folder, 10_000, 43_200, 17_400), "--host-memory", "2G")
    show("`cost_distance` of 43200 x 17400", "--kernel", "cost_distance", *travel, friction)

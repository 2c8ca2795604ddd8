"""Benchmarks of whole jobs, beside the tools that would do them in several steps."""

import subprocess
from importlib import resources

from . import deliveries
from .files import COG, SLOPE
from .kernels import raw_peer
from .terrain import TILED, each
from .timing import Bench, Command, heading, row, time_text

GDAL_CHAIN = """
gdalbuildvrt -q -overwrite "$1.vrt" "$1"/*.tif &&
gdaldem slope -q -co TILED=YES "$1.vrt" "$1.tif" &&
gdalwarp -q -multi -cutline "$2" -crop_to_cutline -of COG {options} "$1.tif" "$3" &&
rm "$1.tif"
"""


def compare(job: str, ours: float, other: str, theirs: float | None, *, is_peer: bool) -> None:
    if theirs is None:
        row(job, time_text(ours), other, "skipped", "")
    else:
        ratio = (
            f"**{theirs / ours:.1f} x** as fast" if is_peer else f"{ours / theirs:.2f} x the time"
        )
        row(job, time_text(ours), other, time_text(theirs), ratio)


def from_tiles(bench: Bench) -> None:
    folder = deliveries.tiles(bench.terrain, 20, 20, 1000)
    cutline = deliveries.boundary(bench.terrain.folder, 20_000)
    whole = bench.terrain.file(
        20_000, 20_000, ("TILED=YES", "COMPRESS=DEFLATE", "PREDICTOR=3", "NUM_THREADS=ALL_CPUS")
    )
    job = (*SLOPE, "--cutline", cutline, "--of", "COG")
    script = GDAL_CHAIN.format(options=" ".join(each("-co", COG)))
    name, ours = (
        "400 tiles of 1000² to a clipped slope COG",
        bench.our_seconds(*job, folder, runs=3, corner=10_000),
    )
    chain = bench.seconds(["sh", "-c", script, "sh", str(folder), str(cutline)])
    compare(name, ours, "gdalbuildvrt, gdaldem, gdalwarp", chain, is_peer=True)
    compare(
        name,
        ours,
        "the same from one file",
        bench.our_seconds(*job, whole, runs=3, corner=10_000),
        is_peer=False,
    )
    per_file = bench.seconds(bench.ours(*job, folder), runs=3, per_file=True)
    compare("The same, tile for tile", per_file, "one output", ours, is_peer=False)


def relief(bench: Bench) -> None:
    source = bench.terrain.file(8192, 8192)
    name, ours = "`vat` of 8192²", bench.our_seconds("--kernel", "vat", source)
    sky = bench.our_seconds("--kernel", "svf", "--outputs", "svf,openness", source)
    compare(name, ours, "`svf` with its openness", sky, is_peer=False)
    peer = raw_peer(bench, "rvt.vis", "rvt_vat.py", source, 8192)
    compare(name, ours, "RVT", bench.seconds(peer) if peer else None, is_peer=True)


def median(bench: Bench) -> Command:
    """Returns our command."""
    folder = deliveries.dates(bench.terrain, 100, 2048)
    job = ("--kernel", "series", "--stat", "median", folder)
    has_peer = (
        subprocess.run([bench.peer_python, "-c", "import rasterio"], capture_output=True).returncode
        == 0
    )
    peer = [bench.peer_python, str(resources.files(__package__) / "numpy_median.py"), str(folder)]
    compare(
        "Median of 100 files of 2048²",
        bench.our_seconds(*job, runs=3),
        "rasterio, `numpy.nanmedian`",
        bench.seconds(peer) if has_peer else None,
        is_peer=True,
    )
    return bench.ours(*job)


def against_peers(bench: Bench) -> None:
    heading("Job", "rasterproc", "Against", "Its time", "Ratio")
    from_tiles(bench)
    relief(bench)
    jobs = {"Median of 100 files of 2048²": median(bench)}

    for rows in (6, 60):
        folder = deliveries.tiles(bench.terrain, 64, rows, 250)
        jobs[f"Slope of {64 * rows} tiles of 250²"] = bench.ours(
            *SLOPE, *each("--co", TILED), folder
        )
    heading("Job", "Time", "Peak resident memory, MiB", "Most open files")
    for name, command in jobs.items():
        peak = bench.peak(command)
        row(name, time_text(bench.seconds(command, runs=3)), round(peak.mib), peak.open_files)

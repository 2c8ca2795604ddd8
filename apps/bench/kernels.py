"""Benchmarks of the kernels whose time goes on computing."""

import json
import os
import shutil
import subprocess
from importlib import resources

from .terrain import TILED, each
from .timing import Bench, Command, heading, row, time_text

SVF = "--kernel svf --radius 20"


def grass(source: str, module: str) -> Command | None:
    if not shutil.which("grass"):
        return None
    script = f'r.external "$0" output=dem && {module} && r.out.gdal -c -f result output="$1"'
    return ["grass", "--tmp-location", source, "--exec", "sh", "-c", script, source]


def raw_peer(bench: Bench, module: str, script: str, source: str, side: int) -> Command | None:
    """The command for one of our scripts that takes raw floats, if its module is installed."""
    if subprocess.run(
        [bench.peer_python, "-c", f"import {module}"], capture_output=True
    ).returncode:
        return None
    raw = str(bench.terrain.folder / "peer.raw")
    subprocess.check_call(["gdal_translate", "-q", "-of", "ENVI", source, raw])
    return [bench.peer_python, str(resources.files(__package__) / script), str(side), raw]


def against_peers(bench: Bench) -> None:
    def compare(job: str, source: str, name: str, peer: Command | None) -> None:
        ours = bench.our_seconds(*job.split(), source)
        theirs = bench.seconds(peer) if peer else None
        result = [time_text(theirs), f"**{theirs / ours:.1f} x**"] if theirs else ["skipped", ""]
        job = job.removeprefix("--kernel ")
        row(f"`{job}`", sides[source], time_text(ours), name, *result)

    sides = {bench.terrain.file(side, side): f"{side}²" for side in (2048, 4096, 8192, 16384)}
    small, medium, large, huge = sides
    gdal, processes = bench.new_gdal, len(os.sched_getaffinity(0))
    mean = ["raster", "neighbors", "-q", "--kernel", "equal", "--size", "15", "--method", "mean"]

    heading("Kernel", "Cells", "rasterproc", "Peer", "Its time", "Ratio")
    compare(SVF, large, "RVT", raw_peer(bench, "rvt.vis", "rvt_svf.py", large, 8192))
    compare(
        "--kernel geomorphons --radius 20",
        medium,
        "GRASS r.geomorphon",
        grass(medium, "r.geomorphon elevation=dem forms=result search=20"),
    )
    compare(
        "--kernel focal --radius 7",
        large,
        "gdal raster neighbors",
        [str(gdal / "gdal"), *mean, "--ot", "Float32", *each("--co", TILED), large]
        if gdal
        else None,
    )
    compare(
        "--kernel focal --stat median --radius 7",
        small,
        "GRASS r.neighbors",
        grass(small, f"r.neighbors dem output=result size=15 method=median nprocs={processes}"),
    )
    compare(
        "--kernel hillshade",
        huge,
        "the recent gdaldem",
        [str(gdal / "gdaldem"), "hillshade", "-q", *each("-co", TILED), huge] if gdal else None,
    )
    print("\nA peer is skipped if it is not installed: see --help.")


def against_each_other(bench: Bench, on_gpu: bool) -> None:
    side = 16384 if on_gpu else 8192
    source = bench.terrain.file(side, side)
    own = bench.terrain.folder / "own.cl"
    own.write_text(OWN_SLOPE)
    comparisons = [
        (SVF, "--kernel slope"),
        *(
            (
                f"--kernel focal --stat {stat} --radius {radius}",
                f"--kernel focal --stat {stat} --radius 5",
            )
            for stat, radius in (("mean", 50), ("max", 50), ("mean", 500))
        ),
        (f"--kernel {own}", "--kernel slope"),
    ]
    heading(f"Kernel, on {side}²", "Time", "Against", "Its time", "Ratio")
    for jobs in comparisons:
        first, second = (
            bench.our_seconds(*job.split(" ", 1 if own.name in job else -1), source) for job in jobs
        )
        names = [f"`{job.removeprefix('--kernel ').replace(str(own), own.name)}`" for job in jobs]
        row(names[0], time_text(first), names[1], time_text(second), f"{first / second:.2f} x")


def on_the_device(bench: Bench) -> None:
    """Compares the GPU's own time for each window, without transfers."""
    side = 8192
    source = bench.terrain.file(side, side)
    peer = raw_peer(bench, "cupy", "gpu_peers.py", source, side)
    theirs = json.loads(subprocess.check_output(peer)) if peer else {}

    def milliseconds(*words: str) -> float:
        reports = (bench.report("--kernel", *words, source) for _ in range(2))
        return 1000 * min(float(report["seconds"]["kernel"]) for report in reports)

    heading(f"Kernel time on {side}², ms", "rasterproc", "Peer", "Its time", "Ratio")
    for job in WINDOWS:
        ours, result = milliseconds(*job.split()), ["", "", ""]
        if job in theirs:
            name, time = theirs[job]
            result = [name, f"{time:.1f}", f"**{time / ours:.2f} x**"]
        row(f"`{job}`", f"{ours:.2f}", *result)


WINDOWS = (
    "slope",
    "focal --stat stddev --radius 7",
    *(f"focal --radius {radius}" for radius in (7, 50)),
    *(f"gaussian --sigma {sigma}" for sigma in (5, 50)),
    *(f"focal --stat median --radius {radius}" for radius in (1, 2, 7, 25, 50)),
    "focal --shape circle --radius 100",
    "svf --radius 100",
)

OWN_SLOPE = """//! rasterproc 1
//! input dem
//! output slope float32
//! halo 1
real pixel(PIXEL) {
  real p = dem(1, -1) - dem(-1, -1) + 2 * (dem(1, 0) - dem(-1, 0)) + (dem(1, 1) - dem(-1, 1));
  real q = dem(-1, -1) - dem(-1, 1) + 2 * (dem(0, -1) - dem(0, 1)) + (dem(1, -1) - dem(1, 1));
  p /= 8 * cell_size.x;
  q /= 8 * cell_size.y;
  return degrees(atan(sqrt(p * p + q * q)));
}
"""

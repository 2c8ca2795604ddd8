"""Benchmarks of the operations on the whole raster."""

import shutil
import subprocess

from .jobs import compare
from .kernels import grass, raw_peer
from .terrain import TILED, each
from .timing import Bench, Command, heading, row, time_text

SIDE = 4096
DRAINAGE = each("--kernel", ("fill_depressions", "flow_direction", "flow_accumulation"))
SIEVE = ("--kernel", "sieve", "--min-size", "20")


def made_by(bench: Bench, name: str, *words: object) -> str:
    path = bench.terrain.folder / f"{name}.tif"
    subprocess.check_call(bench.ours(*words, "--overwrite", path))
    return str(path)


def inputs_from(bench: Bench, dem: str) -> tuple[str, str]:
    """A mask of streams, and landforms."""
    streams = (*DRAINAGE, "--calc", "A >= 1000", "--ot", "Byte")
    return (
        made_by(bench, "streams", *streams, dem),
        made_by(bench, "landforms", "--kernel", "geomorphons", dem),
    )


def gdal_script(name: str, *words: str) -> Command | None:
    return [name, "-q", *words] if shutil.which(name) else None


def against_peers(bench: Bench, dem: str) -> None:
    def versus(name: str, words: tuple[str, ...], peers: dict[str, Command | None]) -> None:
        ours = bench.our_seconds(*words)
        for peer, command in peers.items():
            compare(name, ours, peer, bench.seconds(command) if command else None, is_peer=True)

    def in_python(module: str, script: str, source: str) -> Command | None:
        return raw_peer(bench, module, script, source, SIDE)

    streams, landforms = inputs_from(bench, dem)
    heading(f"Job, on {SIDE}²", "rasterproc", "Against", "Its time", "Ratio")
    if pyflwdir := in_python("pyflwdir", "pyflwdir_drainage.py", dem):
        bench.seconds(pyflwdir)  # fills Numba's cache
    watershed = grass(dem, "r.watershed -s -a dem accumulation=result")
    versus(
        "Fill, directions and accumulation",
        (*DRAINAGE, dem),
        {"GRASS r.watershed -s": watershed, "pyflwdir": pyflwdir},
    )
    versus(
        "`distance` to streams",
        ("--kernel", "distance", streams),
        {
            "SciPy's exact transform": in_python("scipy", "scipy_distance.py", streams),
            "gdal_proximity": gdal_script("gdal_proximity.py", *each("-co", TILED), streams),
        },
    )
    versus(
        "`sieve` of landforms",
        (*SIEVE, landforms),
        {"gdal_sieve": gdal_script("gdal_sieve.py", "-st", SIEVE[-1], landforms)},
    )


def at_ten_times(bench: Bench) -> None:
    results: dict[str, list[tuple[float, float]]] = {}
    for side in (SIDE, 12_953):
        dem = bench.terrain.file(side, side)
        streams, landforms = inputs_from(bench, dem)
        jobs = {
            "hand": ("--kernel", "hand", dem),
            "distance": ("--kernel", "distance", streams),
            "sieve": (*SIEVE, landforms),
        }
        for name, words in jobs.items():
            command = bench.ours(*words)
            peak = bench.peak(command).mib
            results.setdefault(name, []).append((bench.seconds(command, runs=3), peak))
    tenfold_table("Operation", results)


def tenfold_table(title: str, results: dict[str, list[tuple[float, float]]]) -> None:
    heading(title, f"{SIDE}²", "MiB", "Ten times the cells", "MiB", "Ratio of times")
    for name, ((small, small_mib), (large, large_mib)) in results.items():
        both = time_text(small), round(small_mib), time_text(large), round(large_mib)
        row(f"`{name}`", *both, f"{large / small:.1f} x")


def of_a_country(bench: Bench) -> None:
    side = 46_341  # just over 2^31 cells
    job = ("--kernel", "hand", "--threshold", "5000", "--host-memory", "2G", "--of", "COG")
    peak = bench.peak(bench.ours(*job, bench.terrain.mosaic(side, side)))
    heading(f"`hand` of {side}², with `--host-memory 2G`", "Time", "Peak resident memory, MiB")
    row("To a COG", time_text(peak.seconds), round(peak.mib))

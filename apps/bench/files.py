"""Benchmarks of slope, whose time goes on reading and writing files."""

import subprocess

from .terrain import DEFLATE, TILED, each
from .timing import Bench, heading, row, time_text

SLOPE = ("--kernel", "slope")
COG = ("COMPRESS=DEFLATE", "PREDICTOR=YES", "NUM_THREADS=ALL_CPUS")


def version_of(gdalinfo: str) -> str:
    return subprocess.check_output([gdalinfo, "--version"], text=True).split()[1].rstrip(",")


def against_gdaldem(bench: Bench, on_gpu: bool) -> dict[str, dict[str, float]]:
    """Returns the seconds by case and program."""
    peers = {f"gdaldem {version_of('gdalinfo')}": "gdaldem"}
    if bench.new_gdal:
        version = version_of(str(bench.new_gdal / "gdalinfo"))
        peers[f"gdaldem {version}"] = str(bench.new_gdal / "gdaldem")
    else:
        print("\nSkipped: a recent gdaldem, for want of --new-gdal.")
    side = 16384 if on_gpu else 8192
    compressed = bench.terrain.file(side, side, (*TILED, *DEFLATE))
    cases = {
        "uncompressed, 16384²": (bench.terrain.file(16384, 16384), "GTiff", TILED),
        f"DEFLATE in and out, {side}²": (compressed, "GTiff", (*TILED, *DEFLATE)),
        f"DEFLATE in, COG out, {side}²": (compressed, "COG", COG),
    }

    heading("Slope", "cp", "rasterproc", *peers, "File size against the first's")
    results = {}
    for case, (source, driver, options) in cases.items():
        copy = bench.seconds(["cp", "--reflink=never", source], runs=3)
        ours = bench.our_seconds(*SLOPE, "--of", driver, *each("--co", options), source)
        sizes, theirs = [bench.output.stat().st_size], {}
        for name, program in peers.items():
            command = [program, "slope", "-q", "-of", driver, *each("-co", options), source]
            theirs[name] = bench.seconds(command)
            sizes.append(bench.output.stat().st_size)
        ratios = [f"{time_text(peer)}, **{peer / ours:.1f} x**" for peer in theirs.values()]
        row(case, time_text(copy), time_text(ours), *ratios, f"{sizes[0] / sizes[1]:.2f}")
        results[case] = {"cp": copy, "rasterproc": ours} | theirs
    return results


def against_itself(bench: Bench) -> None:
    file = bench.terrain.file
    plain, small, large = file(16384, 16384), file(16384, 4096), file(51811, 12953)
    tiled = file(32768, 2048, (*TILED, *DEFLATE))
    comparisons = {
        "striped, against tiled (DEFLATE, 32768 x 2048)": ([file(32768, 2048, DEFLATE)], [tiled]),
        "`--device-memory 32M`, against no limit": (["--device-memory", "32M", plain], [plain]),
        "51811 x 12953, against a tenth: 16384 x 4096": ([large], [small]),
        "`--overwrite`, against a new file": (["--overwrite", plain], [plain]),
        "`--compress`, against uncompressed": (["--compress", plain], [plain]),
    }
    heading("Slope", "Time", "Against", "Ratio")
    for case, jobs in comparisons.items():
        first, second = (bench.our_seconds(*SLOPE, *job) for job in jobs)
        row(case, time_text(first), time_text(second), f"{first / second:.2f} x")

    heading("Peak resident memory", "MiB")
    for case, command in {
        "16384 x 4096": bench.ours(*SLOPE, small),
        "51811 x 12953": bench.ours(*SLOPE, large),
        "16384²": bench.ours(*SLOPE, plain),
        "16384² to a DEFLATE COG": bench.ours(*SLOPE, "--of", "COG", *each("--co", COG), plain),
        "gdaldem, 16384²": ["gdaldem", "slope", "-q", *each("-co", TILED), plain],
    }.items():
        row(case, round(bench.peak(command).mib))


def past_the_limits(bench: Bench) -> None:
    """Times a job of over 2^31 cells and 4 GiB of output, and checks its last cells with GDAL."""
    side = 49152
    job = [*SLOPE, "--compute-edges", bench.terrain.mosaic(side, side)]

    def last_cells(corner: int) -> list[str]:
        window = ["-srcwin", str(corner), str(corner), "3", "3"]
        command = ["gdal_translate", "-q", "-of", "XYZ", *window, str(bench.output), "/vsistdout/"]
        return subprocess.check_output(command, text=True).split()

    bench.seconds(bench.ours(*job, "--window", f"{side - 3},{side - 3},3,3"))
    wanted = last_cells(0)
    heading(f"Slope of a mosaic of {side}²", "Time", "File", "Last cells")
    for driver in ("GTiff", "COG"):
        seconds = bench.seconds(bench.ours(*job, "--compress", "--of", driver))
        size = f"{bench.output.stat().st_size / 2**30:.1f} GiB"
        if last_cells(side - 3) != wanted:
            raise ValueError(f"the last cells of the {driver} are wrong")
        row(f"{driver}, `--compress`", time_text(seconds), size, "right")

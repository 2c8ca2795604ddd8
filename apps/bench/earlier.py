"""Benchmarks against an earlier release, and of reprojection against gdalwarp."""

import dataclasses

from .jobs import compare
from .timing import Bench, heading, row
from .whole import DRAINAGE, made_by

KERNELS = (
    "slope --true-ground",
    "color_relief --shade --range 400,600",
    "mstp",
    "shadow --time 2026-12-21T13:45",
    "focal --shape circle --radius 100",
    "sun --day 172 --window 0,0,512,512",
)


def in_turn(bench: Bench, *commands: list[str]) -> list[float]:
    """The least time of each. They take turns, so that a change in the host's pace hits all."""
    rounds = [[bench.seconds(command) for command in commands] for _ in range(3)]
    return [min(times) for times in zip(*rounds, strict=True)]


def against(bench: Bench, program: str, on_gpu: bool) -> None:
    earlier = dataclasses.replace(bench, program=program)

    def versus(name: str, *words: str, suffix: str = ".tif") -> None:
        bench.output = bench.output.with_suffix(suffix)
        ours, theirs = in_turn(bench, list(bench.ours(*words)), list(earlier.ours(*words)))
        compare(name, ours, "the earlier release", theirs, is_peer=True)

    side = 16384 if on_gpu else 4096
    dem, large = bench.terrain.file(side, side), bench.terrain.file(8192, 8192)
    forms = made_by(bench, "landforms", "--kernel", "geomorphons", dem)
    heading(f"Job, on {side}²", "rasterproc", "Against", "Its time", "Ratio")
    versus("`hillshade` of 8192² to PNG", "--kernel", "hillshade", large, suffix=".png")
    versus("`slope` of 8192² to Zarr", "--kernel", "slope", large, suffix=".zarr")
    versus("Fill, directions and accumulation", *DRAINAGE, dem)
    versus("`distance`", "--kernel", "distance", "--targets", "2", forms)
    versus("`regions`", "--kernel", "regions", forms)
    versus("`sieve`", "--kernel", "sieve", "--min-size", "30", forms)

    small = bench.terrain.file(2048, 2048)
    heading("The device's time on 2048², ms", "rasterproc", "The earlier release", "Ratio")
    for job in KERNELS:
        words = "--kernel", *job.split(), small
        times = [1000 * each.report(*words)["seconds"]["kernel"] for each in (bench, earlier) * 3]
        ours, theirs = min(times[0::2]), min(times[1::2])
        row(f"`{job}`", f"{ours:.1f}", f"{theirs:.1f}", f"**{theirs / ours:.1f} x**")


def against_gdalwarp(bench: Bench, on_gpu: bool) -> None:
    side = 16384 if on_gpu else 8192
    dem = bench.terrain.file(side, side)
    warp = "gdalwarp -q -multi -wo NUM_THREADS=ALL_CPUS -wm 1024 -co TILED=YES"
    heading(f"Job, on {side}²", "rasterproc", "Against", "Its time", "Ratio")
    for method, ours, theirs in (
        ("bilinear", "--dst-crs EPSG:3857", "-t_srs EPSG:3857"),
        ("cubic", "--dst-crs EPSG:3857", "-t_srs EPSG:3857"),
        ("average", "--resolution 10", "-tr 10 10"),
    ):
        command = bench.ours(*ours.split(), "--resampling", method, dem)
        times = in_turn(bench, list(command), [*f"{warp} {theirs} -r {method}".split(), dem])
        compare(f"`{ours}`, {method}", times[0], "gdalwarp", times[1], is_peer=True)

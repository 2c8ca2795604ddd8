"""Benchmarks of horizons and sunlight."""

import os

from .kernels import grass
from .timing import Bench, heading, row, time_text

SUN = ("--kernel", "sun")


def r_sun(day: int, outputs: str) -> str:
    """GRASS's commands for a day's light on the map `dem`, with their defaults."""
    threads = len(os.sched_getaffinity(0))
    return (
        "r.slope.aspect -e dem slope=slope aspect=aspect && "
        f"r.sun dem slope=slope aspect=aspect day={day} nprocs={threads} {outputs}"
    )


def against_r_sun(bench: Bench) -> None:
    source = bench.terrain.file(900, 900)
    peer = grass(source, r_sun(172, "glob_rad=result"))
    theirs = bench.seconds(peer) if peer else None
    heading("`sun` of 900²", "rasterproc", "r.sun", "Ratio")
    for name, days, flags in (("One day", 1, ("--day", "172")), ("A year", 365, ())):
        ours = bench.our_seconds(*SUN, *flags, source, runs=3)
        if theirs is None:
            row(name, time_text(ours), "skipped", "")
        else:
            shown = time_text(theirs) if days == 1 else f"{days} such days"
            ratio = f"**{days * theirs / ours:.0f} x**" + ("" if days == 1 else ", extrapolated")
            row(name, time_text(ours), shown, ratio)


def against_itself(bench: Bench, on_gpu: bool) -> None:
    # The raster is wider than the radius, which would otherwise be cut to it.
    wide = bench.terrain.file(24_576, 24_576 if on_gpu else 2048)
    horizon = ("--kernel", "horizon", "--azimuth", "88", wide, "--radius")
    far, near = (bench.our_seconds(*horizon, radius, runs=3) for radius in (20_000, 1000))
    heading("Job", "Time", "Against", "Its time", "Ratio")
    name = "`horizon`, radius 20,000 cells"
    row(name, time_text(far), "1,000", time_text(near), f"{far / near:.2f} x")

    side = 8192 if on_gpu else 2048
    window = f"{12_288 - side // 2},{12_288 - side // 2},{side},{side}"
    year = (*SUN, "--radius", "20km", bench.terrain.mosaic(24_576, 24_576))
    ceilings = ("--device-memory", "256M", "--host-memory", "1G")
    bench.seconds(bench.ours(*year, "--window", "0,0,64,64"))
    jobs = [bench.ours(*year, "--window", window, *flags) for flags in (ceilings, ())]
    limited, free = map(bench.seconds, jobs)
    name = f"`sun` to 20 km, {side}² of 24576², in 256M and 1G"
    row(name, time_text(limited), "no ceilings", time_text(free), f"{limited / free:.2f} x")
    if on_gpu:
        whole = bench.our_seconds(*SUN, bench.terrain.file(8192, 8192), runs=3)
        row("`sun`, a year of 8192²", time_text(whole), "", "", "")

    device = bench.report(*jobs[0][2:])["peak_device_bytes"] / 2**20
    print(f"\nWithin those ceilings the device holds {device:.0f} MiB,", end=" ")
    print(f"and the process {bench.peak(jobs[0]).mib:.0f} MiB.")

"""The time of a small job on an engine that is kept, from latency.cpp."""

import subprocess
from pathlib import Path

from .timing import heading, row


def while_panning(program: Path) -> None:
    heading("256² window from memory", "First call", "Median of 1,000 more", "99th percentile")
    for kernel in ("slope", "hillshade", "svf"):
        times = subprocess.check_output([program, kernel], text=True).splitlines()[-1].split()
        row(f"`{kernel}`", *(f"{float(time):.2f} ms" for time in times))

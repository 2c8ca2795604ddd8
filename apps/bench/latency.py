"""The time of a small job in a process that stays: from C++, from Python and through GDAL."""

import os
import subprocess
import sys
from pathlib import Path

from .timing import Bench, heading, row

HERE = Path(__file__).parent


def median_and_tail(*command: object, **environment: str) -> str:
    """The command prints the median and the 99th percentile. One that cannot run gives a dash."""
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=os.environ | environment
    )
    if done.returncode != 0:
        print(done.stderr, file=sys.stderr)
        return "-"
    median, tail = map(float, done.stdout.split()[-2:])
    return f"{median:.2f} ({tail:.2f})"


def while_panning(bench: Bench, program: Path, package_python: str) -> None:
    cog, job = bench.output.with_name("cog.tif"), bench.output.with_suffix(".rasterproc")
    subprocess.check_call(
        bench.ours("--calc", "A", bench.terrain.file(4096, 4096), "--of", "COG", cog)
    )
    plugins = str(Path(bench.program).with_name("gdalplugins"))
    heading(
        "256² window, ms: median (99th percentile)",
        "C++",
        "Python's `apply`",
        "GDAL's driver, from a COG",
    )
    for kernel in ("slope", "hillshade", "svf"):
        subprocess.check_call(bench.ours("--kernel", kernel, "--overwrite", cog, job))
        row(
            f"`{kernel}`",
            median_and_tail(program, kernel),
            median_and_tail(package_python, HERE / "apply_window.py", kernel),
            median_and_tail(
                sys.executable, HERE / "driver_window.py", job, GDAL_DRIVER_PATH=plugins
            ),
        )

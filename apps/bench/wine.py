"""The Windows program under Wine, against this one. It needs what `./dev windows` makes."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from .earlier import in_turn
from .files import SLOPE
from .terrain import DEFLATE, TILED, each
from .timing import Bench, heading, row, time_text
from .whole import DRAINAGE


def against_linux(bench: Bench) -> None:
    folder = bench.output.parent
    os.environ |= {"WINEPREFIX": str(Path("build/windows/wine").resolve()), "WINEDEBUG": "-all"}
    # Wine takes a second to start, unless one of its programs is running.
    with subprocess.Popen(["wine", "cmd"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:
        assert shell.stdout and shell.stdout.readline()
        start = time.monotonic()
        (archive,) = Path("dist").glob("*windows-x64.zip")
        shutil.unpack_archive(archive, folder)
        program = ["wine", str(folder / archive.stem / "rasterproc.exe"), "--quiet"]
        sample = [folder / archive.stem / "data/jacksboro.tif", folder / "first.tif"]
        no_cache = os.environ | {"POCL_CACHE_DIR": str(folder / "pocl")}
        subprocess.run([*program, *SLOPE, *map(str, sample)], env=no_cache, check=True)
        print(f"\nFrom the zip to a first result: {time_text(time.monotonic() - start)}")

        packed = bench.terrain.file(8192, 8192, (*TILED, *DEFLATE))
        dem = bench.terrain.file(4096, 4096)
        jobs = {
            "`slope` of 8192², DEFLATE in and out": [*SLOPE, *each("--co", DEFLATE), packed],
            "`slope` of 8192², uncompressed": [*SLOPE, bench.terrain.file(8192, 8192)],
            "Fill, directions and accumulation of 4096²": [*DRAINAGE, dem],
            "`--dst-crs EPSG:3857` of 4096²": ["--dst-crs", "EPSG:3857", dem],
            "`slope` of 64²": [*SLOPE, bench.terrain.file(64, 64)],
        }
        heading("Job", "Linux", "Under Wine", "Time against Linux's")
        for name, words in jobs.items():
            native, in_wine = in_turn(bench, list(bench.ours(*words)), [*program, *words])
            row(name, time_text(native), time_text(in_wine), f"{in_wine / native:.2f} x")
        shell.communicate(b"exit\n")

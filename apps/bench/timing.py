"""Runs commands whose last argument is an output file, and measures them."""

import contextlib
import json
import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .terrain import Terrain

Command = Sequence[str]


@dataclass
class Bench:
    program: str
    terrain: Terrain
    output: Path
    new_gdal: Path | None  # the folder of a recent GDAL's programs
    rvt_python: str

    def ours(self, *words: object) -> Command:
        return [self.program, "--quiet", *map(str, words)]

    def seconds(self, command: Command, runs: int = 1) -> float:
        """The median of whole runs, with warm caches and nothing waiting to be written."""
        times = []
        for _ in range(runs):
            self.output.unlink(missing_ok=True)
            os.sync()
            start = time.monotonic()
            subprocess.run(
                [*command, str(self.output)],
                env=os.environ | {"GDAL_NUM_THREADS": "ALL_CPUS"},
                check=True,
                capture_output=True,
            )
            times.append(time.monotonic() - start)
        return statistics.median(times)

    def our_seconds(self, *words: object) -> float:
        """Times rasterproc, after a small run that fills the compiler's cache."""
        self.seconds(self.ours(*words, "--window", "0,0,64,64"))
        return self.seconds(self.ours(*words), runs=5)

    def report(self, *words: object) -> Any:
        path = self.output.with_suffix(".json")
        self.seconds(self.ours("--report", path, *words))
        return json.loads(path.read_text())

    def peak_mib(self, command: Command) -> float:
        """Samples the peak resident memory. A child's rusage would count this process's too."""
        self.output.unlink(missing_ok=True)
        process, peak_kib = subprocess.Popen([*command, str(self.output)]), 0
        while process.poll() is None:
            with contextlib.suppress(OSError):
                for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                    if line.startswith(("VmHWM", "VmRSS")):
                        peak_kib = max(peak_kib, int(line.split()[1]))
            time.sleep(0.005)
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, command)
        return peak_kib / 1024


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def time_text(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.1f} s"

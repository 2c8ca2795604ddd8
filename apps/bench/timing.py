"""Runs commands whose last argument is an output file, and measures them."""

import contextlib
import json
import os
import shutil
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
class Peak:
    mib: float = 0
    open_files: int = 0
    seconds: float = 0


@dataclass
class Bench:
    program: str
    terrain: Terrain
    output: Path
    new_gdal: Path | None  # the folder of a recent GDAL's programs
    peer_python: str

    def ours(self, *words: object) -> Command:
        return [self.program, "--quiet", *map(str, words)]

    def seconds(self, command: Command, runs: int = 1, *, per_file: bool = False) -> float:
        """The median of whole runs, with warm caches and nothing waiting to be written."""
        times, folder = [], self.output.with_suffix("")
        for _ in range(runs):
            if "--overwrite" not in command:
                shutil.rmtree(self.output, ignore_errors=True)
                self.output.unlink(missing_ok=True)
            Path(f"{self.output}.aux.xml").unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            os.sync()
            start = time.monotonic()
            subprocess.run(
                [*command, str(folder / "{name}.tif" if per_file else self.output)],
                env=os.environ | {"GDAL_NUM_THREADS": "ALL_CPUS"},
                check=True,
                capture_output=True,
            )
            times.append(time.monotonic() - start)
        return statistics.median(times)

    def our_seconds(self, *words: object, runs: int = 5, corner: int = 0) -> float:
        """Times rasterproc, after a small run that fills the compiler's cache."""
        self.seconds(self.ours(*words, "--window", f"{corner},{corner},64,64"))
        return self.seconds(self.ours(*words), runs=runs)

    def report(self, *words: object) -> Any:
        path = self.output.with_suffix(".json")
        self.seconds(self.ours("--report", path, *words))
        return json.loads(path.read_text())

    def peak(self, command: Command) -> Peak:
        """Samples memory and open files. A child's rusage would count this process's too."""
        self.output.unlink(missing_ok=True)
        Path(f"{self.output}.aux.xml").unlink(missing_ok=True)
        start = time.monotonic()
        process, peak = subprocess.Popen([*command, str(self.output)]), Peak()
        while process.poll() is None:
            with contextlib.suppress(OSError):
                for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                    if line.startswith(("VmHWM", "VmRSS")):
                        peak.mib = max(peak.mib, int(line.split()[1]) / 1024)
                peak.open_files = max(peak.open_files, len(os.listdir(f"/proc/{process.pid}/fd")))
            time.sleep(0.005)
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, command)
        peak.seconds = time.monotonic() - start
        return peak


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def time_text(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.1f} s"

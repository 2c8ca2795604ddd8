"""Generated inputs of whole jobs: a folder of tiles, a boundary, and a stack of dates."""

import json
import os
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from .terrain import PERIOD, Terrain, each

WEST, NORTH = 500_000, 5_000_000
AS_DELIVERED = each("-co", ("TILED=YES", "COMPRESS=DEFLATE", "PREDICTOR=3"))


def tiles(terrain: Terrain, columns: int, rows: int, side: int) -> Path:
    """A folder of tiles that GDAL has written. Those of equal ground are copies, moved."""
    folder = terrain.folder / f"tiles-{columns}x{rows}x{side}"
    folder.mkdir()
    ground, made = terrain.mosaic(PERIOD, PERIOD), dict[tuple[int, int], bytes]()
    for y in range(0, rows * side, side):
        for x in range(0, columns * side, side):
            path, corner = folder / f"{x}_{y}.tif", (x % PERIOD, y % PERIOD)
            if corner not in made:
                window = ["-srcwin", *map(str, (*corner, side, side))]
                subprocess.check_call(
                    ["gdal_translate", "-q", *window, *AS_DELIVERED, ground, path]
                )
                made[corner] = path.read_bytes()
            tie_point = struct.pack("<dd", WEST + corner[0], NORTH - corner[1])
            path.write_bytes(
                made[corner].replace(tie_point, struct.pack("<dd", WEST + x, NORTH - y))
            )
    return folder


def boundary(folder: Path, side: int) -> Path:
    """A ragged ring of 5,000 corners, which holds about three fifths of a square."""
    angle = np.linspace(0, 2 * np.pi, 5000, endpoint=False)
    radius = side * (0.44 + 0.04 * np.sin(5 * angle) + 0.015 * np.sin(61 * angle))
    ring = np.c_[
        WEST + side / 2 + radius * np.cos(angle), NORTH - side / 2 + radius * np.sin(angle)
    ]
    crs = {"type": "name", "properties": {"name": "EPSG:32632"}}
    shape = {"type": "Polygon", "coordinates": [[*ring.tolist(), ring[0].tolist()]], "crs": crs}
    path = folder / "boundary.json"
    path.write_text(json.dumps(shape))
    return path


def dates(terrain: Terrain, count: int, side: int) -> Path:
    """A folder of noisy readings of the same ground, a fifth of each hidden by square clouds."""
    folder = terrain.folder / f"dates-{count}x{side}"
    folder.mkdir()
    period = np.fromfile(terrain.folder / "period.bil", "<f4").reshape(PERIOD, PERIOD)
    ground = np.tile(period, (2, 2))[:side, :side]

    def write(day: int) -> None:
        random, raw = np.random.default_rng(day), terrain.folder / f"day{day}.bil"
        values = np.round(ground + 20 * random.standard_normal(ground.shape, np.float32), 1)
        clouds = random.random((side // 32, side // 32)) < 0.2
        values[clouds.repeat(32, 0).repeat(32, 1)] = -9999
        values.tofile(raw)
        raw.with_suffix(".hdr").write_text(
            f"NROWS {side}\nNCOLS {side}\nNBITS 32\nPIXELTYPE FLOAT\nBYTEORDER I\nNODATA -9999\n"
        )
        place = [
            "-a_srs",
            "EPSG:32632",
            "-a_ullr",
            *map(str, (WEST, NORTH, WEST + side, NORTH - side)),
        ]
        subprocess.check_call(
            ["gdal_translate", "-q", *place, *AS_DELIVERED, raw, folder / f"{day}.tif"]
        )
        raw.unlink()

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(write, range(count)))
    return folder

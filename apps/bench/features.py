"""Generated features on the generated ground, as GeoPackages."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

import numpy as np

WEST, NORTH = 500_000, 5_000_000


def _saved(path: Path, kind: str, shapes: Iterable[str]) -> str:
    text = path.with_suffix(".csv")
    with text.open("w") as file:
        file.write("n,WKT\n")
        file.writelines(f'{n},"{shape}"\n' for n, shape in enumerate(shapes, 1))
    options = "-oo", "KEEP_GEOM_COLUMNS=NO", "-oo", "AUTODETECT_TYPE=YES", "-nlt", kind
    subprocess.check_call(["ogr2ogr", "-overwrite", "-a_srs", "EPSG:32632", *options, path, text])
    text.unlink()
    return str(path)


def fields(folder: Path, count: int, side: int, *, radius: float = 19, rows: float = 1) -> str:
    """Uneven polygons of 12 corners and about 3 x radius² cells, in the top share of `rows`."""
    random = np.random.default_rng(2)
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    reach = radius * random.uniform(0.75, 1.25, (count, 12))
    x = WEST + random.uniform(0, side, (count, 1)) + reach * np.cos(angles)
    y = NORTH - random.uniform(0, rows * side, (count, 1)) + reach * np.sin(angles)
    ring = "POLYGON ((" + ",".join(["%.3f %.3f"] * 13) + "))"
    corners = np.stack([x, y], axis=2)[:, [*range(12), 0]].reshape(count, -1)
    shapes = (ring % tuple(each.tolist()) for each in corners)
    return _saved(folder / f"fields-{count}-{side}-{rows}.gpkg", "POLYGON", shapes)


def places(count: int, width: int, height: int | None = None) -> list[tuple[float, float]]:
    """Map coordinates within that many metres of the ground's corner, by default in a square."""
    offsets = np.random.default_rng(3).uniform(0, (width, height or width), (count, 2))
    return [(WEST + x, NORTH - y) for x, y in offsets.tolist()]


def points(folder: Path, count: int, width: int, height: int | None = None) -> str:
    shapes = (f"POINT ({x:.3f} {y:.3f})" for x, y in places(count, width, height))
    return _saved(folder / f"points-{count}.gpkg", "POINT", shapes)

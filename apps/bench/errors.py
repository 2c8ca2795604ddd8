"""How far horizons and viewsheds are from exact rays, and sunlight from r.sun's."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .far import r_sun
from .kernels import grass
from .timing import Bench, Command, heading, row

Cells = NDArray[np.floating[Any]]


def read(bench: Bench, path: Path) -> tuple[Cells, float]:
    """Returns the cells, with NaN for missing ones, and their width."""
    raw = bench.terrain.folder / "cells.raw"
    plain = ("--calc", "A", "--of", "ENVI", "--ot", "Float32", "--nodata", "nan", "--overwrite")
    subprocess.check_call(bench.ours(*plain, path, raw))
    info = json.loads(subprocess.check_output(["gdalinfo", "-json", raw]))
    return np.fromfile(raw, "<f4").reshape(info["size"][::-1]), info["geoTransform"][1]


def result_of(bench: Bench, command: Command) -> Cells:
    bench.seconds(command)
    return read(bench, bench.output)[0]


def exact_horizon(heights: Cells, cell: float, row: int, column: int, azimuth: float) -> float:
    way = np.array([-np.cos(np.radians(azimuth)), np.sin(np.radians(azimuth))])
    far = np.arange(1, max(heights.shape)) / abs(way).max()
    at = (np.array([row, column]) + far[:, None] * way).round(9)
    inside = ((at >= 0) & (at <= np.array(heights.shape) - 1)).all(axis=1)
    at, metres = at[inside], far[inside] * cell
    before, after = (heights[tuple(whole(at).astype(int).T)] for whole in (np.floor, np.ceil))
    ground = before + (after - before) * (at % 1).sum(axis=1) - metres**2 / (2 * 6_371_000)
    highest = np.fmax.reduce((ground - heights[row, column]) / metres, initial=np.nan)
    return float(np.degrees(np.arctan(np.nan_to_num(highest))))


def of_horizons(bench: Bench, dem: Path) -> None:
    heights, cell = read(bench, dem)
    cells = np.random.default_rng(1).choice(np.argwhere(~np.isnan(heights)), 2000)
    errors = []
    for azimuth in range(10, 360, 45):
        job = bench.ours("--kernel", "horizon", "--azimuth", azimuth, "--radius", 10**6, dem)
        got = result_of(bench, job)
        errors += [abs(got[y, x] - exact_horizon(heights, cell, y, x, azimuth)) for y, x in cells]
    heading("Horizons against exact rays", "Mean", "99th percentile", "Largest")
    figures = np.mean(errors), np.percentile(errors, 99), max(errors)
    row(dem.name, *(f"{figure:.3f}°" for figure in figures))


def exact_needed(heights: Cells, cell: float, eye: Any, targets: Any, eye_height: float) -> Cells:
    """The least height above each target that a line from the eye reaches. Both are row, column."""
    ways = targets - eye
    crossings, level = abs(ways).max(axis=1), heights[tuple(eye)] + eye_height
    drop = (6 / 7) * (ways**2).sum(axis=1) * cell**2 / (2 * 6_371_000)
    lowest = heights[tuple(targets.T)] - drop
    needed = np.zeros(len(targets))
    for crossing in range(1, crossings.max()):
        far = crossings > crossing
        share, at = crossing / crossings[far], eye + ways[far] * crossing / crossings[far, None]
        before, after = (heights[tuple(whole(at).astype(int).T)] for whole in (np.floor, np.ceil))
        ground = before + (after - before) * (at % 1).sum(axis=1) - drop[far] * share**2
        needed[far] = np.fmax(needed[far], level + (ground - level) / share - lowest[far])
    return needed


def of_viewsheds(bench: Bench, dem: Path) -> None:
    heights, cell = read(bench, dem)
    grid = json.loads(subprocess.check_output(["gdalinfo", "-json", dem]))["geoTransform"]
    random, valid = np.random.default_rng(1), np.argwhere(~np.isnan(heights))
    shares = []
    for eye, eye_height in zip(random.choice(valid, 12), [2, 10, 100] * 4, strict=True):
        x, y = grid[0] + (eye[1] + 0.5) * grid[1], grid[3] + (eye[0] + 0.5) * grid[5]
        job = f"--observers={x},{y}", "--height", eye_height, "--outputs", "needed", dem
        targets = random.choice(valid, 40_000)
        wanted = exact_needed(heights.astype(float), cell, eye, targets, eye_height)
        got = result_of(bench, bench.ours("--kernel", "viewshed", *job))[tuple(targets.T)]
        peer = ["gdal_viewshed", "-q", "-ox", x, "-oy", y, "-oz", eye_height, "-cc", 6 / 7, dem]
        theirs = result_of(bench, [*map(str, peer)])[tuple(targets.T)]
        agreeing = (got == 0) == (wanted == 0), abs(got - wanted) <= 0.05 * cell
        shares.append([np.mean(each) for each in (*agreeing, (theirs > 0) == (wanted == 0))])
    heading("Of 12 observers", "Seen or not", "`needed` within 0.05 cells", "gdal_viewshed")
    for name, over in ("mean", np.mean), ("worst", np.min):
        row(f"{dem.name}, {name}", *(f"{share:.2%}" for share in over(shares, axis=0)))


def of_sunlight(bench: Bench, whole: Path) -> None:
    # With steps of six minutes r.sun is too slow for more cells.
    rows, columns = read(bench, whole)[0].shape
    dem, window = (
        bench.terrain.folder / "middle.tif",
        (columns // 2 - 200, rows // 2 - 200, 400, 400),
    )
    subprocess.check_call(["gdal_translate", "-q", "-srcwin", *map(str, window), whole, dem])
    heading("Against r.sun", "Day", "Difference of the means", "Mean difference of a cell")
    names = {"direct": "beam_rad", "diffuse": "diff_rad", "total": "glob_rad"}
    for day in (172, 355):
        for name, theirs in names.items():
            peer = grass(str(dem), r_sun(day, f"step=0.1 {theirs}=result"))
            if peer is None:
                return
            wanted = result_of(bench, peer) / 1000
            job = ("--kernel", "sun", "--day", day, "--radius", 10**6, "--outputs", name, dem)
            shares = (result_of(bench, bench.ours(*job)) - wanted) / np.nanmean(wanted)
            row(f"`{name}`", day, f"{np.nanmean(shares):+.1%}", f"{np.nanmean(abs(shares)):.1%}")

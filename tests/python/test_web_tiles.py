"""Other programs read the pyramids back."""

import math
import sqlite3
from pathlib import Path

import numpy as np
import pytest
import rasterio
from pmtiles.reader import MmapSource, Reader, all_tiles
from rasterio.io import MemoryFile
from rasterio.transform import Affine

import rasterproc
from support import terrain, write

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

HALF = math.pi * 6_378_137


def on_tiles(zoom, x, y):
    cell = HALF / 128 / 2**zoom
    corner = -HALF + 256 * x * cell, HALF - 256 * y * cell
    return {"transform": Affine(cell, 0, corner[0], 0, -cell, corner[1]), "crs": "EPSG:3857"}


def pixels_of(tile):
    with MemoryFile(tile) as memory, memory.open() as file:
        return file.read()


def terrarium(pixels):
    red, green, blue, alpha = pixels.astype(float)
    return np.where(alpha > 0, red * 256 + green + blue / 256 - 32768, np.nan)


def tiles_in(path):
    with open(path, "rb") as file:
        source = MmapSource(file)
        return Reader(source).header(), dict(all_tiles(source))


def test_each_container_holds_the_same_heights():
    heights = terrain(512, 768)
    write("dem.tif", heights, on_tiles(12, 2140, 1400))
    for name in ("t.pmtiles", "t.mbtiles", "t/{z}/{x}/{y}.png"):
        rasterproc.run([], "dem.tif", name, encoding="terrarium")
    header, tiles = tiles_in("t.pmtiles")
    assert (header["min_zoom"], header["max_zoom"], header["clustered"]) == (10, 12, True)
    got = terrarium(pixels_of(tiles[12, 2141, 1401]))
    np.testing.assert_allclose(got, heights[256:, 256:512], atol=1 / 256)
    assert tiles == {
        (*map(int, path.parts[1:3]), int(path.stem)): path.read_bytes()
        for path in Path("t").glob("*/*/*.png")
    }
    rows = sqlite3.connect("t.mbtiles").execute(
        "SELECT zoom_level, tile_column, tile_row, tile_data FROM tiles"
    )
    assert tiles == {(z, x, 2**z - 1 - row): data for z, x, row, data in rows}
    with rasterio.open("t.mbtiles") as file:
        assert file.overviews(1) == [2, 4]
        np.testing.assert_allclose(terrarium(file.read()), heights, atol=1 / 256)


def test_missing_heights_are_at_sea_level_for_a_reader_that_ignores_alpha():
    heights = terrain(256, 256)
    write("dem.tif", heights, on_tiles(12, 2140, 1400))
    rasterproc.run([], "dem.tif", "{z}-{x}-{y}.webp", encoding="terrarium")
    pixels = pixels_of(Path("12-2140-1400.webp").read_bytes())
    assert np.array_equal(pixels[3] == 0, np.isnan(heights))
    pixels[3] = 255
    np.testing.assert_allclose(terrarium(pixels), np.nan_to_num(heights), atol=1 / 256)


def test_a_large_pyramid_has_leaf_directories():
    """Many tiles that differ are made cheaply by enlarging a raster of noise."""
    heights = np.random.default_rng(1).integers(0, 3000, (130, 130)).astype(np.int16)
    grid = on_tiles(14, 8000, 5000)
    write("dem.tif", heights, {**grid, "transform": grid["transform"] @ Affine.scale(256)})
    rasterproc.run(
        [], "dem.tif", "t.pmtiles", encoding="terrarium", zoom=(14, 14), resampling="nearest"
    )
    header, tiles = tiles_in("t.pmtiles")
    assert header["leaf_directory_length"] > 0
    assert len(tiles) == heights.size
    for x, y in [(0, 0), (129, 3), (64, 64), (77, 129)]:
        assert np.all(terrarium(pixels_of(tiles[14, 8000 + x, 5000 + y])) == heights[y, x])


def test_a_raster_across_the_antimeridian_has_tiles_on_both_sides():
    grid = {"transform": Affine(0.01, 0, 179, 0, -0.01, -16), "crs": "EPSG:4326"}
    write("fiji.tif", terrain(100, 200), grid)
    rasterproc.run("color_relief", "fiji.tif", "t.pmtiles", zoom="0-7")
    _, tiles = tiles_in("t.pmtiles")
    assert {x for zoom, x, _ in tiles if zoom == 7} == {0, 127}
    alpha = pixels_of(tiles[0, 0, 0])[3]
    assert alpha[:, 0].any() and alpha[:, -1].any() and not alpha[:, 2:-2].any()


def test_classes_are_picked_and_an_operation_runs_on_its_own_grid():
    write("dem.tif", terrain(300, 300))
    rasterproc.run("geomorphons", "dem.tif", "forms.pmtiles")
    rasterproc.run("geomorphons", "dem.tif", "forms.tif")
    with rasterio.open("forms.tif") as file:
        colours = {colour[:3] for colour in file.colormap(1).values()}
    for tile in tiles_in("forms.pmtiles")[1].values():
        pixels = pixels_of(tile).reshape(4, -1)
        assert {*map(tuple, pixels[:3, pixels[3] > 0].T)} <= colours
    rasterproc.run(["hand", "color_relief"], "dem.tif", "hand.pmtiles")
    assert len(tiles_in("hand.pmtiles")[1]) > 1

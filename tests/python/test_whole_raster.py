import os

import geopandas
import numpy as np
import pytest
import xarray as xr

import rasterproc
from rasterproc import Step, apply
from support import UTM, assert_same, read, terrain, write

DRAINAGE = ["fill_depressions", "flow_direction", "flow_accumulation"]


def test_an_array_gives_the_cells_of_a_file_and_leaves_nothing():
    os.mkdir("scratch")
    counts = apply(DRAINAGE, terrain(), temp_dir="scratch", **UTM)
    rasterproc.run(DRAINAGE, write("dem.tif", terrain()), "counts.tif")
    assert counts.dtype == np.uint32
    assert_same(np.where(counts == 0, np.nan, counts).astype(np.float32), read("counts.tif"))
    assert (sorted(os.listdir()), os.listdir("scratch")) == (
        ["counts.tif", "dem.tif", "scratch"],
        [],
    )


def test_distance_takes_a_list_and_the_cell_size_from_coordinates():
    classes = xr.DataArray(
        [[7, 0, 0], [0, 0, 5]], [("y", [1003.0, 1000]), ("x", [500.0, 502, 504])]
    )
    assert rasterproc.distance(classes, targets=[7]).values[1, 2] == 5
    nearest = rasterproc.distance(classes, outputs="nearest")
    assert nearest.values.tolist() == [[7, 7, 5], [7, 5, 5]]


def test_a_window_of_a_prepared_job_knows_the_whole_raster():
    job = Step("hand", threshold=20)
    opened = rasterproc.open(job, write("dem.tif", terrain()))
    assert_same(opened.read(window=(10, 20, 30, 5)), apply(job, terrain(), **UTM)[20:25, 10:40])


def test_streams_and_watersheds_are_cells_or_features():
    dem = write("dem.tif", terrain())
    lines = rasterproc.streams(terrain(), threshold="200m2", as_features=True, **UTM)
    orders = rasterproc.streams(terrain(), threshold=50, **UTM)
    assert orders.dtype == np.uint8 and orders.max() == lines["order"].max() > 1
    rasterproc.run("streams", dem, "streams.gpkg", threshold=50)
    for other in rasterproc.run("streams", dem, threshold=50), geopandas.read_file("streams.gpkg"):
        assert_same(np.asarray(other["area"]), lines["area"])

    gauges = lines.to_geopandas().nlargest(1, "area")[["id", "geometry"]]
    gauges.geometry = gauges.geometry.interpolate(0)
    cells = rasterproc.watersheds(terrain(), points=gauges, **UTM)
    outlines = rasterproc.watersheds(terrain(), points=gauges, as_features=True, **UTM)
    assert outlines["id"].tolist() == gauges["id"].tolist()
    assert outlines["area"][0] == outlines.to_geopandas().area[0] == 4 * np.sum(cells == 1) > 0
    with pytest.raises(rasterproc.UsageError, match="add `polygons`"):
        rasterproc.slope(terrain(), as_features=True, **UTM)


def test_rasters_and_features_that_are_parameters_may_be_in_memory():
    ones = np.ones((5, 9), np.float32)
    assert rasterproc.flow_accumulation(ones, weights=ones / 2, cell_size=2)[0, -1] == 4.5

    start = UTM["transform"] @ (0.5, 0.5)
    sources = np.zeros(ones.shape, np.uint8)
    sources[0, 0] = 7
    costs = rasterproc.cost_distance(ones, sources=[start], **UTM)
    assert_same(costs[0], 2 * np.arange(9, dtype=np.float32))
    assert_same(rasterproc.cost_distance(ones, sources=sources, dem=ones, **UTM), costs)
    end = UTM["transform"] @ (8.5, 0.5)
    assert rasterproc.cost_paths(ones, sources=sources, points=[end], **UTM)["cost"] == [16]

    wall = np.tile(np.float32([0, 0, 9, 0, 0, 0, 0, 0, 0]), (5, 1))
    masts = {"x": [start[0]] * 2, "y": [start[1]] * 2, "tip": [2, 100]}
    seen = rasterproc.viewshed(wall, observers=masts, height="tip", **UTM)
    assert seen[0].tolist() == [2, 2, 2, 1, 1, 1, 1, 1, 1]

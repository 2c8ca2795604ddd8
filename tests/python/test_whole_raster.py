import os

import numpy as np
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

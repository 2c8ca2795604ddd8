"""A script that uses what release 0.2.0 added to the Python API, and checks what it gets.

It runs in a folder that holds copies of inputs/, kernels/ and jobs/, and of 0.1.0's files.
"""

import math
import pickle

import dask.array as da
import distributed
import numpy as np
import rasterio
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

import rasterproc
import rasterproc.xarray
from rasterproc import Kernel, Step

# It rises by 2 with each column, which on cells of 2 m is a slope of 45 degrees.
RAMP = np.tile(np.arange(0, 16, 2, dtype="float32"), (6, 1))
TWO_METRES = {"y": 4_999_999 - 2 * np.arange(6), "x": 500_001 + 2 * np.arange(8)}
# Columns 4 to 17 and rows 2 to 9 of dem.tif.
BOX = (500_008.5, 4_999_980.5, 500_035.5, 4_999_995.5)
IN_BOX = np.s_[2:10, 4:18]


def read(path, band=1):
    with rasterio.open(path) as file:
        return file.read(band, masked=True).astype("float32").filled(np.nan)


def assert_raises(category, function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except category:
        return
    raise AssertionError(f"no {category.__name__}")


def descriptions():
    assert {"PreparedJob", "self_test"} <= set(rasterproc.__all__)
    assert_raises(rasterproc.DeviceError, rasterproc.self_test, "no such device")
    names = "basins color_relief distance downstream fill_depressions fill_voids flow_accumulation"
    names += " flow_direction hand horizon mstp reclassify regions series sieve steepest_descent"
    for name in f"{names} sun twi vat".split():
        assert callable(getattr(rasterproc, name))


def sets_and_names(slope):
    for mosaic in "tiles", "tiles/*.tif", "@tiles.txt", [["tiles/west.tif", "tiles/east.tif"]]:
        rasterproc.run("slope", mosaic, "mosaic.tif", overwrite=True)
        assert_array_equal(read("mosaic.tif"), slope)

    steps = [Step("slope", inputs="ground", name="steep"), Kernel.from_expression("steep + ground")]
    rasterproc.run(steps, {"ground": "tiles"}, "sum/{name}.tif", stats=True, temp_dir=".")
    assert_allclose(read("sum/east.tif"), (slope + read("dem.tif"))[:, 12:], 1e-6)

    ratio = Kernel.from_expression("(nir - red) / (nir + red)")
    rasterproc.run(ratio, "bands.tif", "ratio.tif", band=[2, 1], name=["nir", "red"])
    red, nir = read("bands.tif", [1, 2])
    assert_allclose(read("ratio.tif"), (nir - red) / (nir + red), 1e-6)

    rasterproc.run({"one.tif": "slope", "two.tif": Step("slope", z_factor=2)}, "dem.tif")
    assert_array_equal(read("one.tif"), slope)
    assert np.nanmin(read("two.tif") - slope) > 0

    layers = ["dates/1.tif", "dates/2.tif"]
    rasterproc.run("series", layers, "mean.tif")
    assert_allclose(read("mean.tif")[0, 0], np.nanmean([read(each)[0, 0] for each in layers]))


def grids(slope):
    grid = {"dst_crs": 32632, "resolution": 2, "extent": "union", "resampling": "bilinear"}
    rasterproc.run("slope", "dem.tif", "box.tif", bbox=BOX, bbox_crs=32632, **grid)
    assert_array_equal(read("box.tif"), slope[IN_BOX])
    keywords = {"like": "dem.tif", "cutline": "triangle.geojson", "true_ground": True}
    assert rasterproc.open("slope", "coarse.tif", **keywords).shape == (12, 16)
    colours = Step(Kernel("plain_images.cl", entry="colours"), halo=(1, 0), channels=3, gain=2)
    assert len(rasterproc.open(colours, "bands.tif").names) == 3


def windows_on_demand(slope):
    job = rasterproc.open("slope", "dem.tif")
    assert isinstance(job, rasterproc.PreparedJob) and job.shape == (14, 20)
    assert job.dtype == "float32" and tuple(job.geotransform) == (500_000, 2, 0, 5_000_000, 0, -2)
    assert_array_equal(job.read(), slope)
    assert_array_equal(job.read(window=(4, 2, 14, 8)), slope[IN_BOX])
    assert_array_equal(job.read(bbox=BOX, bbox_crs=32632), slope[IN_BOX])
    assert tuple(job.window_of(BOX)) == (4, 2, 14, 8)
    assert_array_equal(job.read((-3, 0, 23, 14), boundless=True)[:, 3:], slope)
    assert_array_equal(pickle.loads(pickle.dumps(job)).read(), slope)
    lazy = job.to_xarray(chunks=8)
    assert isinstance(lazy.data, da.Array) and lazy.x[0] == 500_001
    assert_array_equal(lazy, slope)

    both = rasterproc.open({"one": "slope", "two": Step("slope", z_factor=2)}, "dem.tif")
    assert_array_equal(both.read((4, 2, 14, 8))["one"], slope[IN_BOX])
    assert list(both.to_xarray()) == ["one", "two"]

    fine = rasterproc.open("slope", "dem.tif", resolution=1 / 16)
    assert fine.read(overview=1).shape == tuple(fine.overviews[0]) == (224, 320)

    rasterproc.run("slope", "tiles", "new.rasterproc")
    assert_array_equal(rasterproc.open("new.rasterproc").read(), slope)
    assert rasterproc.open("jobs/clipped.rasterproc").shape == (12, 16)


def stacks():
    stack = np.stack([RAMP, RAMP + 4])
    assert_array_equal(rasterproc.series(stack), RAMP + 2)
    clear = [Kernel.from_expression("cloud ? nan : red"), "series"]
    cloud = np.stack([RAMP > 6, RAMP < 0])
    wanted = RAMP + np.where(RAMP > 6, 4, 2)
    assert_array_equal(rasterproc.apply(clear, {"red": stack, "cloud": cloud}), wanted)

    dimensions = "time", "y", "x"
    scene = xr.Dataset({"red": (dimensions, stack), "cloud": (dimensions, cloud)}, TWO_METRES)
    result = rasterproc.apply(clear, scene)
    assert result.dims == ("y", "x")
    assert_array_equal(result, wanted)


def ramps():
    """Each is black at 0 and white at 14."""
    greys = np.stack([RAMP / 14 * 255] * 3 + [np.full_like(RAMP, 255)])
    stops = {0: "black", "100%": (255, 255, 255), "nv": (0, 0, 0, 0)}
    for ramp in "grey", ["black", "#ffffff"], stops, [(0, 0, 0, 0), (14, 255, 255, 255)]:
        picture = rasterproc.color_relief(RAMP, ramp=ramp, range=(0, 14))
        assert picture.dtype == "uint8"
        assert_allclose(picture, greys, atol=0.51)

    lazy = rasterproc.color_relief(da.from_array(RAMP, chunks=4), ramp="grey")
    assert isinstance(lazy, da.Array)
    assert_allclose(lazy.compute(), greys, atol=0.51)


def labelled_arrays():
    dem = xr.DataArray(RAMP, TWO_METRES, ("y", "x"), attrs={"crs": "EPSG:32632"})
    assert_allclose(dem.rasterproc.slope()[1:-1, 1:-1], 45, atol=1e-3)
    both = dem.rasterproc.apply("lean.cl", outputs=["rise", "fall"], dataset=True)
    assert list(both) == ["rise", "fall"] and both.fall[0, 0] == -2

    classes = dem.rasterproc.reclassify(table=[(0, 5, 1, "low"), (5, math.inf, 2, "high")])
    assert_array_equal(classes, 1 + (RAMP >= 5))
    assert list(classes.flag_values) == [1, 2] and classes.flag_meanings == "low high"


def operations():
    assert_array_equal(rasterproc.distance(RAMP, cell_size=2, targets=[0]), RAMP)
    assert_raises(rasterproc.UsageError, rasterproc.regions, da.from_array(RAMP, chunks=4))


def cluster():
    """The workers measure the ramp's range before they write parts of a set."""
    rasterproc.run("color_relief", "tiles", "whole.tif", bbox=BOX)
    with distributed.Client(processes=False, n_workers=1, dashboard_address=None) as client:
        keywords = {"client": client, "part_size": 8, "bbox": BOX}
        assert rasterproc.run("color_relief", "tiles", "parts.vrt", **keywords)["parts"] == 2
    assert_array_equal(read("parts.vrt", [1, 2, 3, 4]), read("whole.tif", [1, 2, 3, 4]))


if __name__ == "__main__":
    descriptions()
    rasterproc.run("slope", "dem.tif", "slope.tif")
    for part in sets_and_names, grids, windows_on_demand:
        part(read("slope.tif"))
    stacks()
    ramps()
    labelled_arrays()
    operations()
    cluster()

"""`open`, and several outputs from one reading."""

import concurrent.futures
import pickle
import subprocess
import sys

import numpy as np
import pytest
import rasterio
import rioxarray

import rasterproc
from rasterproc import Kernel, Step
from support import UTM, assert_same, read, terrain, write, write_tiles


@pytest.fixture
def heights():
    cells = terrain(300, 400)
    write("dem.tif", cells)
    return cells


@pytest.fixture
def slope(heights):
    rasterproc.run("slope", "dem.tif", "slope.tif", unit="percent")
    return read("slope.tif")


def test_windows_and_boxes_have_the_bits_of_a_whole_run_on_any_thread(slope):
    job = rasterproc.open("slope", "dem.tif", unit="percent")
    assert (job.shape, job.dtype, job.names, job.overviews) == (
        (300, 400),
        np.float32,
        ["slope"],
        [(150, 200)],
    )
    assert job.geotransform == UTM["transform"].to_gdal()
    assert_same(job.read(), slope)
    assert_same(job.read(bbox=(499_000, 4_999_900, 500_021, 4_999_980)), slope[10:50, :11])
    assert_same(job.read(rasterio.windows.Window(5, 6, 70, 80)), slope[6:86, 5:75])
    with concurrent.futures.ThreadPoolExecutor(4) as threads:
        rows = threads.map(lambda y: job.read((0, y, 400, 25)), range(0, 300, 25))
        assert_same(np.vstack(list(rows)), slope)


def test_a_boundless_read_is_missing_outside_the_raster(slope):
    job = rasterproc.open("slope", "dem.tif", unit="percent")
    padded = np.pad(slope, 20, constant_values=np.nan)
    assert_same(job.read((-20, 280, 50, 40), boundless=True), padded[300:340, :50])
    assert np.isnan(job.read((500, 0, 4, 4), boundless=True)).all()
    picture = rasterproc.open("color_relief", "dem.tif").read((398, 0, 4, 1), boundless=True)
    assert picture[3].tolist() == [[255, 255, 0, 0]]


@pytest.mark.parametrize(
    ("arguments", "saying"),
    [
        ({"window": (390, 0, 20, 20)}, "not a part of the raster"),
        ({"window": (0, 0, 20)}, "four whole numbers"),
        ({"bbox": (8, 45, 9, 46)}, "bbox_crs"),
        ({"bbox": (0, 0, 1, 1), "window": (0, 0, 1, 1)}, "not both"),
        ({"overview": 2}, "no overview 2"),
    ],
)
def test_a_wrong_read_is_a_usage_error(heights, arguments, saying):
    with pytest.raises(rasterproc.UsageError, match=saying):
        rasterproc.open("slope", "dem.tif").read(**arguments)


def test_a_job_file_and_a_list_of_files_stay_open_in_another_folder(heights, slope, monkeypatch):
    rasterproc.run("slope", "dem.tif", "slope.rasterproc", unit="percent")
    jobs = [
        rasterproc.open("slope.rasterproc"),
        rasterproc.open("slope", [write_tiles("tiles", heights)], unit="percent"),
    ]
    monkeypatch.chdir("tiles")
    for job in jobs:
        assert_same(job.read(), slope)
    np.testing.assert_allclose(*(job.read(overview=1) for job in jobs), atol=0.01)
    with pytest.raises(rasterproc.UsageError, match="`unit` does not apply"):
        rasterproc.open("../slope.rasterproc", unit="degree")


def test_one_read_gives_several_outputs(heights, slope):
    doubled = [Step("slope", unit="percent"), Kernel.from_expression("[A, 2 * A]")]
    job = rasterproc.open({"shade": "hillshade", "both": doubled}, "dem.tif")
    arrays = job.read((0, 0, 100, 50))
    assert_same(arrays["both"], np.stack([slope, 2 * slope])[:, :50, :100])
    assert_same(arrays["shade"], rasterproc.hillshade(heights, **UTM)[:50, :100])
    assert_same(job.to_xarray(128)["shade"].values[:50, :100], arrays["shade"])


def test_run_writes_several_files_and_decodes_the_input_once(heights, slope):
    alone = rasterproc.run("hillshade", "dem.tif", "alone.tif")
    report = rasterproc.run(
        {"a.tif": Step("slope", unit="percent"), "b.tif": "hillshade"}, "dem.tif", compress=True
    )
    assert report["blocks_decoded"] == alone["blocks_decoded"]
    assert_same(read("a.tif"), slope)
    assert_same(read("b.tif"), read("alone.tif"))
    with pytest.raises(rasterproc.UsageError, match="an output"):
        rasterproc.run("slope", "dem.tif")


def test_a_lazy_data_array_has_its_place_and_goes_to_another_process(slope):
    lazy = rasterproc.open("slope", "dem.tif", unit="percent").to_xarray(128)
    assert lazy.chunks == ((128, 128, 44), (128, 128, 128, 16))
    assert (lazy.name, lazy.attrs["units"]) == ("slope", "percent")
    lazy.rio.to_raster("copy.tif")
    copy = rioxarray.open_rasterio("copy.tif")
    assert (copy.rio.crs, copy.rio.transform()) == (UTM["crs"], UTM["transform"])
    assert_same(read("copy.tif"), slope)
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer)[7, 200].values)"
    printed = subprocess.check_output(
        [sys.executable, "-c", script], input=pickle.dumps(lazy), cwd="/"
    )
    assert np.float32(printed.decode()) == slope[7, 200]

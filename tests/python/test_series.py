"""Groups of dates and repeats on arrays, `calc`, and arrays that are written to files."""

import numpy as np
import pytest
import rasterio
import xarray as xr

import rasterproc
import rasterproc.xarray
from support import UTM, assert_same, read, terrain, write


def cube(calendar="standard"):
    times = xr.date_range("2023-11-01", periods=40, freq="5D", calendar=calendar)
    cells = np.random.default_rng(2).integers(0, 99, (40, 6, 7)).astype(np.float32)
    return xr.DataArray(cells, {"time": times}, ("time", "y", "x"))


@pytest.mark.parametrize("chunks", [None, {"x": 4}])
def test_groups_are_those_of_xarray(chunks):
    given = cube() if chunks is None else cube().chunk(chunks)
    months = rasterproc.series(given, stat="median", group="month")
    xr.testing.assert_equal(months.compute(), cube().resample(time="MS").median())
    seasons = rasterproc.series(given, stat="max", group="season")
    xr.testing.assert_equal(seasons.sortby("season"), cube().groupby("time.season").max())


@pytest.mark.parametrize("calendar", ["noleap", "360_day"])
def test_a_model_keeps_its_own_months(calendar):
    sums = rasterproc.series(cube(calendar), stat="sum", group="calendar_month")
    xr.testing.assert_equal(sums, cube(calendar).groupby("time.month").sum())


def test_a_table_has_rows_for_each_group():
    zones = np.ones((6, 7), np.uint8)
    steps = [
        rasterproc.Step("series", stat="max"),
        rasterproc.Step("zonal", zones=zones, stat="sum"),
    ]
    table = rasterproc.apply(steps, cube(), group="year", cell_size=1)
    assert list(table["date"]) == ["2023", "2024"]
    np.testing.assert_array_equal(table["sum"], cube().groupby("time.year").max().sum(["y", "x"]))


def test_a_repeat_is_as_many_calls():
    wanted = terrain()
    for _ in range(5):
        wanted = rasterproc.smooth(wanted, contrast=3)
    assert_same(rasterproc.smooth(terrain(), contrast=3, repeat=5), wanted)


def test_calc_takes_arrays_by_place_or_by_name():
    red, nir = terrain(seed=1), terrain(seed=2)
    assert_same(rasterproc.calc("B - A", red, nir), nir - red)
    assert_same(rasterproc.calc("nir - red", red=red, nir=nir), nir - red)
    xr.testing.assert_equal(cube().rasterproc.calc("A + 1"), cube() + 1)
    usual = cube().mean("time")
    xr.testing.assert_equal(rasterproc.calc("A - B", cube(), usual), cube() - usual)


def test_a_file_gets_the_dates_of_an_array():
    rasterproc.run([], cube(), "cube.tif", **UTM)
    rasterproc.run("series", "cube.tif", "{date}.tif", stat="max", group="year")
    assert_same(read("2024.tif"), cube().sel(time="2024").max("time").to_numpy())


def test_run_takes_arrays_beside_files():
    heights = terrain()
    write("dem.tif", heights)
    rasterproc.run("slope", "dem.tif", "wanted.tif")
    rasterproc.run("slope", heights, "got.tif", **UTM)
    assert_same(read("got.tif"), read("wanted.tif"))
    difference = rasterproc.Kernel.from_expression("A - B")
    rasterproc.run(difference, [2 * heights, "dem.tif"], "same.tif", **UTM)
    assert_same(read("same.tif"), heights)
    rasterproc.run([], np.stack([heights, -heights]), "two.tif", **UTM)
    with rasterio.open("two.tif") as file:
        assert (file.count, file.transform, file.crs) == (2, UTM["transform"], UTM["crs"])


def test_bands_may_be_a_range_and_advice_names_no_program_of_gdal():
    write("in.tif", np.arange(5, dtype=np.float32)[:, None, None] * np.ones((5, 4, 4), np.float32))
    rasterproc.run("series", "in.tif", "sum.tif", stat="sum", band=range(3, 6))
    assert np.all(read("sum.tif") == 9)
    write("bare.tif", terrain(), {"transform": UTM["transform"]})
    with pytest.raises(rasterproc.UsageError, match="src_crs") as raised:
        rasterproc.run("sun", "bare.tif", "sun.tif")
    assert "gdal" not in str(raised.value)
    with pytest.raises(rasterproc.UsageError, match="append that$"):
        rasterproc.run([], "in.tif", "a.gpkg", creation_options={"APPEND_SUBDATASET": "YES"})


def test_a_computed_variable_has_its_own_name():
    write("dem.tif", np.stack([terrain(), terrain(seed=2)]))
    with rasterio.open("dem.tif", "r+") as file:
        file.update_tags(
            NETCDF_DIM_EXTRA="{t}", NETCDF_DIM_t_DEF="{2,6}", NETCDF_DIM_t_VALUES="{0,1}"
        )
        for band in (1, 2):
            file.update_tags(band, NETCDF_VARNAME="z", long_name="height", NETCDF_DIM_t=band - 1)
    rasterproc.run({"slope.tif": "slope", "copy.tif": []}, "dem.tif", band="all")
    with rasterio.open("slope.tif") as slope, rasterio.open("copy.tif") as copy:
        assert (slope.tags(2)["NETCDF_VARNAME"], slope.tags(2)["long_name"]) == ("slope", "slope")
        assert (copy.tags(2)["NETCDF_VARNAME"], copy.tags(2)["long_name"]) == ("z", "height")


def test_a_prepared_job_fills_a_canvas():
    cells = np.arange(70 * 90, dtype=np.int16).reshape(70, 90)
    job = rasterproc.open([], write("in.tif", cells))
    assert_same(
        job.read((10, 20, 5, 4), out_shape=(8, 10)), cells[20:24, 10:15].repeat(2, 0).repeat(2, 1)
    )
    canvas = job.read(bbox=(499_990, 4_999_980, 500_010, 5_000_000), out_shape=(10, 10))
    assert np.all(canvas[:, :5] == job.nodata)
    assert_same(canvas[:, 5:], cells[:10, :5])

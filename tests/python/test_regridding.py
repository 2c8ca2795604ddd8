"""Arrays on another grid, against the same job on files."""

import numpy as np
import pytest
import rioxarray
import xarray as xr

import rasterproc

TRANSFORM = (500_000, 10, 0, 5_000_000, 0, -10)
CELLS = np.random.default_rng(1).uniform(0, 100, (60, 80)).astype("float32")


@pytest.fixture
def dem(tmp_path):
    coordinates = {"y": 4_999_995 - 10.0 * np.arange(60), "x": 500_005 + 10.0 * np.arange(80)}
    array = xr.DataArray(CELLS, coordinates).rio.write_crs("EPSG:32632")
    array.rio.to_raster(tmp_path / "dem.tif")
    return array


def test_a_coarser_array_comes_with_its_grid():
    sums, transform, crs = rasterproc.apply(
        [],
        CELLS,
        geotransform=TRANSFORM,
        crs="EPSG:32632",
        resolution=40,
        resampling="sum",
        with_grid=True,
    )
    np.testing.assert_allclose(sums, CELLS.reshape(15, 4, 20, 4).sum((1, 3)), rtol=1e-6)
    assert tuple(transform) == (500_000, 40, 0, 5_000_000, 0, -40)
    assert "32N" in crs


def test_a_data_array_in_another_crs_is_what_a_file_gives(dem, tmp_path):
    rasterproc.run("slope", tmp_path / "dem.tif", tmp_path / "slope.tif", dst_crs="EPSG:3035")
    wanted = rioxarray.open_rasterio(tmp_path / "slope.tif", masked=True)[0]
    for grid in ({"dst_crs": "EPSG:3035"}, {"like": wanted}, {"like": tmp_path / "slope.tif"}):
        got = rasterproc.apply("slope", dem, **grid)
        np.testing.assert_allclose(got, wanted, atol=1e-3)
        np.testing.assert_allclose(got.x, wanted.x, rtol=0, atol=1e-6)
        assert got.rio.crs == wanted.rio.crs


def test_layers_keep_their_labels(dem):
    stack = xr.concat([dem, dem + 1], xr.DataArray([2020, 2021], dims="year", name="year"))
    highest = rasterproc.apply([], stack, resolution=200, resampling="max")
    assert list(highest.year) == [2020, 2021]
    np.testing.assert_array_equal(highest, stack.coarsen(x=20, y=20).max())


def test_what_cannot_be_regridded_is_refused(dem):
    with pytest.raises(rasterproc.UsageError, match="where the array lies"):
        rasterproc.apply("slope", CELLS, cell_size=10, resolution=20)
    with pytest.raises(rasterproc.UsageError, match="lazy array"):
        rasterproc.apply("slope", dem.chunk(), resolution=20)

"""With no options, a value keeps its unit, kind, ground, date and digits, in files and arrays."""

import sys
from pathlib import Path

import cftime
import numpy as np
import pytest
import rasterio
import rioxarray
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.transform import Affine

import rasterproc
from rasterproc import InputError, Kernel, OutputError, RasterWarning, Step, UsageError, apply, run
from support import UTM, read, write

calc = Kernel.from_expression
COPY, MASKED = calc("A"), calc("A ? B : nan")
TREND, MODE = Step("series", stat="trend"), Step("focal", stat="mode")

PLANE = np.tile(0.2 * np.arange(8, dtype=np.float32), (8, 1))
SLOPE, HALF_SLOPE = 11.3099, 5.7106  # of PLANE, on cells of 1 m and of 2 m
FEET = PLANE / np.float32(0.3048)
ONES = np.ones(PLANE.shape, np.uint8)
STRIPES = np.tile(np.uint8([1, 1, 1, 1, 5, 5, 5, 5]), (8, 1))

# At 60 degrees north, where these cells measure 1 m.
MERCATOR = {"transform": Affine(2, 0, 1e6, 0, -2, 8_399_778), "crs": "EPSG:3857"}
CF_MERCATOR = {
    "grid_mapping_name": "mercator",
    "longitude_of_projection_origin": np.float32(0),
    "standard_parallel": 0.0,
    "earth_radius": 6378137.0,
}

YEARS = [2014, 2000, 2020, 2001]
DAYS = np.array([f"{year}-07-15" for year in YEARS], "datetime64[ns]")
RISING = np.stack([np.full(PLANE.shape, year - 2000, np.float32) for year in YEARS])


def result_of(kernel, inputs, **keywords):
    run(kernel, inputs, "out.tif", overwrite=True, **keywords)
    return read("out.tif")


def assert_slope(cells, wanted):
    assert_allclose(np.asarray(cells)[2:-2, 2:-2], wanted, atol=0.05)


def write_in(unit, path, cells):
    with rasterio.open(write(path, cells), "r+") as file:
        file.units = (unit,)
    return path


def labelled(cells, transform=UTM["transform"], axis_unit="m", **attributes):
    centres = np.arange(8) + 0.5
    y, x = transform.f + transform.e * centres, transform.c + transform.a * centres
    axes = [("y", y, {"units": axis_unit}), ("x", x, {"units": axis_unit})]
    return xr.DataArray(cells, axes, attrs=attributes)


def mapped(array, mapping):
    return array.assign_coords(crs=((), 0, mapping)).assign_attrs(grid_mapping="crs")


def dated(cells, times, dimension="time"):
    return xr.DataArray(cells, {dimension: times}, (dimension, "y", "x"))


def test_a_unit_follows_its_value_through_files():
    inputs = [write("mask.tif", ONES), write_in("ft", "feet.tif", FEET)]
    assert_slope(result_of([MASKED, "slope"], inputs), HALF_SLOPE)
    run(MASKED, inputs, "masked.tif")
    assert_slope(result_of("slope", "masked.tif"), HALF_SLOPE)
    with pytest.raises(rasterproc.Error, match="0.3048"):
        result_of(calc("A - B"), [write_in("m", "metres.tif", PLANE), "feet.tif"])


def test_a_unit_follows_its_value_through_arrays():
    mask, feet = labelled(ONES), labelled(FEET, units="ft")
    assert_slope(apply([MASKED, "slope"], mask, feet), HALF_SLOPE)
    assert_slope(apply("slope", apply(MASKED, mask, feet)), HALF_SLOPE)
    with pytest.raises(rasterproc.Error, match="0.3048"):
        apply(calc("A - B"), labelled(PLANE, units="m"), feet)


def test_a_band_that_is_picked_from_a_file_has_its_own_unit():
    with rasterio.open(write("both.tif", np.stack([PLANE, FEET])), "r+") as file:
        file.units = "m", "ft"
    assert_slope(apply("slope", rioxarray.open_rasterio("both.tif").sel(band=2)), HALF_SLOPE)


def test_a_files_classes_are_never_blended():
    run(MODE, write("cover.tif", STRIPES, {**UTM, "nodata": 255}), "cleaned.tif")
    cells = result_of(COPY, "cleaned.tif", resolution=3)
    assert set(cells[np.isfinite(cells)]) == {1, 5}
    with pytest.raises(rasterproc.Error, match="mode"):
        result_of(COPY, "cleaned.tif", resolution=4, resampling="average")
    again = apply(COPY, rioxarray.open_rasterio("cleaned.tif"))
    assert (again.dtype, again.RASTERPROC_KIND) == (np.uint8, "classes")


@pytest.mark.parametrize("values", [np.uint8([1, 5]), "[1 5]"])
def test_an_arrays_classes_reach_the_next_call(values):
    flags = {"flag_meanings": "water forest", "flag_colors": "#0000ff #008000"}
    again = apply(COPY, apply(MODE, labelled(STRIPES, flag_values=values, **flags)))
    assert (again.dtype, again.RASTERPROC_KIND) == (np.uint8, "classes")
    assert again.flag_values.tolist() == [1, 5] and flags.items() <= again.attrs.items()


def test_a_bearing_reaches_the_next_call():
    again = apply(COPY, apply("aspect", labelled(PLANE)))
    assert (again.RASTERPROC_KIND, again.units) == ("bearing", "degree")


def test_flags_beside_a_unit_make_no_classes():
    depth = labelled(PLANE, units="m", flag_values=[254], flag_meanings="land")
    assert apply(COPY, depth).attrs.keys() == {"units", "_FillValue"}


def test_the_ground_is_true_for_files():
    write("web.tif", PLANE, MERCATOR)
    assert_slope(result_of("slope", "web.tif"), SLOPE)
    assert_slope(result_of("slope", "web.tif", true_ground=False), HALF_SLOPE)


def test_the_ground_is_true_for_arrays():
    assert_slope(apply("slope", PLANE, **MERCATOR, true_ground=None), SLOPE)
    assert_slope(apply("slope", PLANE, **MERCATOR, true_ground=False), HALF_SLOPE)
    metre = 1 / 111_319.5  # in degrees along the equator
    degrees = labelled(PLANE, Affine(metre, 0, 10, 0, -metre, 0), "degrees")
    assert_slope(apply("slope", degrees), SLOPE)


@pytest.mark.parametrize(("unit", "metres"), [("m", 1), ("km", 1000), ("ft", 0.3048)])
def test_a_grid_mapping_needs_no_wkt(unit, metres):
    moved = Affine.scale(1 / metres) @ Affine.translation(0, -8e6) @ MERCATOR["transform"]
    mapping = {**CF_MERCATOR, "false_northing": -8e6 / metres}
    dem = mapped(labelled(PLANE, moved, unit, units="m"), mapping)
    assert_slope(apply("slope", dem), SLOPE)
    assert_slope(apply("slope", dem.to_dataset(name="dem").reset_coords("crs")), SLOPE)


@pytest.mark.parametrize(
    ("name", "saying"), [("flat_earth", "not understood"), ("albers_conical_equal_area", "lacks")]
)
def test_an_unknown_grid_mapping_is_refused_where_the_ground_is_measured(name, saying):
    dem = mapped(labelled(PLANE), {"grid_mapping_name": name})
    with pytest.raises(UsageError, match=f"'{name}'.* {saying}"):
        apply("slope", dem)
    assert_array_equal(apply(COPY, dem), PLANE)
    assert_slope(apply("slope", dem, crs=UTM["crs"]), HALF_SLOPE)


def test_a_grid_mapping_that_cannot_be_read_is_named(monkeypatch):
    with pytest.warns(RasterWarning, match='decode_coords="all"'):
        apply("slope", labelled(PLANE, grid_mapping="crs"))
    monkeypatch.setitem(sys.modules, "pyproj", None)
    with pytest.raises(UsageError, match="install pyproj"):
        apply("slope", mapped(labelled(PLANE), {"grid_mapping_name": "sinusoidal"}))


def test_dates_order_and_pair_files():
    for folder in "ndvi", "clear":
        Path(folder).mkdir()
    for letter, year, layer in zip("abcd", YEARS, RISING, strict=True):
        write(f"ndvi/{letter}_{year}0715.tif", layer)
        write(f"clear/{year if year != 2014 else 2015}0715.tif", ONES)
    assert_allclose(result_of(TREND, "ndvi"), 1, atol=0.01)
    with pytest.raises(rasterproc.Error, match="201[45]-07-15"):
        result_of([MASKED, TREND], ["clear", "ndvi"])


@pytest.mark.parametrize("is_lazy", [False, True])
@pytest.mark.parametrize(
    "stack",
    [
        dated(RISING, DAYS),
        dated(RISING, DAYS, "valid_time").expand_dims("member"),
        dated(RISING, list("abcd"), "scene").assign_coords(taken=("scene", DAYS)),
        dated(RISING, [cftime.Datetime360Day(year, 2, 30) for year in YEARS]),
        dated(RISING, ("time", 365 * np.array(YEARS) - 730_000, {"units": "days since 2000-1-1"})),
        dated(RISING, [f"{year}-07-15" for year in YEARS]),
        dated(RISING, YEARS, "year"),
    ],
)
def test_the_trend_of_a_dataarray_is_per_year(stack, is_lazy):
    assert_allclose(apply(TREND, stack.chunk(3) if is_lazy else stack), 1, atol=0.01)


@pytest.mark.parametrize("is_lazy", [False, True])
def test_dataarrays_pair_by_date(is_lazy):
    values = dated(RISING, DAYS).chunk(3) if is_lazy else dated(RISING, DAYS)
    clear = RISING != 20
    later_that_day = dated(clear, DAYS + np.timedelta64(10, "h"), "date")[::-1]
    last = [MASKED, Step("series", stat="last")]
    for mask in later_that_day, clear:
        assert_array_equal(apply(last, mask, values), 14)
    assert_array_equal(apply(last, dated(clear, DAYS)[0], values), 20)
    with pytest.raises(InputError, match="input 1 has no layer for 2001-07-15"):
        apply(last, later_that_day[1:], values)


def test_hours_of_one_day_are_not_paired_by_position():
    hours = DAYS[0] + np.arange(5).astype("timedelta64[h]")
    with pytest.raises(InputError, match="input 2 has no layer for 2014-07-15T00:00:00"):
        apply([MASKED, TREND], dated(RISING, hours[:4]), dated(RISING, hours[1:]))


def test_no_number_of_a_file_is_bent():
    write("heights.tif", np.int16([[3, 400]]))
    with pytest.raises(OutputError, match="clamp=True"):
        result_of(COPY, "heights.tif", dtype="uint8")
    clamped = result_of(COPY, "heights.tif", dtype="uint8", nodata=0, clamp=True)
    assert_array_equal(clamped, [[3, 255]])
    opened = rasterproc.open(COPY, "heights.tif", dtype="uint8", nodata=0, clamp=True)
    assert_array_equal(opened.read(), [[3, 255]])
    full = write("full.tif", np.float32([[255, np.nan]]))
    assert_array_equal(result_of(COPY, full, dtype="uint8"), [[255, np.nan]])

    write("void.tif", np.float32([[1, -9999]]))
    with pytest.warns(RasterWarning, match="-9999"):
        assert_array_equal(result_of(COPY, "void.tif"), [[1, np.nan]])
    kept = result_of(COPY, "void.tif", src_nodata="none", nodata=0)
    assert_array_equal(kept, [[1, -9999]])


def test_no_number_of_an_array_is_bent():
    with pytest.raises(OutputError, match="clamp=True"):
        apply(COPY, np.int16([[3, 400]]), dtype="uint8")
    clamped = apply(COPY, np.int16([[3, 400]]), dtype="uint8", nodata=0, clamp=True)
    assert_array_equal(clamped, [[3, 255]])
    with pytest.raises(OutputError, match="`nodata"):
        apply(COPY, np.float32([[255, np.nan]]), dtype="uint8")

    void = np.float32([[1, -9999]])
    with pytest.warns(RasterWarning, match="-9999"):
        assert_array_equal(apply(COPY, void), [[1, np.nan]])
    assert_array_equal(apply(COPY, void, src_nodata="none"), void)
    assert_array_equal(apply(COPY, xr.DataArray(void, attrs={"_FillValue": np.nan})), void)
    masked = np.ma.array([void + 1, void], mask=[[[1, 1]], [[0, 0]]])
    assert apply("series", masked, stat="last").tolist() == void.tolist()


def test_an_empty_chain_copies_cells():
    write("heights.tif", np.int16([[3, -1, 400]]), {**UTM, "nodata": -1})
    run([], "heights.tif", "clip.tif", window=(1, 0, 2, 1))
    with rasterio.open("clip.tif") as file:
        assert (file.dtypes, file.nodata, file.read(1).tolist()) == (("int16",), -1, [[-1, 400]])
    assert rasterproc.open([], "heights.tif").read().tolist() == [[3, -1, 400]]

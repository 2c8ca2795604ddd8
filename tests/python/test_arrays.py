import numpy as np
import pytest
import xarray as xr
from rasterio.crs import CRS
from rasterio.transform import Affine

import rasterproc
from rasterproc import Kernel, UsageError, apply
from support import DEGREES, UTM, assert_same, read, terrain, write

SAME = Kernel.from_expression("A")


def from_file(kernel, cells, grid=UTM, **keywords):
    rasterproc.run(kernel, write("in.tif", cells, grid), "out.tif", overwrite=True, **keywords)
    return read("out.tif")


def labelled(cells, grid=UTM, dims=("y", "x")):
    t = grid["transform"]
    y, x = (np.arange(size) + 0.5 for size in cells.shape)
    return xr.DataArray(cells, {dims[0]: t.f + t.e * y, dims[1]: t.c + t.a * x}, dims)


def test_an_array_gives_the_same_bits_as_a_file():
    cells = terrain()
    assert_same(apply("svf", cells, cell_size=2, radius=4), from_file("svf", cells, radius="8m"))
    assert_same(apply("slope", cells, **DEGREES), from_file("slope", cells, DEGREES))
    grid = {"geotransform": DEGREES["transform"].to_gdal(), "crs": CRS.from_epsg(4326)}
    assert_same(apply("slope", cells, window=(3, 4, 9, 8), **grid), read("out.tif")[4:12, 3:12])


def test_cell_sizes_are_x_and_then_y():
    eastwards = np.arange(5, dtype=np.float32) * np.ones((5, 1), np.float32)
    assert apply("slope", eastwards, cell_size=(0.25, 9), unit="percent")[2, 2] == 400
    in_feet = apply("slope", eastwards, unit="percent", height_unit="ft", **UTM)
    assert in_feet[2, 2] == pytest.approx(100 * 0.3048 / 2)


@pytest.mark.parametrize("dtype", ["?", "u1", "i1", ">i2", "u2", "i4", "u8", "f2", ">f4", "g"])
def test_arrays_of_every_real_dtype_are_read(dtype):
    cells = np.arange(12).reshape(3, 4).astype(dtype)
    cells.flags.writeable = False
    assert apply(SAME, cells).tolist() == cells.astype(float).tolist()


def test_arrays_of_every_memory_layout_are_read():
    cells = terrain()
    records = np.zeros(cells.shape, [("flag", "u1"), ("height", "f4")])
    records["height"] = cells
    for view in cells.T, cells[::-1, ::3], records["height"], np.broadcast_to(cells[0], (4, 90)):
        assert_same(apply(SAME, view), view)
    assert apply(SAME, [[1.5, 2]]).tolist() == [[1.5, 2]]


def test_masked_arrays_stay_masked():
    cells = np.ma.masked_invalid(terrain().round())
    whole_numbers = np.ma.array(cells.filled(7).astype(np.int16), mask=cells.mask)
    slopes = apply("slope", whole_numbers, cell_size=2)
    assert_same(slopes.filled(-1), np.nan_to_num(from_file("slope", cells.data), nan=-1))
    shade = apply("hillshade", whole_numbers, cell_size=2)
    assert shade.dtype == np.uint8
    assert_same(shade.mask, slopes.mask)
    assert_same(apply(SAME, [whole_numbers] * 2).mask[1], cells.mask)


def test_nodata_can_be_set_for_input_and_output():
    result = apply(SAME, np.array([[1, -9999, 3]], np.int16), src_nodata=-9999, nodata=-1)
    assert result.tolist() == [[1, -1, 3]]
    result = apply(SAME, [[0, np.nan, 255]], dtype="u1", nodata="none")
    assert result.tolist() == [[0, None, 255]]


def test_outputs_and_layers_are_leading_axes():
    stack = np.stack([terrain(seed=seed) for seed in range(3)])
    names = [output["name"] for output in Kernel("svf").info["outputs"]][:2]
    told = []
    options = {"radius": 4, "cell_size": 2}
    result = apply("svf", stack, outputs=names, progress=lambda *now: told.append(now), **options)
    assert result.shape == (2, 3, 70, 90)
    assert_same(result[1, 2], apply("svf", stack[2], outputs=names[1], **options))
    assert told == sorted(told) and told[-1] == (stack.size, stack.size)


def test_weights_may_be_an_array():
    weights = np.array([[0, 0.1, 0], [0.1, 1 / 3, 0.2], [0, 0, 0]])
    wanted = from_file("convolve", terrain(), weights="0 .1 0; .1 1/3 .2; 0 0 0")
    assert_same(apply("convolve", terrain(), weights=weights), wanted)


@pytest.mark.parametrize(
    ("arrays", "keywords", "saying"),
    [
        ([], {}, "give an array"),
        ([np.ones(5)], {}, "rows and columns"),
        ([np.ones((0, 5))], {}, "rows and columns"),
        ([np.ones((5, 5), complex)], {}, "real numbers"),
        ([np.ones((5, 5)), np.ones((5, 6))], {}, "one shape"),
        ([np.ones((5, 5))] * 2, {}, "takes 1 input"),
        ([np.ones((5, 5))], {"cell_size": -1}, "positive"),
        ([np.ones((5, 5))], {"cell_size": 1, "crs": 4326}, "or else"),
        ([np.ones((5, 5))], {**UTM, "crs": "Atlantis"}, "not a CRS"),
        ([np.ones((5, 5))], {"crs": 4326}, "without a `transform`"),
        ([np.ones((5, 5))], {"transform": UTM["transform"][:6]}, "as `geotransform`"),
        (["dem.tif"], {}, "for files, use run"),
        ([labelled(terrain()).assign_attrs(scales=(1, 2))], {}, "mask_and_scale"),
        ([np.ones((5, 5))], {"compress": True}, "does not apply"),
        ([labelled(terrain()).isel(x=[0, 1, 5])], {}, "evenly spaced"),
        (
            [labelled(terrain()[:8]).assign_coords(y=np.float32(5e6 - np.arange(8) / 10))],
            {},
            "evenly",
        ),
        ([labelled(terrain()), labelled(terrain(), DEGREES)], {}, "same grid"),
    ],
)
def test_invalid_arrays_and_keywords_raise_usage_errors(arrays, keywords, saying):
    with pytest.raises(UsageError, match=saying):
        apply("slope", *arrays, **keywords)


def test_coordinates_give_the_cell_size_and_orientation():
    dem = labelled(terrain())
    wanted = dem.copy(data=from_file("aspect", terrain())).rename("aspect")
    for turn in lambda a: a, lambda a: a.T, lambda a: a.expand_dims(band=[1], axis=2):
        xr.testing.assert_equal(apply("aspect", turn(dem)), turn(wanted))
    for keywords in {}, {"cell_size": 2}:
        xr.testing.assert_allclose(apply("aspect", dem[::-1], **keywords), wanted[::-1], atol=0.01)
    slopes = apply("slope", dem, window=(1, 2, 3, 4))
    assert (slopes.name, slopes.units) == ("slope", "degree")
    xr.testing.assert_equal(slopes.x, dem.x[1:4])


def test_degrees_are_known_by_name_or_by_a_grid_mapping():
    wanted = from_file("slope", terrain(), DEGREES)
    by_name = apply("slope", labelled(terrain(), DEGREES, ("lat", "lon")))
    np.testing.assert_allclose(by_name, wanted, rtol=1e-5)

    transform = " ".join(map(repr, DEGREES["transform"].to_gdal()))
    mapping = {"crs_wkt": CRS.from_epsg(4326).to_wkt(), "GeoTransform": transform}
    dem = labelled(terrain(), DEGREES).assign_coords(spatial_ref=((), 0, mapping))
    assert_same(apply("slope", dem).values, wanted)
    assert apply("slope", dem).spatial_ref.attrs == mapping
    np.testing.assert_allclose(apply("slope", dem[9:])[1:], wanted[10:], rtol=1e-5)
    with pytest.warns(rasterproc.RasterWarning, match="may be degrees"):
        apply("slope", labelled(terrain(), DEGREES))


def test_auxiliary_coordinates_are_used_if_dimensions_have_none():
    dem = labelled(terrain(), DEGREES, ("lat", "lon"))
    wanted = apply("slope", dem).values
    along = xr.DataArray(
        terrain(), {"lat": ("j", dem.lat.values), "lon": ("i", dem.lon.values)}, ("j", "i")
    )
    assert_same(apply("slope", along).values, wanted)
    lat, lon = (each.variable for each in xr.broadcast(along.lat, along.lon))
    assert_same(apply("slope", along.assign_coords(lat=lat, lon=lon)).values, wanted)
    assert_same(apply("slope", along.assign_coords(j=range(70), i=range(90))).values, wanted)
    with pytest.raises(UsageError, match="evenly spaced"):
        apply("slope", along.assign_coords(lat=lat + (lon - 10) ** 2, lon=lon))


def test_a_rotated_grid_is_followed_through_slices():
    grid = {**UTM, "transform": UTM["transform"] @ Affine.rotation(30)}
    x, y = grid["transform"] @ np.meshgrid(np.arange(90) + 0.5, np.arange(70) + 0.5)
    mapping = {"GeoTransform": " ".join(map(repr, grid["transform"].to_gdal()))}
    coordinates = {"xc": (("y", "x"), x), "yc": (("y", "x"), y), "spatial_ref": ((), 0, mapping)}
    dem = xr.DataArray(terrain(), coordinates, ("y", "x"))
    assert_same(apply("aspect", dem).values, from_file("aspect", terrain(), grid))
    np.testing.assert_allclose(apply("aspect", dem[::-1])[::-1], read("out.tif"), atol=0.01)
    wanted = apply("slope", terrain()[::2, ::2], cell_size=4)
    np.testing.assert_allclose(apply("slope", dem[::2, ::2]), wanted, atol=0.01)
    moved = apply("slope", dem, window=(3, 4, 5, 6)).spatial_ref.GeoTransform.split()
    assert (float(moved[0]), float(moved[3])) == pytest.approx(grid["transform"] @ (3, 4))


@pytest.mark.parametrize(
    ("unit", "attributes", "percent"),
    [
        ("kilometers", {}, 0.1),
        ("km", {"crs": "EPSG:32632"}, 0.1),
        ("m", {"units": "ft"}, 30.48),
        ("ft", {}, 100),
        ("cm", {"units": "m"}, 10000),
        ("km", {"crs": "EPSG:2263", "units": "m"}, 0.1),
        ("0.30480060960121924 metre", {"crs": "EPSG:2263"}, 100),
        ("km", {"crs": "+proj=utm +zone=32 +units=km", "units": "m"}, 0.1),
    ],
)
def test_coordinate_units_scale_the_cell_size(unit, attributes, percent):
    axes = [(name, [0.0, 1, 2], {"units": unit}) for name in "yx"]
    ramp = xr.DataArray(np.float32([[0, 1, 2]] * 3), axes, attrs=attributes)
    assert apply("slope", ramp, unit="percent")[1, 1] == pytest.approx(percent)


@pytest.mark.parametrize(
    "unit",
    ["Meter", "ft.", "International Feet", "foot_intl", "Foot_US", "ft (US)", "US survey feet"],
)
def test_heights_and_coordinates_accept_the_same_unit_spellings(unit):
    def slope(of_axes, of_heights):
        axes = [(name, [0.0, 1, 2], {"units": of_axes}) for name in "yx"]
        ramp = xr.DataArray(np.float64([[0, 1, 2]] * 3), axes, attrs={"units": of_heights})
        return float(apply("slope", ramp, unit="percent", dtype="float64")[1, 1]) / 100

    assert slope(unit, "m") * slope("m", unit) == pytest.approx(1, rel=1e-7)


@pytest.mark.parametrize(("unit", "crs"), [("m", 2263), ("ft", 32632), ("km", 4326)])
def test_a_unit_that_contradicts_the_crs_is_refused(unit, crs):
    ramp = xr.DataArray(np.eye(3), [(name, [0.0, 1, 2], {"units": unit}) for name in "yx"])
    with pytest.raises(UsageError, match=f"in '{unit}', but the CRS's unit is"):
        apply("slope", ramp, crs=crs)


def test_any_coordinates_are_accepted_if_the_kernel_needs_no_cell_size():
    dem = labelled(terrain())
    named = dem.assign_coords(x=[f"well {n}" for n in range(90)])
    for array in dem.isel(x=[0, 1, 5]), dem[:1], dem.drop_vars("y"), named:
        wanted = array.copy(data=apply("gaussian", array.values))
        xr.testing.assert_equal(apply("gaussian", array), wanted)
    with pytest.raises(UsageError, match="give the distance in cells"):
        apply("gaussian", named, sigma="4m")


def test_a_result_with_several_outputs_can_be_an_input():
    both = {"radius": 2, "outputs": ["svf", "openness"]}
    result = apply("svf", labelled(terrain()), **both)
    assert apply("svf", result[0], **both).output.values.tolist() == both["outputs"]
    with pytest.raises(UsageError, match="rename the array's own"):
        apply("svf", result, **both)
    with pytest.raises(UsageError, match="no step"):
        apply([], result)


def test_coordinates_that_give_no_length_are_warned_of():
    dem = labelled(terrain())
    with pytest.warns(rasterproc.RasterWarning, match="only x has coordinates"):
        apply("slope", dem.drop_vars("y"))
    dem.x.attrs["units"] = "rad"
    with pytest.warns(rasterproc.RasterWarning, match="unit 'rad' is not known"):
        apply("slope", dem)


def test_a_projected_crs_overrides_axes_named_lat_and_lon():
    dem = labelled(terrain(), UTM, ("lat", "lon")).assign_attrs(crs=CRS.from_epsg(32632).to_wkt())
    assert_same(apply("slope", dem).values, from_file("slope", terrain()))


def test_a_parameter_may_be_any_kind_of_number():
    wanted = apply("svf", terrain(), radius=3, directions=8, cell_size=2)
    assert_same(
        apply("svf", terrain(), radius=xr.DataArray(3), directions=8.0, cell_size=2), wanted
    )


def test_arrays_must_agree_on_the_crs():
    a, b = (labelled(terrain()).assign_attrs(crs=crs) for crs in ("EPSG:32632", "EPSG:32633"))
    with pytest.raises(rasterproc.InputError, match="their CRSs are"):
        apply(Kernel.from_expression("A - B"), a, b)


def test_undecoded_fill_value_scale_and_offset_attributes_are_applied():
    attributes = {"_FillValue": np.int16(-1), "scale_factor": 0.5, "add_offset": 10}
    packed = xr.DataArray(np.array([[2, -1]], np.int16), attrs=attributes)
    assert_same(apply(SAME, packed).values, np.array([[11, np.nan]], np.float32))
    assert apply(SAME, packed, dtype="uint8").attrs == {"_FillValue": 255}
    with pytest.warns(rasterproc.RasterWarning, match="no valid cell"):
        assert apply(SAME, packed.assign_attrs(missing_value=[2, 3])).isnull().all()
    twice = packed.assign_attrs(missing_value=2)
    assert apply(SAME, twice, src_nodata=7).values.tolist() == [[11, 9.5]]
    unsigned = xr.DataArray(np.int8([[-56, -1]]), attrs={"_Unsigned": "true", "_FillValue": -1})
    assert_same(apply(SAME, unsigned).values, np.float32([[200, np.nan]]))


def test_an_array_without_a_grid_warns_if_its_cells_are_measured():
    with pytest.warns(rasterproc.RasterWarning, match="cells count as 1 x 1; give `cell_size`"):
        got = apply("slope", terrain())
    assert_same(got, apply("slope", terrain(), cell_size=1))
    assert_same(apply(SAME, terrain()), terrain())


@pytest.mark.parametrize("mapping", ["crs: x y", "wgs84: lat lon crs: x y", "crs:y x"])
def test_the_long_form_of_grid_mapping_gives_the_crs(mapping):
    feet = {"transform": Affine(2, 0, 1_000_000, 0, -2, 200_000), "crs": "EPSG:2263"}
    systems = {"crs": 2263, "wgs84": 4326}
    array = labelled(terrain(), feet).assign_attrs(grid_mapping=mapping, units="m")
    array = array.assign_coords(
        {name: ((), 0, {"crs_wkt": CRS.from_epsg(code).to_wkt()}) for name, code in systems.items()}
    )
    assert_same(apply("slope", array).values, apply("slope", terrain(), height_unit="m", **feet))


@pytest.mark.parametrize("units", [("degrees_N", "degrees_E"), ("degreeN", "degreeE")])
def test_every_spelling_of_degrees_makes_a_geographic_grid(units):
    array = labelled(terrain(), DEGREES, ("j", "i"))
    array.j.attrs["units"], array.i.attrs["units"] = units
    wanted = apply("slope", terrain(), **DEGREES)
    np.testing.assert_allclose(apply("slope", array), wanted, atol=1e-4)


def test_cells_outside_the_valid_range_are_missing():
    stored = xr.DataArray(np.int16([[-1, 0, 100, 101]]), attrs={"scale_factor": 0.1})
    wanted = np.float32([[np.nan, 0, 10, np.nan]])
    for limits in (
        {"valid_range": np.int16([0, 100])},
        {"valid_min": np.int16(0), "valid_max": np.int16(100), "_FillValue": np.int16(-5)},
        {"valid_range": np.float32([0, 10.01])},
    ):
        packed = stored.assign_attrs(limits)
        for array in (packed, xr.decode_cf(packed.to_dataset(name="z")).z):
            assert_same(apply(SAME, array, dtype="float32").values, wanted)
    floats = xr.DataArray(np.float32([[0.1, 0.2]]), attrs={"valid_max": 0.1})
    assert_same(apply(SAME, floats).values, np.float32([[0.1, np.nan]]))


def test_channels_take_an_array_each():
    swap = Kernel.from_source(
        "kernel void f(read_only image2d_t a, write_only image2d_t b) {"
        "  int2 p = (int2)(get_global_id(0), get_global_id(1));"
        "  write_imagef(b, p, read_imagef(a, p).zyxw); }"
    )
    bands = np.stack([terrain(seed=seed) for seed in range(3)])
    assert_same(apply(swap, *bands, halo=0, channels=3), bands[::-1])

import datetime
import pickle
import sys

import dask.array as da
import geopandas
import geopandas.testing
import numpy as np
import pandas as pd
import pytest
import rasterio.features
import rioxarray
import shapely

import rasterproc
import rasterproc.xarray
from rasterproc import Features, Kernel, Step, UsageError
from support import UTM, assert_same, read, shell, terrain, write

HEIGHTS = terrain()
SQUARES = [(3, 5, 40, 30), (20, 10, 88, 66), (200, 0, 210, 10)]  # the last is off the raster


def box(left, top, right, bottom):
    return shapely.box(*UTM["transform"] @ (left, bottom), *UTM["transform"] @ (right, top))


def means_of(cells):
    inside = [np.nanmean(cells[y:y2, x:x2], dtype=float) for x, y, x2, y2 in SQUARES[:2]]
    return [*inside, np.nan]


def assert_same_table(got, wanted):
    pd.testing.assert_frame_equal(pd.DataFrame(got), pd.DataFrame(wanted), check_exact=True)


@pytest.fixture
def fields():
    columns = {
        "name": ["Åker", None, "=far"],
        "id": [2**60 + 1, 2, 3],
        "wet": [True, False, True],
        "sown": pd.to_datetime(["2024-05-17 10:30", None, "2020-01-01 00:00"]),
        "mean": [0.5, np.nan, 2],
    }
    return geopandas.GeoDataFrame(columns, geometry=[box(*s) for s in SQUARES], crs=UTM["crs"])


@pytest.fixture
def dem():
    return rioxarray.open_rasterio(write("dem.tif", HEIGHTS)).squeeze("band", drop=True)


pytestmark = pytest.mark.filterwarnings("ignore:.*no valid cell")


def test_a_geodataframe_comes_back_whole_with_its_statistics(fields, dem):
    table = rasterproc.run("zonal", "dem.tif", zones=fields, stat=["mean", "count"])
    np.testing.assert_allclose(table["zonal_mean"], means_of(HEIGHTS), rtol=1e-12)
    frame = table.to_geopandas()
    geopandas.testing.assert_geodataframe_equal(frame[fields.columns], fields, check_dtype=False)
    assert frame["id"][0] == 2**60 + 1 and frame["wet"].dtype == bool
    assert geopandas.GeoDataFrame(table).geometry.tolist() == fields.geometry.tolist()
    assert "geometry" not in table.to_pandas()
    assert pickle.loads(pickle.dumps(table)).crs == table.crs


def test_files_arrays_and_chunks_give_the_same_digits(fields, dem):
    keywords = {"zones": fields.to_crs(4326), "stat": "mean,stddev,median,p90,valid"}
    wanted = rasterproc.run("zonal", "dem.tif", **keywords)
    assert wanted.to_geopandas().crs == "EPSG:4326"
    assert_same_table(rasterproc.zonal(HEIGHTS, **UTM, **keywords), wanted)
    assert_same_table(dem.rasterproc.zonal(**keywords), wanted)
    assert_same_table(rasterproc.zonal(dem.chunk(23), **keywords), wanted)
    fields.to_crs(4326).to_file("fields.gpkg")
    from_file = rasterproc.zonal(dem, **keywords | {"zones": "fields.gpkg"})
    np.testing.assert_array_equal(from_file["p90"], wanted["p90"])


def test_a_chain_with_a_halo_and_a_statistic_ends_in_a_table_of_chunks(fields, dem):
    chain = ["slope", Kernel.from_expression("A - median(A)"), Step("zonal", zones=fields)]
    wanted = rasterproc.apply(chain, dem, window=(10, 10, 60, 50))
    assert wanted["min"][0] < 0 < wanted["max"][0]
    assert_same_table(rasterproc.apply(chain, dem.chunk(31), window=(10, 10, 60, 50)), wanted)


def test_a_file_that_changes_is_read_again(fields, dem):
    for count in (1, 2):
        fields[:count].to_file("fields.geojson")
        assert len(rasterproc.zonal(dem, zones="fields.geojson")["count"]) == count


def test_a_named_index_is_kept(fields, dem):
    for drop in (True, False):
        table = rasterproc.zonal(dem, zones=fields.set_index("id", drop=drop))
        assert table["id"].tolist() == [2**60 + 1, 2, 3]


def test_anything_with_a_geo_interface_is_features(fields, dem):
    shapes = fields.geometry.tolist()
    collection = fields[["name", "geometry"]].__geo_interface__
    for zones in (shapes, fields.geometry, collection, [s.__geo_interface__ for s in shapes]):
        np.testing.assert_allclose(rasterproc.zonal(dem, zones=zones)["mean"], means_of(HEIGHTS))
    assert rasterproc.zonal(dem, zones=collection)["name"].tolist() == ["Åker", None, "=far"]
    assert rasterproc.zonal(dem, zones=shapes[0])["count"].shape == (1,)
    elsewhere = Features(fields.to_crs(4326).geometry.tolist(), crs=4326)
    np.testing.assert_allclose(rasterproc.zonal(dem, zones=elsewhere)["mean"], means_of(HEIGHTS))
    with pytest.raises(UsageError, match="not this int"):
        rasterproc.zonal(dem, zones=3)


def test_zones_and_weights_may_be_arrays():
    zones = np.arange(HEIGHTS.size).reshape(HEIGHTS.shape) % 3
    weights = np.abs(np.nan_to_num(terrain(seed=2)))
    table = rasterproc.zonal(HEIGHTS, zones=zones, weights=weights, cell_size=1)
    valid = [(zones == zone) & ~np.isnan(HEIGHTS) for zone in range(3)]
    assert table["zone"].tolist() == [0, 1, 2] and "geometry" not in table
    wanted = [np.average(HEIGHTS[own].astype(float), weights=weights[own]) for own in valid]
    np.testing.assert_allclose(table["mean"], wanted, rtol=1e-6)
    lazy = rasterproc.zonal(da.from_array(HEIGHTS, 32), zones=zones, weights=weights, cell_size=1)
    assert_same_table(lazy, table)


def test_layers_give_rows_with_their_dates(fields, dem):
    dates = pd.to_datetime(["2021-03-01", "2020-03-01"])
    stack = dem.expand_dims(time=dates) + np.array([5, 0], "float32")[:, None, None]
    table = rasterproc.zonal(stack, zones=fields.geometry[:1], stat="max")
    assert table["date"].tolist() == ["2020-03-01", "2021-03-01"]
    assert table["max"][1] == np.float32(table["max"][0]) + 5
    assert_same_table(
        rasterproc.zonal(stack.chunk(40), zones=fields.geometry[:1], stat="max"), table
    )
    with pytest.raises(UsageError, match="one axis of layers"):
        rasterproc.zonal(stack.expand_dims(member=2))


def test_points_are_pairs_columns_or_shapes(dem):
    pairs = [UTM["transform"] @ (4.5, 7.5), UTM["transform"] @ (60.1, 3.9)]
    x, y = zip(*pairs, strict=True)
    wanted = [HEIGHTS[7, 4], HEIGHTS[3, 60]]
    in_degrees = geopandas.points_from_xy(x, y, crs=UTM["crs"]).to_crs(4326)
    gauges = pd.DataFrame({"lon": in_degrees.x, "lat": in_degrees.y, "on": datetime.date.min})
    for points in (pairs, np.array(pairs), {"x": x, "y": y}, gauges, shapely.points(pairs)):
        assert rasterproc.sample(dem, points=points)["value"].tolist() == wanted
    assert rasterproc.sample(dem.chunk(16), points=pairs[0])["value"].tolist() == wanted[:1]


def test_one_tables_features_are_anothers_zones(dem):
    classes = (dem > 500).astype("uint8").rio.write_crs(UTM["crs"])
    regions = rasterproc.polygons(classes)
    assert regions.to_geopandas().is_valid.all()
    np.testing.assert_allclose(regions.to_geopandas().area, regions["area"])
    table = rasterproc.zonal(classes, zones=regions, stat="mean")
    np.testing.assert_array_equal(table["mean"], regions["value"])
    areas = rasterproc.tabulate(classes)["area"]
    assert areas.tolist() == [regions["area"][regions["value"] == v].sum() for v in (0, 1)]


def test_contours_need_no_other_package(dem):
    program = """
import sys, rasterproc
table = rasterproc.run("contours", "dem.tif", levels=[500])
assert not {"pandas", "shapely"} & sys.modules.keys()
print(set(table["level"].tolist()), table["geometry"][0].__geo_interface__["type"])
"""
    assert shell(sys.executable, "-c", program) == "{500.0} LineString\n"


def test_features_are_inputs_and_cutlines(fields, dem):
    shapes = zip(fields.geometry, [1, 0, 1], strict=True)
    wet = rasterio.features.rasterize(
        shapes, HEIGHTS.shape, np.nan, transform=UTM["transform"], dtype="float32"
    )
    both = Kernel.from_expression("A + B")
    for heights in (dem, dem.chunk(25)):
        assert_same(
            rasterproc.apply(both, Features(fields, field="wet"), heights).values, HEIGHTS + wet
        )
    rasterproc.run("distance", fields[:1], "far.tif", like="dem.tif")
    assert read("far.tif")[4, 3] == 2 and read("far.tif")[5, 3] == 0
    rasterproc.run([], "dem.tif", "cut.tif", cutline=fields[:1])
    assert_same(read("cut.tif"), HEIGHTS[5:30, 3:40])


def test_tables_are_written_beside_rasters(fields, dem):
    chains = {"a.gpkg": Step("zonal", zones=fields), "b.csv": Step("zonal", zones=fields[:1])}
    rasterproc.run({**chains, "slope.tif": "slope"}, "dem.tif")
    assert geopandas.read_file("a.gpkg")["name"].tolist()[::2] == ["Åker", "=far"]
    assert len(pd.read_csv("b.csv")) == 1
    assert rasterproc.plan("zonal", "dem.tif", zones=fields)["tile"]
    with pytest.raises(UsageError, match="give a kernel and an output"):
        rasterproc.run("slope", "dem.tif")


def test_aggregate_gives_coarser_coordinates(dem):
    rasterproc.run("aggregate", "dem.tif", "coarse.tif", size="8m", stat="max")
    wanted = rioxarray.open_rasterio("coarse.tif", masked=True)[0]
    got = rasterproc.aggregate(dem, size="8m", stat="max")
    assert got.shape == (18, 23) and got.rio.transform() == wanted.rio.transform()
    assert_same(got.values, wanted.values)
    assert got.x.values.tolist() == wanted.x.values.tolist()
    assert got.y.values.tolist() == wanted.y.values.tolist()
    assert_same(rasterproc.aggregate(HEIGHTS, size=4, stat="max", cell_size=2), wanted.values)


def test_statistics_of_the_whole_raster_are_the_same_in_chunks():
    scaled = Kernel.from_expression("(A - mean(A)) / percentile(A, 75)")
    wanted = rasterproc.apply(scaled, HEIGHTS)
    plain = (HEIGHTS - np.nanmean(HEIGHTS, dtype=float)) / np.nanpercentile(HEIGHTS, 75)
    np.testing.assert_allclose(wanted, plain, atol=1e-6)
    assert_same(rasterproc.apply(scaled, da.from_array(HEIGHTS, 29)).compute(), wanted)

"""Sets, names, grids, stacks, tables and pictures. The tests share kernels, to compile few."""

import os
import pickle
from pathlib import Path

import dask.array as da
import numpy as np
import pytest
import rasterio
import xarray as xr

import rasterproc
from rasterproc import Kernel, Step, UsageError, apply, run
from support import UTM, assert_same, read, terrain, write, write_tiles, write_triangle

calc = Kernel.from_expression
COPY, DIFFERENCE = calc("A"), calc("high - low")
CLEAR_MAXIMUM = [calc("cloud ? nan : red"), Step("series", stat="max")]
CELLS = terrain()
STACK = np.stack([terrain(seed=seed) for seed in range(3)])
CLOUDS = (np.random.default_rng(1).random(STACK.shape) < 0.4).astype(np.float32)
CLEAR = np.fmax.reduce(np.where(CLOUDS, np.nan, STACK))
BOX = (500_020, 4_999_900, 500_100, 4_999_980)  # rows and columns 10 to 50


def result_of(kernel, inputs, **keywords):
    run(kernel, inputs, "out.tif", overwrite=True, **keywords)
    return read("out.tif")


def assert_lazy_is_eager(kernel, cells, chunks=(30, 40), **keywords):
    lazy = apply(kernel, da.from_array(cells, chunks), **keywords)
    eager = apply(kernel, cells, **keywords)
    assert (lazy.shape, lazy.dtype) == (eager.shape, eager.dtype)
    assert_same(lazy.compute(), eager)
    return eager


def test_a_folder_a_pattern_and_lists_are_mosaics():
    tiles = write_tiles("tiles", CELLS)
    Path("list.txt").write_text("\n".join(map(str, tiles)))
    for source in Path("tiles"), "tiles/*.tif", Path("@list.txt"), [tiles]:
        assert_same(result_of(COPY, source), CELLS)
    run(COPY, [tiles], "copies/{name}.tif", stats=True)
    with rasterio.open("copies/west.tif") as file:
        assert float(file.tags(1)["STATISTICS_MAXIMUM"]) == pytest.approx(np.nanmax(CELLS[:, :40]))


def test_inputs_and_steps_have_names():
    write("both.tif", STACK[:2])
    files = {"low": write("low.tif", STACK[0]), "high": write("high.tif", STACK[1])}
    wanted = STACK[1] - STACK[0]
    assert_same(result_of(DIFFERENCE, files), wanted)
    assert_same(result_of(DIFFERENCE, "both.tif", band=[1, 2], name=["low", "high"]), wanted)
    assert_same(apply(DIFFERENCE, {"low": STACK[0], "high": STACK[1]}), wanted)
    steps = [Step(COPY, inputs=["after"], name="high"), Step(COPY, name="low"), DIFFERENCE]
    assert_same(apply(steps, STACK[0], {"after": STACK[1]}), wanted)


def test_a_named_dataarray_keeps_its_fill_value():
    low = xr.DataArray(np.nan_to_num(STACK[0], nan=-1), attrs={"_FillValue": -1})
    scene = xr.Dataset({"low": low, "high": (low.dims, STACK[1])})
    assert_same(apply(DIFFERENCE, scene).values, STACK[1] - STACK[0])


def test_new_keywords_yield_to_parameters():
    names = "name", "inputs", "like", "stats", "extent"
    header = "".join(f"//! param {name} float = 0\n" for name in names)
    kernel = Kernel.from_source(
        f"//! rasterproc 1\n//! input a\n//! output out real\n//! halo 0\n{header}"
        f"real pixel(PIXEL) {{ return {' + '.join(names)}; }}"
    )
    given = dict.fromkeys(names, 2)
    assert apply(kernel, np.ones((1, 1), np.float32), **given) == 10
    assert apply(Step(kernel, **given), np.ones((1, 1), np.float32)) == 10


def test_grid_options_take_pythons_values():
    write("dem.tif", CELLS)
    assert_same(result_of(COPY, "dem.tif", bbox=BOX, bbox_crs=32632), CELLS[10:50, 10:50])
    coarse = result_of(COPY, "dem.tif", resolution=(4, 4), resampling="average", extent="union")
    assert coarse.shape == (35, 45)
    run(COPY, "dem.tif", "web.tif", dst_crs=rasterio.CRS.from_epsg(3857))
    assert_same(result_of(COPY, "dem.tif", like=Path("web.tif")), read("web.tif"))


def test_a_box_and_a_cutline_crop_arrays_as_they_do_files():
    keywords = {"bbox": BOX, "cutline": write_triangle("area.geojson")}
    wanted = result_of(COPY, write("dem.tif", CELLS), **keywords)
    assert_same(assert_lazy_is_eager(COPY, CELLS, 16, **keywords, **UTM), wanted)


def test_a_job_file_is_an_output_and_an_input():
    write_tiles("tiles", CELLS)
    run(COPY, "tiles", "job.rasterproc", bbox=BOX)
    assert_same(result_of(COPY, Path("job.rasterproc")), CELLS[10:50, 10:50])


def test_lists_of_paths_are_stacks():
    reds = [write(f"red{-i}.tif", layer) for i, layer in enumerate(STACK)]
    clouds = [write(f"cloud{i}.tif", layer) for i, layer in enumerate(CLOUDS)]
    assert_same(result_of("series", reds, stat="max"), np.fmax.reduce(STACK))
    assert_same(result_of(CLEAR_MAXIMUM, {"red": reds, "cloud": clouds}), CLEAR)


def test_the_first_axis_of_an_array_is_a_stack():
    highest = assert_lazy_is_eager("series", STACK, (1, 30, 40), stat="max")
    assert_same(highest, np.fmax.reduce(STACK))
    strided = np.asfortranarray(STACK)[::-1, :, ::-1]
    assert_same(apply("series", strided, stat="max"), highest[:, ::-1])
    masked = np.ma.array(STACK, mask=CLOUDS)
    assert_same(apply("series", masked, stat="max").filled(np.nan), CLEAR)
    assert_same(apply(CLEAR_MAXIMUM, {"red": STACK, "cloud": CLOUDS}), CLEAR)
    one_cloud = apply(CLEAR_MAXIMUM, {"red": da.from_array(STACK, 40), "cloud": CLOUDS[0]})
    assert_same(one_cloud.compute(), np.where(CLOUDS[0], np.nan, highest))


def test_a_result_may_have_the_layers_of_its_stack():
    steps = [Step("series", stat="max", name="high"), Step(COPY, name="low"), DIFFERENCE]
    assert_same(assert_lazy_is_eager(steps, STACK, (1, 30, 40)), np.fmax.reduce(STACK) - STACK)


@pytest.mark.parametrize("is_lazy", [False, True])
def test_a_dataarray_is_a_stack_along_its_time(is_lazy):
    red = xr.DataArray([STACK, -STACK], {"band": ["a", "b"]}, ("band", "time", "y", "x"))
    cloud = xr.DataArray(CLOUDS, {"time": [1, 2, 3]}, ("time", "y", "x"))
    scene = xr.Dataset({"cloud": cloud, "red": red})
    got = apply(CLEAR_MAXIMUM, scene.chunk({"time": 1, "band": 1, "x": 50}) if is_lazy else scene)
    assert (got.dims, list(got.coords), bool(got.chunks)) == (("band", "y", "x"), ["band"], is_lazy)
    assert_same(got.sel(band="a").values, CLEAR)
    assert_same(got.sel(band="b").values, np.fmax.reduce(np.where(CLOUDS, np.nan, -STACK)))


def test_an_expression_of_several_bands_adds_an_axis():
    assert_same(assert_lazy_is_eager(calc("[A, -A]"), CELLS), np.stack([CELLS, -CELLS]))


def test_a_picture_is_four_bands_of_bytes():
    picture = apply("color_relief", xr.DataArray(CELLS, dims=("y", "x")))
    assert list(picture["output"]) == ["red", "green", "blue", "alpha"]
    run("color_relief", write("dem.tif", CELLS), "colours.tif")
    with rasterio.open("colours.tif") as file:
        assert_same(picture.values, file.read())


def test_a_ramp_is_a_file_or_a_sequence():
    Path("ramp.txt").write_text("0% 0 0 255\n100% 255 0 0\n")
    wanted = apply("color_relief", CELLS, ramp=Path("ramp.txt"), range=(480, 520))
    for ramp in (
        ["blue", "#ff0000"],
        {480: (0, 0, 255), 520: "red"},
        [(480, "blue"), ("100%", "red")],
    ):
        assert_same(apply("color_relief", CELLS, ramp=ramp, range=np.array([480, 520])), wanted)


def test_a_class_table_is_a_sequence_of_rows():
    table = [(-np.inf, 500, 1, "low; wet"), (500, np.inf, 2, "high")]
    wanted = np.where(np.isnan(CELLS), np.nan, 1 + (CELLS >= 500)).astype(np.float32)
    assert_same(result_of("reclassify", write("dem.tif", CELLS), table=table), wanted)


def test_a_class_table_may_be_a_mapping_or_have_named_columns():
    codes = np.array([[10, 40, 50]], np.float32)
    assert apply("reclassify", codes, table={10: 1, 40: 2}, others="keep").tolist() == [[1, 2, 50]]
    frame = xr.Dataset(
        {"value": ("row", [1, 2]), "low": ("row", [10, 45]), "high": ("row", [40, 50])}
    ).to_dataframe()
    assert apply("reclassify", codes, table=frame).tolist() == [[1, 1, 2]]
    with pytest.warns(rasterproc.RasterWarning, match="no class for 2 valid cells"):
        apply("reclassify", codes, table={10: 1})


def test_chunks_are_coloured_by_the_range_of_their_whole_raster():
    constant, empty = np.full_like(CELLS, 7), np.full_like(CELLS, np.nan)
    assert_lazy_is_eager("color_relief", np.stack([CELLS, constant]), (2, 30, 40))
    assert_lazy_is_eager([COPY, "color_relief"], CELLS, window=(35, 5, 20, 50))
    assert not apply("color_relief", da.from_array(empty, 50)).compute().any()


def test_chunks_are_measured_wherever_a_ramp_stands_in_the_graph():
    light, colours = Step("hillshade", name="light"), Step("color_relief", name="map")
    assert_lazy_is_eager([light, colours, calc("map.red * light")], CELLS, cell_size=2)
    assert_lazy_is_eager([colours, calc("map.red + A"), "color_relief"], CELLS)
    assert_lazy_is_eager([Step("series", stat="max"), "color_relief"], STACK, (1, 30, 40))


def test_an_output_that_another_job_is_writing_has_an_error_of_its_own():
    fcntl = pytest.importorskip("fcntl")
    Path("out.tif.rasterproc-partial").mkdir()
    folder = os.open("out.tif.rasterproc-partial", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)  # as the other job does
    with pytest.raises(rasterproc.OutputInUseError) as refusal:
        run(COPY, write("dem.tif", CELLS), "out.tif")
    os.close(folder)
    assert isinstance(refusal.value, rasterproc.OutputError)


def test_a_ramp_of_plain_values_needs_no_other_chunk():
    def unreadable(block):
        raise AssertionError("the chunk was computed")

    beyond = da.from_array(CELLS).map_blocks(unreadable, meta=CELLS[:0, :0])
    lazy = apply("color_relief", da.hstack([CELLS, beyond]), ramp={480: "blue", 520: "red"})
    assert lazy[..., :90].compute().any()


@pytest.mark.parametrize("kernel", ["vat", "mstp"])
def test_recipes_have_no_seams_between_chunks(kernel):
    assert_lazy_is_eager(kernel, terrain(12, 1100), (12, 550), cell_size=2)


def test_a_kernel_finds_the_file_that_it_uses():
    header = "//! rasterproc 1\n//! input a\n//! output out real\n//! halo 0\n"
    Path("own").mkdir()
    Path("own/inner.cl").write_text(header + "real pixel(PIXEL) { return a(0, 0); }")
    Path("own/outer.cl").write_text(
        header + '//! use b = "inner.cl"(a)\nreal pixel(PIXEL) { return b(0, 0); }'
    )
    assert pickle.loads(pickle.dumps(Kernel("own/outer.cl"))).info["name"].endswith("outer.cl")


@pytest.mark.parametrize(
    ("call", "saying"),
    [
        (lambda: apply(COPY, CELLS, dst_crs=4326), "where the array lies"),
        (lambda: apply(COPY, CELLS, compress=True), "for files, with `run`"),
        (lambda: apply(COPY, CELLS, bbox=BOX, cell_size=2), "where the array lies"),
        (lambda: apply("series", STACK, STACK[:, :9]), "may differ only in their layers"),
        (lambda: apply("reclassify", CELLS, table=[1, 2, 3]), "made of rows"),
        (lambda: run(COPY, "a.tif", "b.tif", cutline=BOX), "is a path"),
        (lambda: run(COPY, [["a.tif"]], "b.rasterproc"), "cannot hold a list"),
        (lambda: rasterproc.plan(COPY, {"red": []}), "is empty"),
    ],
)
def test_what_cannot_work_is_refused(call, saying):
    with pytest.raises(UsageError, match=saying):
        call()

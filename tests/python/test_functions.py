"""The built-in kernels as functions and methods, Datasets, and the progress bar."""

import ast
import inspect
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
import rasterio
import rioxarray

import rasterproc
import rasterproc.xarray
from support import ROOT, UTM, assert_same, read, shell, terrain, write


@pytest.fixture
def dem():
    return rioxarray.open_rasterio(write("dem.tif", terrain())).squeeze("band", drop=True)


def test_a_function_is_its_kernel_applied(dem):
    wanted = rasterproc.apply("slope", dem.values, unit="percent", **UTM)
    assert_same(rasterproc.slope(dem=dem.values, unit="percent", **UTM), wanted)
    assert_same(dem.rasterproc.slope(unit="percent").values, wanted)
    assert_same(dem.rasterproc.apply("slope", unit="percent").values, wanted)
    assert pickle.loads(pickle.dumps(rasterproc.slope)) is rasterproc.slope
    with pytest.raises(rasterproc.UsageError, match="unit"):
        rasterproc.slope(dem, units="percent")
    assert not hasattr(rasterproc, "slop")


def test_each_function_has_its_kernels_parameters_and_help():
    for name, kernel in rasterproc.kernels().items():
        function, declared = (
            getattr(rasterproc, name),
            kernel.info["inputs"] + kernel.info["parameters"],
        )
        assert name in dir(rasterproc)
        assert [*inspect.signature(function).parameters][:-1] == [each["name"] for each in declared]
        assert all(each["help"] in " ".join(function.__doc__.split()) for each in declared)


def test_the_stubs_are_those_of_the_headers():
    """`./dev gallery` remakes them."""
    stored = (ROOT / "python/rasterproc/_built_ins.pyi").read_text("utf-8")
    assert ast.dump(ast.parse(stored)) == ast.dump(
        ast.parse(shell(sys.executable, ROOT / "apps/stubs.py"))
    )


def test_rioxarray_writes_a_dataset_of_several_outputs(dem):
    both = dem.rasterproc.svf(outputs=["svf", "openness"], dataset=True)
    assert both["openness"].attrs["units"] == "degree" and "units" not in both["svf"].attrs
    both.rio.to_raster("both.tif")
    with rasterio.open("both.tif") as file:
        assert (file.descriptions, file.transform, file.crs) == (("svf", "openness"), *UTM.values())
    assert_same(read("both.tif", 2), dem.rasterproc.svf(outputs="openness").values)


def test_classes_keep_their_labels(dem):
    forms = dem.rasterproc.geomorphons(radius=3)
    labels = dict(zip(forms.flag_values, forms.flag_meanings.split(), strict=True))
    assert (labels[1], labels[10], len(forms.flag_colors.split())) == ("flat", "pit", 10)
    bands = dem.rasterproc.reclassify(
        table=[(-np.inf, 500, 1, "low land"), (500, np.inf, 7, "hills")]
    )
    assert (bands.flag_values.tolist(), bands.flag_meanings) == ([1, 7], "low_land hills")


def test_true_shows_a_progress_bar(dem, capsys):
    rasterproc.run("slope", "dem.tif", "out.tif", progress=True)
    assert "100%" in capsys.readouterr().err
    rasterproc.slope(dem, progress=False)
    assert not capsys.readouterr().err


def test_a_repeated_call_heeds_what_has_changed():
    cells = terrain()
    for weights, factor in [("2", 2), ("4", 4)]:
        Path("weights.txt").write_text(weights)
        assert_same(rasterproc.convolve(cells, weights="weights.txt"), factor * cells)
    for _ in range(3):
        with pytest.warns(rasterproc.RasterWarning, match="no grid"):
            assert rasterproc.slope(cells).dtype == np.float32
        assert rasterproc.slope(cells, cell_size=2, dtype="uint8").dtype == np.uint8
        assert rasterproc.slope(cells[:9], cell_size=2, outputs=["slope"]).shape == (1, 9, 90)
        assert rasterproc.slope(cells[:9], cell_size=2, outputs="slope").shape == (9, 90)


def test_a_dataset_is_written_though_the_array_had_a_band_axis(dem):
    dem.expand_dims("band").rasterproc.color_relief(dataset=True).rio.to_raster("picture.tif")
    with rasterio.open("picture.tif") as file:
        assert_same(file.read(), dem.rasterproc.color_relief().values)


def test_rasterios_other_orders_of_numbers_are_refused():
    with pytest.raises(rasterproc.UsageError, match="not two ranges"):
        rasterproc.slope(terrain(), cell_size=1, window=((1, 2), (10, 15)))
    with pytest.raises(rasterproc.UsageError, match="order of an Affine"):
        rasterproc.slope(terrain(), geotransform=tuple(UTM["transform"])[:6])

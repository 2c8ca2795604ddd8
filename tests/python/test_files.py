import os
import pickle
from pathlib import Path

import numpy as np
import pytest
import rasterio

import rasterproc
from rasterproc import Kernel, Step
from support import PROGRAM, UTM, assert_same, read, shell, terrain, write


@pytest.fixture(autouse=True)
def dem(in_an_empty_folder):
    return write("dem.tif", terrain())


def test_run_gives_the_same_bits_as_the_command_line():
    report = rasterproc.run("slope", "dem.tif", Path("out.tif"), unit="percent", tile=(50, 40))
    shell(PROGRAM, "--kernel", "slope", "--unit", "percent", "dem.tif", "command.tif")
    assert_same(read("out.tif"), read("command.tif"))
    assert report["tiles_computed"] == 4
    assert shell(PROGRAM, "--version").split() == ["rasterproc", rasterproc.__version__]


def test_options_reach_the_output():
    options = {"dtype": np.int16, "nodata": -1, "creation_options": {"COMPRESS": "LZW"}}
    rasterproc.run("slope", "dem.tif", "out", format="COG", window=(5, 6, 30, 20), **options)
    with rasterio.open("out") as file:
        assert (file.shape, file.dtypes, file.nodata) == ((20, 30), ("int16",), -1)
        assert file.tags(ns="IMAGE_STRUCTURE")["LAYOUT"] == "COG"
        assert (file.compression.name, file.crs) == ("lzw", UTM["crs"])


def test_run_accepts_chains_expressions_and_bands():
    bands = np.stack([terrain(seed=1), terrain(seed=2)])
    chain = [Kernel.from_expression("A - B"), Step("focal", stat="max", radius=1, edge="clamp")]
    rasterproc.run(chain, write("two.tif", bands), "out.tif", band=[2, 1])
    wanted = rasterproc.apply("focal", bands[1] - bands[0], stat="max", radius=1, edge="clamp")
    assert_same(read("out.tif"), wanted)


def test_a_plan_writes_nothing():
    plan = rasterproc.plan("svf", "dem.tif", radius="8m", device_memory="64M")
    assert (plan["halo"], plan["device_ceiling_bytes"]) == ([4, 4], 64 << 20)
    assert os.listdir() == ["dem.tif"]


def test_kernels_describe_themselves_and_devices_are_listed():
    (unit, *_) = rasterproc.kernels()["slope"].info["parameters"]
    assert (unit["name"], unit["choices"]) == ("unit", ["degree", "percent"])
    assert rasterproc.plan("slope", "dem.tif")["device"]["name"] in [
        device["name"] for device in rasterproc.devices()
    ]


def test_a_kernel_parameter_shadows_an_option_of_the_same_name():
    header = "//! rasterproc 1\n//! input a\n//! output b real\n//! param band int\n//! halo 0\n"
    Path("k.cl").write_text(header + "real pixel(PIXEL) { return band; }")
    rasterproc.run("k.cl", "dem.tif", "a.tif", band=7)
    rasterproc.run(Step("k.cl", band=7), "dem.tif", "b.tif", band=1)
    assert np.nanmax(read("a.tif")) == np.nanmax(read("b.tif")) == 7

    sent = pickle.dumps(Kernel("k.cl"))
    os.remove("k.cl")
    assert pickle.loads(sent).info["name"] == "k.cl"


def test_a_kernel_may_include_a_header_in_its_folder():
    Path("gain.h").write_text("#define GAIN 2")
    header = "//! rasterproc 1\n//! input a\n//! output b real\n//! halo 0\n"
    Path("k.cl").write_text(
        header + '#include "gain.h"\nreal pixel(PIXEL) { return GAIN * a(0, 0); }'
    )
    assert_same(rasterproc.apply(Path("k.cl"), terrain()), 2 * terrain())


@pytest.mark.skipif(os.name == "nt", reason="names are Unicode there")
def test_a_file_name_need_not_be_utf8():
    name = os.fsdecode(b"h\xf6he.tif")
    rasterproc.run("slope", "dem.tif", name)
    with pytest.raises(rasterproc.OutputError, match="he.tif exists"):
        rasterproc.run("slope", "dem.tif", name)


@pytest.mark.parametrize(
    ("arguments", "kinds", "saying"),
    [
        ({"kernel": "slop"}, (rasterproc.UsageError, ValueError), "did you mean 'slope'"),
        ({"units": "percent"}, (rasterproc.UsageError,), "did you mean 'unit'"),
        ({"kernel": ["slope"], "unit": "percent"}, (rasterproc.UsageError,), "to its Step"),
        ({"threads": "many"}, (rasterproc.UsageError,), "`threads`: 'many'"),
        ({"src_nodata": [1, 2]}, (rasterproc.UsageError,), "2 values for 1 input"),
        ({"part_size": 100}, (rasterproc.UsageError,), "`client`"),
        ({"inputs": "lost.tif"}, (rasterproc.InputError, OSError), "lost.tif"),
        ({"inputs": 7}, (TypeError,), "an input is a path"),
        ({"output": "old.tif"}, (rasterproc.OutputError, OSError), "give `overwrite=True`"),
        ({"device_memory": 10}, (rasterproc.BudgetError,), "no tile fits"),
        ({"device": "abacus"}, (rasterproc.DeviceError, rasterproc.Error), "abacus"),
        (
            {"kernel": Step(Kernel.from_source("kernel void k(read_only image2d_t a,"
                                               "write_only image2d_t b) { oops; }"), halo=0)},
            (rasterproc.KernelError,),
            "oops",
        ),
    ],
)  # fmt: skip
def test_each_kind_of_error_raises_its_own_exception(arguments, kinds, saying):
    Path("old.tif").touch()
    with pytest.raises(kinds[0], match=saying) as raised:
        rasterproc.run(**{"kernel": "slope", "inputs": "dem.tif", "output": "out.tif", **arguments})
    assert all(isinstance(raised.value, kind) for kind in kinds)
    assert sorted(os.listdir()) == ["dem.tif", "old.tif"]


def test_plan_refuses_a_dask_client():
    with pytest.raises(rasterproc.UsageError, match="takes no `client`"):
        rasterproc.plan("slope", "dem.tif", client=object())


def test_warnings_point_at_the_caller():
    write("empty.tif", np.full_like(terrain(), np.nan))
    with pytest.warns(rasterproc.RasterWarning, match="no valid cell") as heard:
        rasterproc.run("slope", "empty.tif", "out.tif")
    assert [warning.filename for warning in heard] == [__file__]


def test_the_self_test_passes():
    result = rasterproc.self_test()
    assert result["passed"]
    kernels = rasterproc.kernels().items()
    on_the_device = {name for name, kernel in kernels if kernel.info["result"] == "cells"}
    on_the_device |= {"levels", "resampling"}
    assert {each["kernel"] for each in result["results"]} == on_the_device

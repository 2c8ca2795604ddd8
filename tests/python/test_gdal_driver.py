"""GDAL's own programs open job files through the driver."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import rasterio

import rasterproc
from support import BUILD, PROGRAM, SLOW, assert_same, read, shell, terrain, write, write_tiles


@pytest.fixture(autouse=True)
def dem(in_an_empty_folder, monkeypatch):
    monkeypatch.setenv("GDAL_DRIVER_PATH", str(BUILD / "gdalplugins"))
    write("dem.tif", terrain(600, 700))


def save_and_run(*job):
    for output in ("job.rasterproc", "whole.tif"):
        shell(PROGRAM, *job, output)


def described(path, **environment):
    info = json.loads(shell("gdalinfo", "-json", path, **environment))
    for band in info["bands"]:
        for key in ("block", "overviews", "metadata", "mask"):
            band.pop(key, None)
        if table := band.pop("colorTable", None):
            band["colours"] = table["entries"][1:11]
    return info["size"], info["geoTransform"], info["stac"]["proj:epsg"], info["bands"]


def refusal_of(*command, **environment):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode != 0
    return done.stderr


@pytest.mark.parametrize("kernel", ["slope", "geomorphons", "color_relief"])
@pytest.mark.parametrize(
    "layout", [[], ["-co", "TILED=YES", "--config", "GDAL_SWATH_SIZE", "100000"], ["-of", "ENVI"]]
)
def test_a_copy_has_the_bits_and_the_meaning_of_a_whole_run(kernel, layout):
    save_and_run("--kernel", kernel, "--window", "3,4,690,580", "dem.tif")
    shell("gdal_translate", *layout, "job.rasterproc", "copy")
    with rasterio.open("copy") as copy, rasterio.open("whole.tif") as whole:
        assert_same(copy.read(), whole.read())
    assert described("job.rasterproc") == described("whole.tif")


def test_a_thin_window_comes_through_blocks_and_keeps_the_mask():
    write("bytes.tif", np.arange(600 * 700).reshape(600, 700).astype(np.uint8))
    Path("copy.cl").write_text(
        "kernel void k(global const uchar* a, global uchar* b, int w) {"
        " int i = get_global_id(1) * w + get_global_id(0); b[i] = a[i]; }"
    )
    Path("plot.json").write_text(
        json.dumps(
            {
                "type": "Polygon",
                "crs": {"type": "name", "properties": {"name": "EPSG:32632"}},
                "coordinates": [
                    [
                        [500_000, 5_000_000],
                        [501_400, 5_000_000],
                        [500_000, 4_998_800],
                        [500_000, 5_000_000],
                    ]
                ],
            }
        )
    )
    save_and_run("--kernel", "copy.cl", "--halo", "0", "--cutline", "plot.json", "bytes.tif")
    shell(
        "gdal_translate",
        "-srcwin",
        0,
        500,
        700,
        20,
        "job.rasterproc",
        "copy.tif",
        RASTERPROC_ENABLE_KERNEL_FILES="YES",
    )
    assert_same(read("copy.tif"), read("whole.tif")[500:520])
    assert np.isnan(read("copy.tif")).any()


def test_overviews_are_computed_at_their_scale_and_say_so():
    shell(PROGRAM, "--kernel", "slope", "--rough-overviews", "dem.tif", "job.rasterproc")
    assert json.loads(Path("job.rasterproc").read_text())["overviews"] is True
    info = shell("gdalinfo", "job.rasterproc")
    assert (
        "Overviews: 350x300, 175x150" in info and "computed from the inputs at each scale" in info
    )
    shell("gdal_translate", "-outsize", 175, 150, "job.rasterproc", "small.tif")
    assert_same(read("small.tif"), rasterproc.open("slope", "dem.tif").read(overview=2))


@pytest.mark.parametrize(
    ("asked", "opened"), [([], []), (["--rough-overviews"], ["-oo", "OVERVIEWS=NO"])]
)
def test_without_overviews_a_coarse_view_is_the_result_shrunk(asked, opened):
    shrink = ["gdal_translate", "-outsize", 175, 150, "-r", "average"]
    shell(PROGRAM, "--kernel", "slope", *asked, "dem.tif", "job.rasterproc")
    shell(PROGRAM, "--kernel", "slope", "dem.tif", "whole.tif")
    assert "Overviews" not in shell("gdalinfo", *opened, "job.rasterproc")
    shell(*shrink, *opened, "job.rasterproc", "small.tif")
    shell(*shrink, "whole.tif", "wanted.tif")
    assert_same(read("small.tif"), read("wanted.tif"))


def test_opencl_starts_only_at_the_first_read():
    shell(PROGRAM, "--kernel", "slope", "dem.tif", "job.rasterproc")
    assert (
        "libpocl"
        not in subprocess.run(
            ["gdalinfo", "job.rasterproc"],
            env=os.environ | {"LD_DEBUG": "libs"},
            capture_output=True,
            text=True,
            check=True,
        ).stderr
    )
    assert "matches 'none'" in refusal_of(
        "gdal_translate", "-oo", "DEVICE=none", "job.rasterproc", "a.tif"
    )


def test_a_kernel_file_is_not_run_without_the_opt_in():
    Path("slow.cl").write_text(SLOW)
    shell(PROGRAM, "--kernel", "slow.cl", "dem.tif", "job.rasterproc")
    assert "RASTERPROC_ENABLE_KERNEL_FILES=YES" in refusal_of("gdalinfo", "job.rasterproc")
    assert "Size is 700, 600" in shell(
        "gdalinfo", "job.rasterproc", RASTERPROC_ENABLE_KERNEL_FILES="YES"
    )


def test_a_vrt_may_hold_a_job_on_a_folder():
    write_tiles("tiles", terrain())
    write("tiles/third.tif", terrain()[:, :30])
    save_and_run("--kernel", "slope", "tiles")
    shell("gdalbuildvrt", "outer.vrt", "job.rasterproc")
    shell("timeout", 60, "gdal_translate", "outer.vrt", "copy.tif")
    assert_same(read("copy.tif"), read("whole.tif"))


def test_the_program_still_reads_a_job_file_itself():
    save_and_run("--kernel", "slope", "dem.tif")
    shell(PROGRAM, "--calc", "A", "job.rasterproc", "copy.tif", RASTERPROC_DEVICE="none")
    assert_same(read("copy.tif"), read("whole.tif"))


def test_the_installed_driver_finds_its_library(prefix):
    folder = next(prefix.rglob("gdal_rasterproc.so")).parent
    assert "rasterproc -raster-" in shell("gdalinfo", "--formats", GDAL_DRIVER_PATH=folder)
    assert str(prefix) in shell("ldd", folder / "gdal_rasterproc.so")

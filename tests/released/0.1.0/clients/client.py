"""A script that uses all of the Python API of release 0.1.0, and checks what it gets.

It runs in a folder that holds copies of inputs/ and kernels/.
"""

import pickle
import warnings
from pathlib import Path

import dask.array as da
import distributed
import numpy as np
import rasterio
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.transform import Affine
from rasterio.windows import Window

import rasterproc
from rasterproc import Kernel, Step

# It rises by 2 with each column, which on cells of 2 m is a slope of 45 degrees.
RAMP = np.tile(np.arange(0, 16, 2, dtype="float32"), (6, 1))
TWO_METRES = (500_000, 2, 0, 5_000_000, 0, -2)


def read(path, band=1):
    with rasterio.open(path) as file:
        return file.read(band, masked=True).astype("float32").filled(np.nan)


def assert_slope(degrees, wanted=45):
    assert_allclose(np.asarray(degrees)[..., 1:-1, 1:-1], wanted, atol=1e-3)


def assert_raises(category, function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except category:
        return
    raise AssertionError(f"no {category.__name__}")


def descriptions():
    names = {"BudgetError", "DeviceError", "Error", "InputError", "KernelError", "OutputError"}
    names |= {"UsageError", "RasterWarning", "Kernel", "Step", "Progress", "Report"}
    names |= {"apply", "devices", "kernels", "plan", "run"}
    assert names <= set(rasterproc.__all__) & set(dir(rasterproc))
    assert isinstance(rasterproc.__version__, str)
    assert rasterproc.kernels()["svf"].info["name"] == "svf"
    assert rasterproc.devices()[0]["index"] == 0
    assert rasterproc.devices("0") == rasterproc.devices(like="0") == rasterproc.devices()[:1]


def kernels():
    outputs = Kernel(Path("types.cl")).info["outputs"]
    assert len(outputs) == 11 and all(each["name"] == "as_" + each["type"] for each in outputs[1:])
    assert outputs[0]["classes"][0]["colour"] == [0, 90, 200]
    assert not Kernel("plain_bare.cl", "staged").info["parameters"]
    assert len(Kernel(name="plain_bare.cl", entry="rise").info["parameters"]) == 3
    text = Path("plain_bare.cl").read_text()
    assert Kernel.from_source(text, "mine", "rise").info["name"] == "mine"
    assert Kernel.from_source(source=text, name="mine", entry="staged").info["name"] == "mine"
    assert Kernel.from_source(Path("lean.cl").read_text()).info["edge"] == "nodata"
    difference = Kernel.from_expression(expression="A - B")
    assert pickle.loads(pickle.dumps(difference)).info == difference.info
    assert_array_equal(rasterproc.apply(difference, 3 * RAMP, RAMP), 2 * RAMP)


def steps():
    lean = Step("lean.cl", {"gain": 0.5}, span=2, negated=True, side="left", edge="clamp")
    assert rasterproc.apply(lean, RAMP)[0, :3].tolist() == [0, 1, 2]
    both = rasterproc.apply("lean.cl", RAMP, gain=3, outputs=["rise", "fall"], edge="mirror")
    assert both[:, 0, -1].tolist() == [-6, 6]
    staged = Kernel("plain_bare.cl", "staged")
    assert rasterproc.apply(staged, RAMP, halo=1)[0, 0] == 2
    assert rasterproc.apply(Step(staged, halo=(1, 1)), RAMP)[0, 0] == 2
    chain = [Step("lean.cl", outputs="fall"), Kernel.from_expression("A"), Path("lean.cl")]
    assert rasterproc.apply(chain, RAMP**2)[0, 0] == -8
    assert rasterproc.apply("convolve", RAMP, weights=np.array([[-1, 0, 2]]))[0, 1] == 8


def arrays():
    apply = rasterproc.apply
    assert_slope(apply("slope", RAMP.tolist(), cell_size=2, precision="single"))
    assert_slope(apply("slope", np.stack([RAMP, -RAMP]), cell_size=(2, 5)))
    assert_slope(apply("slope", RAMP, transform=Affine.from_gdal(*TWO_METRES), crs="EPSG:32632"))
    assert_slope(
        apply("slope", RAMP, geotransform=TWO_METRES, crs=32632, height_unit="ft"), 16.9512
    )
    assert apply("slope", RAMP, window=(1, 1, 3, 2)).shape == (2, 3)

    whole = apply("slope", RAMP, cell_size=2, dtype="uint8", nodata=200, src_nodata=14)
    assert whole.dtype == np.uint8 and whole[1].tolist() == [200, 45, 45, 45, 45, 45, 200, 200]
    assert apply("slope", RAMP, nodata="none").mask[0, 0]
    assert apply("slope", np.ma.masked_equal(RAMP, 14)).mask[1, 6]

    told = []
    apply("slope", RAMP, progress=lambda done, total: told.append((done, total)))
    assert told[-1] == (48, 48)


def labelled_and_lazy_arrays():
    axes = {"y": 5_000_000 - 2.0 * np.arange(6), "x": 500_000 + 2.0 * np.arange(8)}
    packed = xr.DataArray(
        RAMP / 2, axes, ("y", "x"), attrs={"scale_factor": 2, "crs": "EPSG:32632"}
    )
    slope = rasterproc.apply("slope", packed, precision="single")
    assert slope.dims == packed.dims and slope.attrs["units"] == "degree"
    assert_slope(slope)

    lazy = rasterproc.apply("slope", da.from_array(RAMP, chunks=4), cell_size=2)
    assert isinstance(lazy, da.Array)
    assert_slope(lazy.compute())


def files():
    told = []
    progress: rasterproc.Progress = lambda done, total: told.append(done == total)  # noqa: E731
    report: rasterproc.Report = rasterproc.run("slope", "dem.tif", "slope.tif", progress=progress)
    assert told[-1] and report["seconds"]["total"] > 0
    assert_array_equal(read("slope.tif"), rasterproc.apply("slope", read("dem.tif"), cell_size=2))

    report = rasterproc.run(
        kernel=Kernel.from_expression("A - B"),
        inputs=[Path("bands.tif"), "bands.tif"],
        output=Path("slope.tif"),
        band=[2, 3],
        src_nodata=[-1, 2],
        open_options={"GEOREF_SOURCES": "NONE"},
        window=Window(2, 4, 10, 4),
        format="GTiff",
        creation_options={"BLOCKXSIZE": 16, "BLOCKYSIZE": 32},
        dtype=np.int16,
        nodata=-5,
        compress=True,
        overwrite=True,
        preview="slope.png",
        resume=True,
        device="auto",
        device_memory="64M",
        host_memory=2**28,
        tile=(8, 4),
        threads=1,
        storage="buffer",
        precision="single",
        check=True,
    )
    assert (report["tile"], report["threads"], report["storage"]) == ([8, 4], 1, "buffer")
    assert (report["device_ceiling_bytes"], report["host_ceiling_bytes"]) == (2**26, 2**28)
    second, third = (read("bands.tif", band)[4:8, 2:12] for band in (2, 3))
    assert_array_equal(read("slope.tif"), np.where(third == 2, np.nan, second - third))
    with rasterio.open("slope.tif") as file:
        assert (file.dtypes, file.nodata, file.crs) == (("int16",), -5, None)
        assert (file.block_shapes, file.profile["compress"]) == ([(32, 16)], "zstd")
    assert Path("slope.png").exists()

    assert rasterproc.plan("slope", "dem.tif", tile=8)["tile"] == [8, 8]
    planned = rasterproc.plan(kernel="slope", inputs=["dem.tif"], output="planned.tif")
    assert planned["raster"] == [20, 14] and not Path("planned.tif").exists()


def cluster():
    local = {"processes": False, "n_workers": 1, "scheduler_port": 0, "dashboard_address": None}
    with distributed.Client(host="127.0.0.1", protocol="tcp://", **local) as client:
        report = rasterproc.run("slope", "dem.tif", "parts.vrt", client=client, part_size=10)
        assert (report["parts"], report["parts_skipped"], len(report["reports"])) == (4, 0, 4)
        assert report["warnings"] == [] and report["seconds"]["total"] > 0
        report = rasterproc.run("slope", "dem.tif", "parts.vrt", client=client, part_size=(10, 10))
        assert report["parts_skipped"] == 4
    assert_array_equal(read("parts.vrt"), rasterproc.apply("slope", read("dem.tif"), cell_size=2))


def errors():
    job = rasterproc.run, "slope", "dem.tif", "out.tif"
    for category in rasterproc.UsageError, ValueError, rasterproc.Error:
        assert_raises(category, *job, unit="no such unit")
    for category in rasterproc.InputError, OSError, rasterproc.Error:
        assert_raises(category, rasterproc.run, "slope", "absent.tif", "out.tif")
    for category in rasterproc.OutputError, OSError, rasterproc.Error:
        assert_raises(category, rasterproc.run, "slope", "dem.tif", "absent/out.tif")
    for category in rasterproc.KernelError, rasterproc.Error:
        assert_raises(category, Kernel.from_source, "//! rasterproc 1\n//! 42\n")
    for category in rasterproc.BudgetError, rasterproc.Error:
        assert_raises(category, *job, device_memory=1)
    for category in rasterproc.DeviceError, rasterproc.Error:
        assert_raises(category, *job, device="no such device")
    assert_raises(ZeroDivisionError, *job, progress=lambda done, total: 1 / 0)

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        rasterproc.apply("slope", np.where(RAMP == 0, np.float32(-9999), RAMP))
    assert any(each.category is rasterproc.RasterWarning for each in caught)
    assert issubclass(rasterproc.RasterWarning, UserWarning)


if __name__ == "__main__":
    descriptions()
    kernels()
    steps()
    arrays()
    labelled_and_lazy_arrays()
    files()
    cluster()
    errors()

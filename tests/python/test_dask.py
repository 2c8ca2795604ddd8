import os
import signal
import time
from pathlib import Path

import dask
import dask.array as da
import distributed
import numpy as np
import pytest
import rasterio
import xarray as xr

import rasterproc
from rasterproc import Kernel, Step, apply
from support import (
    DEGREES,
    SLOW,
    UTM,
    assert_same,
    read,
    terrain,
    write,
    write_tiles,
    write_triangle,
)

CHAIN = [Step("focal", radius=9, edge="mirror"), "slope"]


@pytest.fixture(scope="module")
def client():
    """Three worker processes on two devices."""
    with (
        distributed.LocalCluster(
            n_workers=3,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            memory_limit="2GiB",
            env={"POCL_DEVICES": "cpu cpu" if pocl_version() >= 4 else "pthread pthread"},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


def pocl_version():
    return int(rasterproc.devices(like="cpu")[0]["driver"].split(".")[0])


@pytest.mark.parametrize("chunks", [(30, 40), (4, 90), ((1, 60, 9), (88, 2)), -1])
def test_chunked_arrays_give_the_same_bits_as_whole_ones(chunks):
    cells = terrain()
    lazy = apply(CHAIN, da.from_array(cells, chunks), **DEGREES)
    assert_same(lazy.compute(), apply(CHAIN, cells, **DEGREES))


def test_a_halo_may_be_wider_than_the_raster():
    cells = terrain(6, 50)
    assert_same(apply(CHAIN, da.from_array(cells, 2), **UTM).compute(), apply(CHAIN, cells, **UTM))


def test_dask_computes_lazily_and_only_the_chunks_needed():
    computed = []

    def note(block, block_id=None):
        computed.append(block_id)
        return block

    cells = da.from_array(terrain(), 10).map_blocks(note, meta=np.empty((0, 0), np.float32))
    lazy = apply("hillshade", xr.DataArray(cells), cell_size=2)
    assert (lazy.dtype, lazy.chunks, computed) == (np.uint8, cells.chunks, [])
    assert_same(lazy[:10, :10].values, apply("hillshade", terrain(), cell_size=2)[:10, :10])
    assert sorted(computed) == [(0, 0), (0, 1), (1, 0), (1, 1)]


def test_lazy_arrays_support_layers_outputs_masks_windows_and_several_inputs():
    stack = np.ma.masked_greater(np.stack([terrain(seed=seed) for seed in range(3)]), 540)
    names = [output["name"] for output in Kernel("svf").info["outputs"]][:2]
    chain = [Kernel.from_expression("A - B"), Step("svf", radius=4, outputs=names)]
    options = {"window": (5, 6, 60, 50), "cell_size": 2}
    lazy = apply(chain, da.from_array(stack, (2, 30, 40)), stack[::-1], **options)
    wanted = apply(chain, stack, stack[::-1], **options)
    assert lazy.shape == (2, 3, 50, 60)
    assert_same(lazy.compute().filled(-1), wanted.filled(-1))


def test_workers_compute_an_array(client):
    cells = terrain()
    lazy = apply(CHAIN, da.from_array(cells, 32), device="cpu", **DEGREES)
    assert_same(client.compute(lazy).result(), apply(CHAIN, cells, device="cpu", **DEGREES))


def test_workers_in_this_process_leave_its_default_scheduler_alone():
    loopback = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.Client(processes=False, set_as_default=False, **loopback) as threads:
        lazy = apply("tpi", da.from_array(terrain(), 40))
        assert_same(threads.compute(lazy).result(), apply("tpi", terrain()))
        assert dask.config.get("scheduler", None) is None
        assert len(threads.cluster.scheduler.clients.keys() - {"fire-and-forget"}) == 1


def test_a_job_over_a_set_a_grid_and_a_cutline_is_cut_into_parts(client):
    tiles = write_tiles("tiles", terrain())
    Path("list.txt").write_text("\n".join(map(str, tiles)))
    keywords = {"resolution": 3, "cutline": write_triangle("area.geojson"), "overwrite": True}
    rasterproc.run("color_relief", "tiles", "whole.tif", **keywords)
    for source in "tiles/*.tif", "@list.txt", {"band": tiles}:
        rasterproc.run("color_relief", source, "a.vrt", client=client, part_size=20, **keywords)
        with rasterio.open("a.vrt") as got, rasterio.open("whole.tif") as wanted:
            assert (got.transform, got.colorinterp) == (wanted.transform, wanted.colorinterp)
            assert_same(got.read(), wanted.read())
    with pytest.raises(rasterproc.UsageError, match="writes one VRT"):
        rasterproc.run("slope", "tiles", "slopes/{name}.tif", client=client)


@pytest.mark.parametrize("grid", [UTM, DEGREES])
def test_parts_give_the_bits_of_one_run_and_are_skipped_the_next_time(client, grid):
    write("dem.tif", terrain(), grid)
    rasterproc.run(CHAIN, "dem.tif", "one.tif", device="cpu")
    options = {"client": client, "part_size": (40, 32), "compress": True, "device": "cpu"}
    report = rasterproc.run(CHAIN, "dem.tif", "out.vrt", **options)
    assert (report["parts"], report["parts_skipped"]) == (9, 0)
    assert_same(read("out.vrt"), read("one.tif"))

    next(Path("out.parts").glob("*/32_40.tif")).unlink()
    told = []
    report = rasterproc.run(
        CHAIN, "dem.tif", "out.vrt", progress=lambda *n: told.append(n), **options
    )
    assert [part["window"] for part in report["reports"]] == [[40, 32, 40, 32]]
    assert told == [(6300 - 40 * 32, 6300), (6300, 6300)]
    assert_same(read("out.vrt"), read("one.tif"))


def test_a_path_through_a_link_means_the_same_on_the_workers(client):
    Path("real/inner").mkdir(parents=True)
    Path("link").symlink_to("real/inner")
    write("dem.tif", terrain(seed=5))
    write("real/dem.tif", terrain())
    report = rasterproc.run("tpi", "link/../dem.tif", "link/../out.vrt", client=client)
    assert_same(read("real/out.vrt"), apply("tpi", terrain()))
    assert report["seconds"]["total"] > report["reports"][0]["seconds"]["total"]
    with pytest.raises(rasterproc.UsageError, match="a run with a `client`"):
        rasterproc.run("tpi", "dem.tif", "out.vrt")


def test_weights_changed_during_a_run_leave_no_wrong_part(client):
    write("dem.tif", terrain())
    weights = Path("weights.txt")
    weights.write_text("1 2 1")
    job = Step("convolve", weights=weights), "dem.tif", "out.vrt"

    def change(done, total):
        Path("new.txt").write_text("1 5 1")
        os.replace("new.txt", weights)

    with pytest.raises(rasterproc.InputError, match="is not what it was"):
        rasterproc.run(*job, client=client, part_size=10, progress=change)
    Path("new.txt").write_text("1 2 1")
    os.replace("new.txt", weights)
    rasterproc.run(*job, client=client, part_size=10)
    assert_same(read("out.vrt"), apply(job[0], terrain()))


def test_workers_spread_over_the_devices_and_share_their_budgets(client):
    write("dem.tif", terrain())
    options = {"client": client, "part_size": 10, "device": "cpu"}
    report = rasterproc.run("slope", "dem.tif", "a.vrt", device_memory="60M", **options)
    shares = {
        (part["device"]["index"], part["device_ceiling_bytes"] >> 20, part["host_ceiling_bytes"])
        for part in report["reports"]
    }
    assert [share[1:] for share in sorted(shares)] == [(30, 1 << 30), (60, 1 << 30)]

    reports = rasterproc.run("slope", "dem.tif", "b.vrt", **options)["reports"]
    shared = min(reports, key=lambda part: part["device"]["index"])
    assert shared["device_ceiling_bytes"] < shared["device"]["memory_bytes"] / 2


def test_a_failure_on_a_worker_is_raised_and_leaves_no_output(client):
    os.truncate(write("dem.tif", terrain(300, 300)), 200_000)
    with pytest.raises(rasterproc.InputError, match="dem.tif"):
        rasterproc.run("slope", "dem.tif", "out.vrt", client=client, part_size=100)
    assert not os.path.exists("out.vrt")
    with pytest.raises(rasterproc.UsageError, match="must end in .vrt"):
        rasterproc.run("slope", "dem.tif", "out.tif", client=client)


def test_stopping_a_run_stops_the_workers(client):
    def give_up_once_begun(done, total):
        while not list(Path().glob("out.parts/*/*partial/journal")):
            time.sleep(0.05)
        raise KeyboardInterrupt

    write("dem.tif", terrain(2000, 2000))
    slow = Kernel.from_source(SLOW)
    with pytest.raises(KeyboardInterrupt):
        rasterproc.run(slow, "dem.tif", "out.vrt", client=client, progress=give_up_once_begun)
    for _ in range(600):  # the part would take an hour
        if not any(client.run(lambda dask_worker: dask_worker.state.executing_count).values()):
            return
        time.sleep(0.1)
    raise AssertionError("the part is still being computed")


def writer_of_a_part(workers):
    """Waits until one of these processes is in the middle of a part, and returns it frozen."""
    for _ in range(2000):
        for worker in workers:
            os.kill(worker, signal.SIGSTOP)
            time.sleep(0.005)
            files = [os.path.realpath(link) for link in Path(f"/proc/{worker}/fd").iterdir()]
            if any(name.endswith("partial/blocks") for name in files):
                return worker
            os.kill(worker, signal.SIGCONT)
    raise AssertionError("no worker is writing")


def test_a_worker_may_be_killed_midway(client):
    write("dem.tif", terrain(24, 96), DEGREES)
    chain = ["slope", Kernel.from_source(SLOW)]
    workers = list(client.run(os.getpid).values())
    killed = []

    def kill_one(done, total):
        if done > 0 and not killed:
            killed.append(writer_of_a_part(workers))
            os.kill(killed[0], signal.SIGKILL)
            assert not os.path.exists("out.vrt")

    options = {"client": client, "part_size": 12, "device": "cpu", "progress": kill_one}
    rasterproc.run(chain, "dem.tif", "out.vrt", **options)
    rasterproc.run(chain, "dem.tif", "one.tif", device="cpu")
    assert_same(read("out.vrt"), read("one.tif"))
    assert killed[0] not in client.run(os.getpid).values()
    assert {path.suffix for path in Path("out.parts").glob("*/*")} == {".tif"}


def test_chunks_of_a_global_grid_have_no_seam_and_may_be_empty():
    cells = terrain(45, 90)
    cells[:10] = np.nan
    globe = {"geotransform": (-180, 4, 0, 90, 0, -4), "crs": 4326}
    lazy = apply("slope", da.from_array(cells, (8, 20)), **globe).compute()
    assert_same(lazy, apply("slope", cells, **globe))
    assert np.isfinite(lazy[:, 0]).any()
    assert_same(apply("tpi", da.from_array(cells, 8)).compute(), apply("tpi", cells))


def test_only_a_mosaic_that_is_all_missing_warns(client):
    cells = terrain()
    cells[:40] = np.nan
    rasterproc.run("tpi", write("in.tif", cells), "a.vrt", client=client, part_size=32)
    with pytest.warns(rasterproc.RasterWarning, match="b.vrt has no valid cell"):
        rasterproc.run("tpi", "in.tif", "b.vrt", client=client, part_size=32, window=(0, 0, 90, 30))


def test_coarser_levels_and_places_give_the_same_bits_in_chunks_and_parts(client):
    cells, far = terrain(40, 700), Step("sun", day=355, radius=600, directions=8)
    wanted = apply(far, cells, device="cpu", **DEGREES)
    lazy = apply(far, da.from_array(cells, (25, 333)), device="cpu", **DEGREES)
    assert_same(lazy.compute(), wanted)
    write("dem.tif", cells, DEGREES)
    rasterproc.run(far, "dem.tif", "out.vrt", client=client, part_size=(333, 25), device="cpu")
    assert_same(read("out.vrt"), wanted)


def test_operations_on_the_whole_raster_are_refused_in_pieces(client):
    with pytest.raises(rasterproc.UsageError, match="whole raster"):
        apply("fill_depressions", da.from_array(terrain(), 40))
    with pytest.raises(rasterproc.UsageError, match="whole raster"):
        rasterproc.run("hand", write("dem.tif", terrain()), "out.vrt", client=client)
    assert os.listdir() == ["dem.tif"]


def test_a_clusters_table_has_the_digits_of_one_machines(client):
    write("dem.tif", terrain(700, 1100))
    chain = ["slope", Step("zonal", zones=write_triangle("zone.geojson"), stat="mean,median")]
    wanted, told = rasterproc.run(chain, "dem.tif"), []
    got = rasterproc.run(
        chain, "dem.tif", client=client, part_size=512, progress=lambda *now: told.append(now)
    )
    assert got == wanted and wanted["mean"] > 0
    assert told[-1] == (700 * 1100, 700 * 1100)
    rasterproc.run("zonal", "dem.tif", "whole.csv", stat="p10,stddev")
    rasterproc.run("zonal", "dem.tif", "parts.csv", stat="p10,stddev", client=client, part_size=512)
    assert Path("parts.csv").read_text() == Path("whole.csv").read_text()
    lines = [rasterproc.run("contours", "dem.tif", levels=500, client=c) for c in (client, None)]
    assert lines[0]["geometry"].tolist() == lines[1]["geometry"].tolist() != []
    with pytest.raises(rasterproc.UsageError, match="piece by piece"):
        rasterproc.contours(da.from_array(terrain(), 32), interval=50, cell_size=2)

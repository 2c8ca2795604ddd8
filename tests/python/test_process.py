"""The module in a process with other threads, other libraries and signals."""

import concurrent.futures
import functools
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import rasterproc
from support import SLOW, assert_same, shell, terrain, write


def test_progress_is_reported_on_the_calling_thread():
    told = []
    write("dem.tif", terrain(600, 600))
    rasterproc.run(
        "slope", "dem.tif", "out.tif", progress=lambda *n: told.append((*n, threading.get_ident()))
    )
    assert told == sorted(told)
    assert told[-1] == (360_000, 360_000, threading.get_ident())


def test_an_exception_in_the_progress_callback_stops_the_job():
    def refuse(done, total):
        assert done < total
        raise LookupError

    write("dem.tif", terrain(2000, 2000))
    with pytest.raises(LookupError):
        rasterproc.run(rasterproc.Kernel.from_source(SLOW), "dem.tif", "out.tif", progress=refuse)
    assert os.listdir() == ["dem.tif"]


def test_ctrl_c_stops_a_job_that_would_take_an_hour():
    write("dem.tif", terrain(2000, 2000))
    script = f"""import rasterproc, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    rasterproc.run(rasterproc.Kernel.from_source({SLOW!r}), "dem.tif", "out.tif", device="cpu")
except KeyboardInterrupt:
    print(rasterproc.apply("slope", [[1.0] * 3] * 3)[1, 1])
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as python:
        try:
            while not os.path.exists("out.tif.rasterproc-partial/journal"):
                assert python.poll() is None
                time.sleep(0.05)
            python.send_signal(signal.SIGINT)
            assert python.communicate(timeout=60)[0] == b"0.0\n"
        finally:
            python.kill()
    assert os.listdir() == ["dem.tif"]


def test_threads_share_the_engine():
    grounds = [terrain(seed=seed) for seed in range(24)]
    slope = functools.partial(rasterproc.apply, "slope", cell_size=2)
    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        results = list(pool.map(slope, grounds))
    assert_same(np.stack(results), slope(np.stack(grounds)))


@pytest.mark.parametrize("modules", ["rasterio, rasterproc", "rasterproc, rasterio"])
def test_two_gdals_work_side_by_side(modules):
    write("dem.tif", terrain())
    script = f"""import {modules}
with rasterio.Env(), rasterio.open("dem.tif") as dem:
    rasterproc.run("slope", "dem.tif", "out.tif")
    slopes = rasterproc.apply("slope", dem.read(1, masked=True), transform=dem.transform, crs=32632)
    with rasterio.open("out.tif") as out:
        print(out.crs.to_epsg(), (out.read(1, masked=True) == slopes).all())
print(len({{line.split()[-1] for line in open("/proc/self/maps") if "/libgdal" in line}}))
"""
    assert shell(sys.executable, "-c", script).split() == ["32632", "True", "2"]


def test_interpreter_exit_stops_jobs_in_daemon_and_dask_threads():
    script = f"""import atexit, signal, threading, time
atexit.register(lambda: print(rasterproc.apply("slope", [[1.0] * 3] * 3)[1, 1]))
import dask.array, numpy, rasterproc
signal.signal(signal.SIGINT, signal.default_int_handler)
slow, begun = rasterproc.Kernel.from_source({SLOW!r}), threading.Event()
def work():
    rasterproc.apply(slow, numpy.ones((2000, 2000), "f4"), progress=lambda *_: begun.set())
threading.Thread(target=work, daemon=True).start()
begun.wait()
def interrupt_once_both_run():
    while [thread.name for thread in threading.enumerate()].count("rasterproc") < 2:
        time.sleep(0.05)
    time.sleep(0.2)
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
threading.Thread(target=interrupt_once_both_run).start()
try:
    rasterproc.apply(slow, dask.array.ones((2000, 4000), dtype="f4", chunks=2000)).compute()
except KeyboardInterrupt:
    pass
"""
    assert shell("timeout", 100, sys.executable, "-c", script) == "0.0\n"


def test_a_forked_child_gets_an_error_that_recommends_spawn():
    script = """import multiprocessing, rasterproc
rasterproc.apply("slope", [[1.0]])
with multiprocessing.get_context("fork").Pool(1) as pool:
    try:
        pool.apply(rasterproc.apply, ("slope", [[1.0]]))
    except rasterproc.DeviceError as error:
        print(error)
"""
    assert "spawn" in shell(sys.executable, "-c", script)

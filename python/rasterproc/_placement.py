"""Which device a worker of Dask takes, and how much of it and of its host."""

import contextlib
import dataclasses
import functools
import os
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

from rasterproc import _native
from rasterproc._engines import devices
from rasterproc._request import Request

_SECONDS_BETWEEN_COUNTS = 5

_device_lock = threading.Lock()


def _this_worker() -> Any:
    try:
        return sys.modules["distributed"].get_worker()
    except (KeyError, ValueError):
        return None


@functools.lru_cache(maxsize=1)
def _workers_on_host(worker: Any, _period: int) -> list[str]:
    """Returns the workers on `worker`'s host, in an order that all of them agree on."""
    from distributed.comm.addressing import get_address_host
    from distributed.utils import sync

    # Not through get_client(), whose client would become the default scheduler of this process.
    everyone = sync(worker.loop, worker.scheduler.ncores)
    host = get_address_host(worker.address)
    return sorted({worker.address, *(each for each in everyone if get_address_host(each) == host)})


def _is_exiting() -> bool:
    """Whether Python is exiting. `atexit` is too late: it runs after Dask's threads have ended."""
    return getattr(threading, "_SHUTTING_DOWN", False)


def _bytes_in(request: Request, option: str) -> int | None:
    size = request.options.get(option)
    return None if size is None else _native.parse_bytes(str(size))


@contextlib.contextmanager
def placed(request: Request) -> Iterator[Request]:
    """Yields the request, limited on a Dask worker to its share, one task at a time.

    Dask cannot interrupt a task, so the request also says how to tell that no one wants it.
    """
    worker = _this_worker()
    if worker is None:
        yield dataclasses.replace(request, is_abandoned=_is_exiting)
        return
    task = worker.state.tasks.get(worker.get_current_task())
    request = dataclasses.replace(
        request, is_abandoned=lambda: task is None or task.state == "cancelled"
    )
    with _device_lock:
        workers = _workers_on_host(worker, int(time.monotonic() / _SECONDS_BETWEEN_COUNTS))
        twins = devices(like=request.device)
        number = workers.index(worker.address) % len(twins)
        sharers = len(workers[number :: len(twins)])
        device_bytes = _bytes_in(request, "device_memory") or twins[number]["memory_bytes"] * 7 // 8
        host_bytes = _bytes_in(request, "host_memory")
        own_host_bytes = (worker.memory_manager.memory_limit or 0) // 2 or None
        yield request.but(
            device=twins[number]["index"],
            device_memory=max(device_bytes // sharers, 1),
            host_memory=max(host_bytes // len(workers), 1) if host_bytes else own_host_bytes,
            threads=request.options.get("threads", max((os.cpu_count() or 1) // len(workers), 1)),
        )

"""The process's engines, one for each device, and waiting for them in a way that Ctrl-C ends."""

import concurrent.futures
import json
import os
import threading
from collections.abc import Callable
from typing import Any, TypeAlias

from rasterproc import _native
from rasterproc._errors import DeviceError

Report: TypeAlias = dict[str, Any]
Progress: TypeAlias = Callable[[int, int], object]

_POLL_SECONDS = 0.05

_lock = threading.Lock()
_engines: dict[str, _native.Engine] = {}
_started_in: int | None = None
_helpers = concurrent.futures.ThreadPoolExecutor(max_workers=256, thread_name_prefix="rasterproc")


def _note_start() -> None:
    global _started_in
    _started_in = _started_in or os.getpid()
    if _started_in != os.getpid():
        raise DeviceError(
            "this process was forked from one that had started OpenCL, whose threads it lacks; "
            'use multiprocessing.get_context("spawn")'
        )


def devices(like: str | None = None) -> list[dict[str, Any]]:
    """The OpenCL devices, as from `--list-devices --json`.

    With `like`, only the one that `device=like` stands for and, unless that is an index, its twins.
    """
    _note_start()
    found: list[dict[str, Any]] = json.loads(_native.list_devices())
    if like is None:
        return found
    chosen = found[_native.choose_device(like)]
    traits = ["index"] if like == str(chosen["index"]) else ["platform", "name", "driver"]
    return [each for each in found if all(each[key] == chosen[key] for key in traits)]


def engine_for(device: str) -> _native.Engine:
    _note_start()
    with _lock:
        if device not in _engines:
            _engines[device] = _native.Engine(device)
        return _engines[device]


def execute(
    job: _native.Job, device: str, progress: Progress | None = None, *, only_plan: bool = False
) -> Report:
    engine = engine_for(device)
    work = engine.plan if only_plan else engine.run
    watch = _native.Watch()
    if progress is None and threading.current_thread() is not threading.main_thread():
        text = work(job, watch)
    else:
        text = _wait_for(_helpers.submit(work, job, watch), watch, progress)
    report: Report = json.loads(text)
    return report


def _wait_for(
    work: concurrent.futures.Future[str], watch: _native.Watch, progress: Progress | None
) -> str:
    """Python runs signal handlers only on the main thread, and only while that is in Python."""
    try:
        told, is_done = (0, 0), False
        while not is_done:
            is_done = bool(concurrent.futures.wait([work], _POLL_SECONDS).done)
            if progress is not None and (now := watch.progress()) != told:
                progress(*now)
                told = now
    except BaseException:
        watch.stop()
        concurrent.futures.wait([work])
        raise
    return work.result()

"""The process's engines, one for each device."""

import json
import threading
from typing import Any

from rasterproc import _native

_lock = threading.Lock()
_engines: dict[str, _native.Engine] = {}


def devices(like: str | None = None) -> list[dict[str, Any]]:
    """The OpenCL devices, as from `--list-devices --json`.

    With `like`, only the one that `device=like` stands for and, unless that is an index, its twins.
    """
    found: list[dict[str, Any]] = json.loads(_native.list_devices())
    if like is None:
        return found
    chosen = found[_native.choose_device(like)]
    traits = ["index"] if like == str(chosen["index"]) else ["platform", "name", "driver"]
    return [each for each in found if all(each[key] == chosen[key] for key in traits)]


def self_test(device: str = "auto") -> dict[str, Any]:
    """Tries every built-in kernel on a device against known answers, as `--self-test --json`."""
    result: dict[str, Any] = json.loads(_native.self_test(device))
    return result


def engine_for(device: str) -> _native.Engine:
    with _lock:
        if device not in _engines:
            _engines[device] = _native.Engine(device)
        return _engines[device]

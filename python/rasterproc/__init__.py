"""Runs OpenCL kernels over rasters of any size.

`run` writes files, `open` computes windows of them on demand, and `apply` takes arrays. Each
built-in kernel is a function of arrays too, such as `slope`.
"""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from rasterproc._apply import apply, calc
from rasterproc._engines import devices, self_test
from rasterproc._errors import (
    BudgetError,
    DeviceError,
    Error,
    InputError,
    KernelError,
    OutputError,
    OutputInUseError,
    RasterWarning,
    UsageError,
)
from rasterproc._features import Features
from rasterproc._files import plan, run
from rasterproc._functions import function_for as _function_for
from rasterproc._kernels import Kernel, Step, kernels
from rasterproc._native import built_in_names as _built_in_names
from rasterproc._native import version as _version
from rasterproc._prepared import PreparedJob
from rasterproc._prepared import open as open  # not in __all__, where it would hide the built-in
from rasterproc._running import Progress, Report
from rasterproc._tables import Shape, Table

__version__ = _version()

__all__ = [
    "BudgetError",
    "DeviceError",
    "Error",
    "Features",
    "InputError",
    "Kernel",
    "KernelError",
    "OutputError",
    "OutputInUseError",
    "PreparedJob",
    "Progress",
    "RasterWarning",
    "Report",
    "Shape",
    "Step",
    "Table",
    "UsageError",
    "apply",
    "calc",
    "devices",
    "kernels",
    "plan",
    "run",
    "self_test",
]

if TYPE_CHECKING:
    from rasterproc._built_ins import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        if name not in _built_in_names():
            raise AttributeError(f"module 'rasterproc' has no attribute '{name}'")
        globals()[name] = _function_for(name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *_built_in_names()})


if "xarray" in sys.modules:
    importlib.import_module("rasterproc.xarray")

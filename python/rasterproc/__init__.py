"""Runs OpenCL kernels over rasters of any size: files with `run`, and arrays with `apply`."""

from rasterproc._apply import apply
from rasterproc._engines import devices, self_test
from rasterproc._errors import (
    BudgetError,
    DeviceError,
    Error,
    InputError,
    KernelError,
    OutputError,
    RasterWarning,
    UsageError,
)
from rasterproc._files import plan, run
from rasterproc._kernels import Kernel, Step, kernels
from rasterproc._native import version as _version
from rasterproc._running import Progress, Report

__version__ = _version()

__all__ = [
    "BudgetError",
    "DeviceError",
    "Error",
    "InputError",
    "Kernel",
    "KernelError",
    "OutputError",
    "Progress",
    "RasterWarning",
    "Report",
    "Step",
    "UsageError",
    "apply",
    "devices",
    "kernels",
    "plan",
    "run",
    "self_test",
]

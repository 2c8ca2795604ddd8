"""Importing this gives each DataArray the accessor `rasterproc`, as in `dem.rasterproc.slope()`."""

from __future__ import annotations

import functools
from typing import Any

import xarray as xr

from rasterproc import _native
from rasterproc._apply import apply, calc
from rasterproc._functions import function_for
from rasterproc._kernels import Kernels


class Accessor:
    """A method for each built-in kernel, which takes the DataArray as its first input."""

    def __init__(self, array: xr.DataArray) -> None:
        self._array = array

    def apply(self, kernel: Kernels, *others: Any, **keywords: Any) -> Any:
        """Runs any kernel or chain, as `rasterproc.apply` does."""
        return apply(kernel, self._array, *others, **keywords)

    def calc(self, expression: str, /, *others: Any, **keywords: Any) -> Any:
        """Arithmetic in which the DataArray is A, as by `rasterproc.calc`."""
        return calc(expression, self._array, *others, **keywords)


def _method_for(name: str) -> Any:
    function = function_for(name)

    @functools.wraps(function)
    def method(self: Accessor, *others: Any, **keywords: Any) -> Any:
        return function(self._array, *others, **keywords)

    return method


for _name in _native.built_in_names():
    setattr(Accessor, _name, _method_for(_name))
xr.register_dataarray_accessor("rasterproc")(Accessor)  # type: ignore[no-untyped-call]

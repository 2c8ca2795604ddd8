"""Parameters such as color_relief's `range`, for a job that is computed in pieces.

The engine measures one that is not given on the whole raster, which no piece can do alone.
"""

from __future__ import annotations

import copy
import dataclasses
import os
from pathlib import Path

import numpy as np

from rasterproc._kernels import Kernel, Step
from rasterproc._request import Request

_COPY = """//! rasterproc 1
//! input {0}
//! output copy_of_{0} real
//! halo 0
real pixel(PIXEL) {{ return {0}(0, 0); }}
"""


def _may_have_percentages(ramp: str) -> bool:
    if os.path.isfile(ramp):
        return b"%" in Path(ramp).read_bytes()
    return "%" in ramp or not any(separator in ramp for separator in " ,\t")


@dataclasses.dataclass(frozen=True)
class Interval:
    """A parameter that is to be the lowest and highest value of what its step takes."""

    step: int
    name: str

    def probe(self, request: Request) -> Request:
        """Returns the request whose result is those values, on the whole raster.

        The engine refuses it if the steps up to this one leave a name or an input unused.
        """
        own = request.steps[self.step]
        copying = Step(Kernel.from_source(_COPY.format(own._kernel.info["inputs"][0]["name"])))
        copying._options = [option for option in own._options if option[0] == "from"]
        # An output's type that is wider than Float32 decides the precision of all steps.
        dtype = request.output_type()
        is_wide = dtype is not None and not np.can_cast(dtype, np.float32)
        whole = request.without_output_options().but(
            window=None, bbox=None, bbox_crs=None, cutline=None, dtype="f8" if is_wide else None
        )
        return dataclasses.replace(whole, steps=[*request.steps[: self.step], copying])

    def given(self, request: Request, lowest: float, highest: float) -> Request:
        """Returns the request with this parameter set. Without a valid cell, lowest > highest."""
        if lowest >= highest:  # the engine takes only ends that differ
            highest = highest if lowest == highest else 1
            lowest = highest - max(abs(highest), 1)
        steps = list(request.steps)
        step = steps[self.step] = copy.copy(steps[self.step])
        step._parameters = {**step._parameters, self.name: f"{lowest!r},{highest!r}"}
        return dataclasses.replace(request, steps=steps)


def intervals_to_measure(request: Request) -> list[Interval]:
    """The intervals that are needed and not given, of kernels that take a single raster."""
    found = []
    for index, step in enumerate(request.steps):
        types = step._kernel._parameter_types
        names = [name for name in types if types[name] == "interval"]
        if not names or step._kernel._takes_stack or len(step._kernel.info["inputs"]) > 1:
            continue
        ramps = [step._parameters.get(name, "") for name in types if types[name] == "ramp"]
        if not ramps or any(map(_may_have_percentages, ramps)):
            found += [Interval(index, name) for name in names if name not in step._parameters]
    return found

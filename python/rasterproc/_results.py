"""What the bands of a result are, and the attributes by which xarray and CF say so."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from rasterproc import _native


@dataclasses.dataclass(frozen=True)
class ResultBand:
    name: str
    unit: str
    classes: Sequence[_native.Class]

    def attributes(self, dtype: np.dtype[Any]) -> dict[str, Any]:
        found: dict[str, Any] = {"units": self.unit} if self.unit else {}
        if labelled := [each for each in self.classes if each[2]]:
            values, colours, labels = zip(*labelled, strict=True)
            found["flag_values"] = np.array(values, dtype)
            found["flag_meanings"] = " ".join(re.sub(r"\s+", "_", label) for label in labels)
            if any(map(any, colours)):
                found["flag_colors"] = " ".join(f"#{bytes(colour).hex()}" for colour in colours)
        return found


@dataclasses.dataclass(frozen=True)
class Result:
    """One output of a job. Its bands share a type, and a nodata value or a mask."""

    dtype: np.dtype[Any]
    nodata: float | None
    has_mask: bool
    bands: Sequence[ResultBand]

    @staticmethod
    def of(bands: Sequence[_native.Band]) -> Result:
        dtype, nodata = bands[0][:2]
        has_mask = nodata is None and len(bands) > 1 and bands[-1][3] == "mask"
        own = bands[:-1] if has_mask else bands
        described = [ResultBand(name, unit, classes) for _, _, unit, name, classes in own]
        return Result(np.dtype(dtype), nodata, has_mask, described)

    @property
    def names(self) -> list[str]:
        return [band.name for band in self.bands]

    @property
    def cannot_be_missing(self) -> bool:
        """Whether nothing could mark a missing cell, as in a copy of a band with no nodata."""
        return self.nodata is None and not self.has_mask and self.names[-1] != "alpha"

    def attributes(self, band: int | None = None) -> dict[str, Any]:
        """Those of one band, or by default those that all bands share."""
        chosen = self.bands if band is None else [self.bands[band]]
        first = chosen[0]
        shared = ResultBand(
            "",
            first.unit if all(each.unit == first.unit for each in chosen) else "",
            first.classes if all(each.classes == first.classes for each in chosen) else [],
        )
        missing = {} if self.nodata is None else {"_FillValue": self.dtype.type(self.nodata)}
        return {**shared.attributes(self.dtype), **missing}

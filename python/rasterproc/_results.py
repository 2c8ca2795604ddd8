"""What the bands of a result are, and the attributes by which xarray and CF say so."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from rasterproc import _native
from rasterproc._value_kinds import Kind, Meaning


@dataclasses.dataclass(frozen=True)
class ResultBand:
    name: str
    unit: str
    meaning: Meaning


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
        described = [
            ResultBand(name, unit, Meaning(Kind(kind), tuple(classes)))
            for _, _, unit, name, classes, kind in own
        ]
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
        found: dict[str, Any] = {}
        if first.unit and all(each.unit == first.unit for each in chosen):
            found["units"] = first.unit
        if all(each.meaning.kind == first.meaning.kind for each in chosen):
            is_shared = all(each.meaning == first.meaning for each in chosen)
            meaning = first.meaning if is_shared else Meaning(first.meaning.kind)
            found |= meaning.attributes(self.dtype)
        if self.nodata is not None:
            found["_FillValue"] = self.dtype.type(self.nodata)
        return found

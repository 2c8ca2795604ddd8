"""The result of a kernel that gives rows, such as `zonal` or `contours`."""

from __future__ import annotations

import dataclasses
import enum
import json
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterproc import _native

GEOMETRY = "geometry"

# In the order of the engine's ColumnType.
ColumnType = enum.IntEnum("ColumnType", "INTEGER REAL TEXT BOOLEAN DATE TIME DATE_TIME", start=0)


@dataclasses.dataclass(frozen=True, slots=True)
class Shape:
    """A row's geometry. Shapely and GeoPandas take it as it is."""

    wkb: bytes = dataclasses.field(repr=False)

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        geometry: dict[str, Any] = json.loads(_native.geojson_from_wkb(self.wkb))
        return geometry


def _array_of(kind: int, values: list[Any]) -> NDArray[Any]:
    """As in pandas, integers with a gap are floats, but only if those hold them."""
    has_gaps = None in values
    if kind == ColumnType.INTEGER and not has_gaps:
        return np.array(values, np.int64)
    if kind == ColumnType.REAL or (
        kind == ColumnType.INTEGER and all(abs(each or 0) <= 2**53 for each in values)
    ):
        return np.array(values, float)
    if kind == ColumnType.BOOLEAN:
        truths = [None if each is None else bool(each) for each in values]
        return np.array(truths, object if has_gaps else bool)
    # NumPy's times have no zone, so those that have one stay text.
    if kind in (ColumnType.DATE, ColumnType.DATE_TIME) and not any(
        re.search(r"(Z|[+-]\d\d:\d\d)$", each or "") for each in values
    ):
        return np.array(values, "datetime64[D]" if kind == ColumnType.DATE else "datetime64[us]")
    return np.array(values, object)


class Table(dict[str, NDArray[Any]]):
    """A dict of columns, each a NumPy array. Rows that have shapes have them in "geometry"."""

    crs: str = ""
    """That of the shapes, as WKT."""

    @staticmethod
    def _of(native: _native.Table) -> Table:
        table = Table({name: _array_of(kind, values) for name, kind, values in native.columns()})
        table.crs = native.crs()
        if (shapes := native.shapes()) or table.crs:
            if GEOMETRY in table:
                table[f"{GEOMETRY}_"] = table.pop(GEOMETRY)
            table[GEOMETRY] = np.array([Shape(wkb) if wkb else None for wkb in shapes], object)
        return table

    def to_pandas(self) -> Any:
        """A DataFrame of all columns but the shapes."""
        import pandas

        return pandas.DataFrame({name: each for name, each in self.items() if name != GEOMETRY})

    def to_geopandas(self) -> Any:
        """A GeoDataFrame, with the CRS."""
        import geopandas

        frame = self.to_pandas()
        shapes = self.get(GEOMETRY, [None] * len(frame))
        geometry = geopandas.GeoSeries.from_wkb([shape and shape.wkb for shape in shapes])
        return geopandas.GeoDataFrame(frame, geometry=geometry.values, crs=self.crs or None)

"""Features in memory, as Python's libraries hold them."""

from __future__ import annotations

import datetime
import json
import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from rasterproc import _native
from rasterproc._errors import UsageError
from rasterproc._tables import GEOMETRY, ColumnType, Table

_TYPES = {
    ColumnType.BOOLEAN: (bool | np.bool_, int),
    ColumnType.INTEGER: (numbers.Integral, int),
    ColumnType.REAL: (numbers.Real, float),
    ColumnType.DATE_TIME: (datetime.datetime, lambda value: value.isoformat()),
    ColumnType.DATE: (datetime.date, lambda value: value.isoformat()),
    ColumnType.TIME: (datetime.time, lambda value: value.isoformat()),
    ColumnType.TEXT: (object, str),
}


def crs_text(crs: Any) -> str:
    if hasattr(crs, "to_wkt"):
        return str(crs.to_wkt())
    return f"EPSG:{crs}" if isinstance(crs, int | np.integer) else str(crs or "")


def _column_of(name: Any, given: Any) -> _native.Column:
    """The column has the first type that all its values are of. NaN is missing."""
    if hasattr(given, "notna"):
        given = given.astype(object).where(given.notna(), None)
    elif isinstance(given, np.ndarray) and given.dtype.kind == "M" and given.dtype != "M8[D]":
        given = given.astype("datetime64[us]")
    values = given.tolist() if hasattr(given, "tolist") else list(given)
    values = [None if isinstance(each, float) and each != each else each for each in values]
    types = {type(each) for each in values} - {type(None)}
    if any(type(each) is int and abs(each) >= 2**63 for each in values) or not types:
        types = {str}
    rules: Any = _TYPES
    kind = next(k for k, (base, _) in rules.items() if all(issubclass(t, base) for t in types))
    return str(name), int(kind), [None if each is None else rules[kind][1](each) for each in values]


def _wkb_of(shape: Any) -> bytes:
    if shape is None or hasattr(shape, "wkb"):
        return b"" if shape is None else bytes(shape.wkb)
    geometry = getattr(shape, "__geo_interface__", shape)
    return _native.wkb_from_geojson(json.dumps(dict(geometry), default=lambda each: each.tolist()))


def _is_geojson(value: Any) -> bool:
    return hasattr(value, "__geo_interface__") or (
        isinstance(value, Mapping) and isinstance(value.get("type"), str)
    )


def _features_in(things: Iterable[Any]) -> Iterable[Any]:
    for thing in things:
        own = thing if hasattr(thing, "wkb") else getattr(thing, "__geo_interface__", thing)
        kind = own["type"] if isinstance(own, Mapping) else None
        if kind == "FeatureCollection":
            yield from _features_in(own["features"])
        else:
            yield own if kind == "Feature" else {GEOMETRY: own}


def is_features(value: Any) -> bool:
    """Whether the value can be nothing else, as a table of x and y could."""
    if isinstance(value, Features | Table) or hasattr(type(value), "to_wkb") or _is_geojson(value):
        return True
    is_list = isinstance(value, list | tuple) or getattr(value, "dtype", None) == np.dtype(object)
    return is_list and len(value) > 0 and all(map(_is_geojson, value))


class Features:
    """Features in memory. A job takes them as they are too; this is for the keywords."""

    def __init__(
        self, features: Any, *, crs: Any = None, field: str = "", all_touched: bool = False
    ) -> None:
        """Takes a GeoDataFrame, a GeoSeries, a Table, anything with `__geo_interface__` or a list
        of such things. Points may be pairs of x and y, or columns such as those or lon and lat.

        `crs` is for features that have none, which are otherwise in the job's. As an input, they
        are burnt as 1, or with the value of `field`; `all_touched` burns each cell that they touch.
        """
        self._suffix = f"|field={field}" * bool(field) + "|all_touched" * all_touched
        self._crs = crs_text(getattr(features, "crs", None)) or crs_text(crs)
        columns, self._shapes = self._columns_and_shapes(features)
        self._columns = [_column_of(name, values) for name, values in columns.items()]

    @staticmethod
    def _columns_and_shapes(given: Any) -> tuple[Mapping[Any, Any], Sequence[bytes]]:
        if hasattr(given, "to_wkb") and not hasattr(given, "columns"):
            given = given.to_frame(GEOMETRY)
        if hasattr(given, "columns"):
            keys = [name for name in given.index.names if name and name not in given.columns]
            frame = given.reset_index(keys) if keys else given
            shapes = frame.geometry if hasattr(frame, "to_wkb") else None
            others = {name: frame[name] for name in frame if name != getattr(shapes, "name", None)}
            return others, [] if shapes is None else [wkb or b"" for wkb in shapes.to_wkb()]
        if isinstance(given, Mapping) and not _is_geojson(given):
            others = {name: values for name, values in given.items() if name != GEOMETRY}
            return others, list(map(_wkb_of, given.get(GEOMETRY, ())))
        if is_features(given):
            features = list(_features_in([given] if _is_geojson(given) else given))
            rows = [each.get("properties") or {} for each in features]
            names = dict.fromkeys(name for row in rows for name in row)
            columns = {name: [row.get(name) for row in rows] for name in names}
            return columns, [_wkb_of(each[GEOMETRY]) for each in features]
        try:
            x, y = np.atleast_2d(np.asarray(given, float)).T
        except (TypeError, ValueError):
            raise UsageError(
                "features are a path, a GeoDataFrame, something with __geo_interface__, or pairs "
                f"of x and y, and not this {type(given).__name__}"
            ) from None
        return {"x": x, "y": y}, []

    @staticmethod
    def _of(given: Any) -> Features:
        return given if isinstance(given, Features) else Features(given)

    def _native(self) -> _native.Table:
        table = _native.Table()
        for column in self._columns:
            table.add_column(*column)
        table.set_shapes(self._shapes, self._crs)
        return table


class FeatureNames:
    """Gives features the names by which one job and its messages know them."""

    def __init__(self) -> None:
        self._named: dict[str, Features] = {}

    def name(self, features: Features, role: str) -> str:
        name = f"the {role}" if f"the {role}" not in self._named else f"{role} {len(self._named)}"
        self._named[name] = features
        return name + features._suffix

    def add_to(self, job: _native.Job) -> None:
        for name, features in self._named.items():
            job.name_table(name, features._native())

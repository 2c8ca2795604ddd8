"""The CRS of a grid mapping of CF that has parameters, but no WKT."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from rasterproc._axis_units import PREFIXED, metres_in
from rasterproc._errors import UsageError


def wkt_of(attributes: Mapping[Any, Any], axis_unit: str) -> str:
    """`axis_unit` is that of x and y, and with that of the false easting and northing."""
    listed = {str(key): np.ravel(value).tolist() for key, value in attributes.items()}
    plain = tuple((key, v[0] if len(v) == 1 else tuple(v)) for key, v in listed.items())
    return _wkt_of(plain, axis_unit)


@functools.lru_cache(maxsize=32)
def _wkt_of(attributes: tuple[tuple[str, Any], ...], axis_unit: str) -> str:
    parameters = dict(attributes)
    name = parameters["grid_mapping_name"]
    try:
        import pyproj
    except ImportError:
        raise UsageError(
            f"the grid mapping '{name}' has no WKT; install pyproj to read it"
        ) from None

    metres = metres_in(axis_unit) or 1
    try:
        for key in parameters.keys() & {"false_easting", "false_northing"}:
            parameters[key] = float(parameters[key]) * metres
        axes = None if metres == 1 or metres in PREFIXED else _axes_in(axis_unit, metres)
        return str(pyproj.CRS.from_cf(parameters, cartesian_cs=axes).to_wkt())
    except KeyError as error:
        raise UsageError(f"the grid mapping '{name}' lacks its parameter {error}") from None
    except (pyproj.exceptions.CRSError, TypeError, ValueError) as error:
        raise UsageError(f"the grid mapping '{name}' is not understood ({error})") from None


def _axes_in(name: str, metres: float) -> dict[str, Any]:
    """Returns a coordinate system, as PROJJSON."""
    unit = {"type": "LinearUnit", "name": name, "conversion_factor": metres}
    axes = [
        {"name": f"{way}ing", "abbreviation": way[0].upper(), "direction": way, "unit": unit}
        for way in ("east", "north")
    ]
    return {"type": "CoordinateSystem", "subtype": "Cartesian", "axis": axes}

"""What a DataArray of xarray says of its grid and its values, by the conventions of CF and GDAL."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from rasterproc._arrays import Band, Operation
from rasterproc._errors import UsageError

_LONGITUDES = ("lon", "long", "longitude", "degrees_east", "degree_east")
_LATITUDES = ("lat", "latitude", "degrees_north", "degree_north")


def _is_called(array: xr.DataArray, dimension: Hashable, words: Sequence[str]) -> bool:
    attributes = array[dimension].attrs
    labels = [dimension, *(attributes.get(key) for key in ("axis", "standard_name", "units"))]
    return any(str(label).lower() in words for label in labels)


def with_rows_and_columns_last(arrays: Sequence[Any]) -> list[Any]:
    """By their names if those tell, else as they are. The DataArrays must share coordinates."""
    labelled = [array for array in arrays if isinstance(array, xr.DataArray)]
    first = labelled[0]
    rows = [d for d in first.dims if _is_called(first, d, ("y", "northing", *_LATITUDES))]
    columns = [d for d in first.dims if _is_called(first, d, ("x", "easting", *_LONGITUDES))]
    last = rows + columns if len(rows) == len(columns) == 1 else []
    order = [*(dimension for dimension in first.dims if dimension not in last), *last]
    try:
        xr.align(*labelled, join="exact", copy=False)
        return [
            array.transpose(*order)
            if isinstance(array, xr.DataArray)
            else xr.DataArray(array, dims=first.dims).transpose(*order)
            for array in arrays
        ]
    except ValueError as error:
        raise UsageError(f"the arrays are not on the same grid: {error}") from None


def _grid_mapping(array: xr.DataArray) -> Mapping[str, Any]:
    name = array.attrs.get("grid_mapping") or array.encoding.get("grid_mapping") or "spatial_ref"
    return array.coords[name].attrs if name in array.coords else {}


def crs_of(array: xr.DataArray) -> Any:
    mapping = _grid_mapping(array)
    if crs := mapping.get("crs_wkt") or mapping.get("spatial_ref") or array.attrs.get("crs"):
        return crs
    y, x = array.dims[-2:]
    is_in_degrees = _is_called(array, x, _LONGITUDES) and _is_called(array, y, _LATITUDES)
    return "EPSG:4326" if is_in_degrees and x in array.coords and y in array.coords else ""


def _axis_of(coordinate: xr.DataArray, stored: tuple[float, float] | None) -> tuple[float, float]:
    """The first cell's outer edge and the step. Those that are stored have not been rounded."""
    if coordinate.dtype.kind not in "iuf":
        raise UsageError(f"the coordinate {coordinate.name} is not numbers; give `cell_size`")
    centres = coordinate.values.astype(float)
    rounding = 2 * float(np.spacing(np.abs(coordinate.values).max().astype(coordinate.dtype)))
    rounding *= coordinate.dtype.kind == "f"

    def fits(edge: float, step: float) -> bool:
        error = np.abs(edge + step * (np.arange(centres.size) + 0.5) - centres).max()
        return step != 0 and bool(error <= max(abs(step) / 100, rounding))

    if stored and fits(*stored):
        return stored
    step = float(centres[-1] - centres[0]) / max(centres.size - 1, 1)
    if stored and fits(centres[0] - stored[1] / 2, stored[1]):  # a slice of what was stored
        step = stored[1]
    if not fits(edge := float(centres[0]) - step / 2, step):
        raise UsageError(
            f"the coordinate {coordinate.name} does not have two or more evenly spaced values; "
            "give `cell_size` or `transform`"
        )
    return edge, step


def transform_of(array: xr.DataArray, has_crs: bool) -> tuple[float, ...] | None:
    words = str(_grid_mapping(array).get("GeoTransform", "")).split()
    t = tuple(map(float, words)) if len(words) == 6 else None
    y, x = array.dims[-2:]
    if x not in array.coords or y not in array.coords:
        return t
    left, across = _axis_of(array[x], (t[0], t[1]) if t else None)
    top, down = _axis_of(array[y], (t[3], t[5]) if t else None)
    metres = 1000 if array[x].attrs.get("units") == "km" and not has_crs else 1
    return tuple(metres * number for number in (left, across, 0.0, top, 0.0, down))


def signs_of(array: xr.DataArray) -> tuple[int, int]:
    """Of the steps along a row and down a column."""

    def sign(dimension: Hashable, usual: int) -> int:
        values = array[dimension].values
        if dimension not in array.coords or values.size < 2 or values.dtype.kind not in "iuf":
            return usual
        return 1 if values[-1] > values[0] else -1

    return sign(array.dims[-1], 1), sign(array.dims[-2], -1)


def band_of(array: xr.DataArray) -> Band:
    """xarray moves these out of the attributes once it has applied them."""
    attributes = array.attrs
    keys = [key for key in ("_FillValue", "missing_value", "nodata") if key in attributes]
    return Band(
        attributes[keys[0]] if keys else None,
        float(attributes.get("scale_factor", 1)),
        float(attributes.get("add_offset", 0)),
        str(attributes.get("units", "")),
    )


def labelled_like(
    model: xr.DataArray, order: Sequence[Hashable], result: Any, operation: Operation
) -> xr.DataArray:
    """`model` has its rows and columns last, and the result gets its dimensions in that `order`."""
    x, y, width, height = operation.window
    model = model[..., y : y + height, x : x + width]
    outputs = {"output": operation.names} if operation.output_axis else {}
    attributes = {key: model.attrs[key] for key in ("grid_mapping", "crs") if key in model.attrs}
    if len(set(operation.units)) == 1 and operation.units[0]:
        attributes["units"] = operation.units[0]
    if not math.isnan(operation.nodata):
        attributes["_FillValue"] = operation.dtype.type(operation.nodata)
    labelled = xr.DataArray(result, model.coords, [*outputs, *model.dims], attrs=attributes)
    labelled = labelled.assign_coords(outputs).transpose(*outputs, *order)
    labelled.name = None if outputs else operation.names[0]
    if "grid_mapping" in model.encoding:
        labelled.encoding["grid_mapping"] = model.encoding["grid_mapping"]
    return labelled

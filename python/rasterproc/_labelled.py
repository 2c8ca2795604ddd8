"""DataArrays of xarray, on their way in and out."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import xarray as xr

from rasterproc import _coordinates, _dates
from rasterproc._arrays import Band, Operation
from rasterproc._errors import UsageError
from rasterproc._results import Result
from rasterproc._value_kinds import KIND_ATTRIBUTE, Meaning

_NODATA_ATTRIBUTES = "_FillValue", "missing_value", "nodata"


def _layers_of(array: xr.DataArray, dimensions: Sequence[Hashable]) -> Hashable | None:
    """Returns the one of `dimensions` that is called "time", or else the first with dates."""
    dated = (each for each in dimensions if _dates.times_along(array, each))
    return "time" if "time" in dimensions else next(dated, None)


def _order_for(first: xr.DataArray, are_stacks: bool) -> list[Hashable]:
    """Puts rows and columns last, if names identify them, and the time of stacks first."""
    order = list(first.dims)
    rows, columns = (
        [dimension for dimension in order if _coordinates.is_called(first[dimension], words)]
        for words in (_coordinates.Y, _coordinates.X)
    )
    if len(rows) <= 1 and len(columns) <= 1 and rows != columns and len(order) >= 2:
        others = [dimension for dimension in order if dimension not in rows + columns]
        last = (rows or [others.pop()]) + (columns or [others.pop()])
        order = others + last
    if are_stacks and (layers := _layers_of(first, order[:-2])) is not None:
        order.insert(0, order.pop(order.index(layers)))
    return order


def aligned(
    arrays: Sequence[Any], first: xr.DataArray, are_stacks: bool, group: str | None = None
) -> tuple[list[xr.DataArray], xr.DataArray, tuple[str, ...]]:
    """Returns the arrays, and `first` among them, with rows and columns last; and any dates.

    The arrays must share the coordinates of `first`. They may lack its other dimensions. A
    stack's layers come first, in order of date.
    """
    order = _order_for(first, are_stacks)
    has_time = are_stacks and _layers_of(first, order[:-2]) is not None

    def with_names(array: Any) -> xr.DataArray:
        if not isinstance(array, xr.DataArray):
            is_one_layer = are_stacks and np.ndim(array) == 2
            return xr.DataArray(
                array, dims=[d for d in first.dims if not is_one_layer or d in order[-2:]]
            )
        if has_time and order[0] not in array.dims:
            own = _layers_of(array, [each for each in array.dims if each not in order])
            return array if own is None else array.swap_dims({own: order[0]})
        return array

    def in_order(array: xr.DataArray) -> xr.DataArray:
        lacking = [each for each in order[:-2] if each not in array.dims]
        sizes = {each: 1 if are_stacks else first.sizes[each] for each in lacking}
        # A layer that serves all others has no part in their coordinates.
        return array.drop_vars(lacking, errors="ignore").expand_dims(sizes).transpose(*order)

    dates: tuple[str, ...] = ()
    try:
        named = [with_names(array) for array in arrays]
        ordered = [in_order(array) for array in named]
        if are_stacks and len(order) > 2:
            ordered, dates = _dates.in_order_of_date(ordered, group)
        compared = [
            each.isel({d: 0 for d in order if d not in own.dims})
            for each, own, given in zip(ordered, named, arrays, strict=True)
            if isinstance(given, xr.DataArray)
        ]
        xr.align(*compared, join="exact", copy=False)
    except ValueError as error:
        raise UsageError(f"the arrays are not on the same grid: {error}") from None
    model = next(each for each, given in zip(ordered, arrays, strict=True) if given is first)
    return ordered, model, dates


def _valid_range_of(array: xr.DataArray, is_unsigned: bool) -> tuple[Any, Any] | None:
    """Returns the ends of CF's valid range, which xarray never applies, as the array holds them."""
    attributes = array.attrs
    if not {"valid_range", "valid_min", "valid_max"} & attributes.keys():
        return None
    given = attributes.get("valid_min", -np.inf), attributes.get("valid_max", np.inf)
    ends = np.asarray(attributes.get("valid_range", given))
    if ends.shape != (2,) or ends.dtype.kind not in "iuf":
        raise UsageError(f"the array's valid range is not two numbers: {ends}")
    stored = np.dtype(array.encoding.get("dtype", array.dtype))
    if is_unsigned and ends.dtype.kind == "i":
        ends = ends.astype(f"u{stored.itemsize}")
    # The range is in stored numbers, unless it is floats and those are integers.
    types = [np.asarray(attributes[key]).dtype for key in attributes if key.startswith("valid_")]
    if stored.kind in "iu" and all(each.kind in "iu" for each in types):
        steps = ends + np.array([-0.5, 0.5])
        ends = np.sort(steps * array.encoding.get("scale_factor", 1))
        ends += array.encoding.get("add_offset", 0)
    elif stored.kind in "iu":
        ends = np.sort((ends - attributes.get("add_offset", 0)) / attributes.get("scale_factor", 1))
    elif array.dtype.kind == "f":
        ends = ends.astype(array.dtype)
    return ends[0], ends[1]


def _unit_and_meaning_of(array: xr.DataArray) -> tuple[str, Meaning]:
    """Of a file's bands, rioxarray lists the units and names, but has the first one's metadata."""
    attributes = dict(array.attrs)
    unit = attributes.get("units", "")
    has_numbers = "band" in array.coords and array["band"].dtype.kind in "iu"
    numbers = set(np.ravel(array["band"]).tolist()) if has_numbers else set()
    if isinstance(unit, tuple):
        own = [each for number, each in enumerate(unit, 1) if number in numbers] or unit
        unit = ", ".join(dict.fromkeys(str(each or "") for each in own))
    if isinstance(attributes.get("long_name"), tuple) and numbers - {1}:
        attributes.pop(KIND_ATTRIBUTE, None)
    if array.dtype.kind == "b":  # xarray gives a comparison the attributes of its operand
        return "", Meaning()
    scale = {**array.encoding, **attributes}.get("scale_factor", 1)
    is_measured = str(unit).lower() not in ("", "1", "none") or scale != 1
    return str(unit), Meaning.of(attributes, is_measured)


def cells_and_band_of(array: xr.DataArray, heeds_nodata: bool) -> tuple[Any, Band]:
    """Returns the cells, and any nodata, scale and offset that xarray has not yet applied."""
    attributes = array.attrs
    if (
        len({*np.ravel(attributes.get("scales", 1))}) > 1
        or len({*np.ravel(attributes.get("offsets", 0))}) > 1
    ):
        raise UsageError("the bands differ in scale or offset; open them with mask_and_scale=True")
    keys = [key for key in _NODATA_ATTRIBUTES if attributes.get(key) is not None]
    # NaN as the fill value, or one that xarray has made NaN, says that no number is a void.
    is_declared = keys or any(array.encoding.get(key) is not None for key in _NODATA_ATTRIBUTES)
    nodata = [value for key in keys for value in np.ravel(attributes[key]).tolist()]
    nodata = list(dict.fromkeys(value for value in nodata if value == value))
    unit, meaning = _unit_and_meaning_of(array)
    is_unsigned = str({**array.encoding, **attributes}.get("_Unsigned")).lower() == "true"
    valid = _valid_range_of(array, is_unsigned)
    if is_unsigned and array.dtype.kind == "i":
        array = array.astype(f"u{array.dtype.itemsize}")
        nodata = [value % 256**array.dtype.itemsize for value in nodata]
    if len(nodata) > 1 and heeds_nodata:
        array = array.where(~array.isin(nodata[1:]), array.dtype.type(nodata[0]))
    if valid is not None:
        missing = array.dtype.type(nodata[0]) if nodata and heeds_nodata else np.nan
        array = array.where((array >= valid[0]) & (array <= valid[1]), missing)
    return array.data, Band(
        nodata[0] if nodata else "none" if is_declared else None,
        float(attributes.get("scale_factor", 1)),
        float(attributes.get("add_offset", 0)),
        unit,
        meaning,
    )


def _coarsened(model: xr.DataArray, operation: Operation) -> xr.DataArray:
    """Keeps a cell of each square, and gives it the coordinates of the square's centre."""
    x, y, _, _ = operation.window
    fine, coarse = operation.bands[0].grid.transform, operation.result_transform
    firsts = {d: np.arange(n) for d, n in zip(model.dims[-2:], operation.result_shape, strict=True)}
    on_cells = [name for name, each in model.coords.items() if firsts.keys() & each.dims]
    result = model.drop_vars(on_cells).isel(firsts)
    if fine is None or coarse is None:
        return result
    sides = [math.hypot(*coarse[i::3]) / math.hypot(*fine[i::3]) for i in (2, 1)]
    for (dimension, places), start, side in zip(firsts.items(), (y, x), sides, strict=True):
        if dimension in model.coords and len(own := model[dimension].to_numpy()) > 1:
            step = (float(own[-1]) - float(own[0])) / (len(own) - 1)
            centres = float(own[0]) + (start + (places + 0.5) * round(side) - 0.5) * step
            result = result.assign_coords({dimension: (dimension, centres, model[dimension].attrs)})
    return result


def coordinates_on(
    shape: tuple[int, int], t: Sequence[float] | None, crs: str, names: Sequence[Hashable] = "yx"
) -> dict[Hashable, Any]:
    """The centres of a grid's cells, and its grid mapping as rioxarray has it."""
    mapping = {"crs_wkt": crs, "spatial_ref": crs} if crs else {}
    coordinates: dict[Hashable, Any] = {}
    if t is not None:
        mapping["GeoTransform"] = " ".join(map(repr, t))
        if t[2] == t[4] == 0:
            coordinates[names[0]] = t[3] + t[5] * (np.arange(shape[0]) + 0.5)
            coordinates[names[1]] = t[0] + t[1] * (np.arange(shape[1]) + 0.5)
    return {**coordinates, "spatial_ref": ((), 0, mapping)}


def _regridded(model: xr.DataArray, operation: Operation) -> xr.DataArray:
    """Keeps what labels the layers. After `dst_crs` or `like`, rows and columns are y and x."""
    mapping, old = _coordinates.grid_mapping_of(model), set(model.dims[-2:])
    kept = {n: c for n, c in model.coords.items() if n != mapping and not old & set(c.dims)}
    keeps_crs = not operation.request.options.keys() & {"dst_crs", "like"}
    names = model.dims[-2:] if keeps_crs else ("y", "x")
    shape = operation.result_shape
    result = xr.DataArray(
        np.broadcast_to(0, model.shape[:-2] + shape),
        kept | coordinates_on(shape, operation.result_transform, operation.result_crs, names),
        (*model.dims[:-2], *names),
    )
    result.encoding["grid_mapping"] = "spatial_ref"
    return result


def _on_grid_of_result(model: xr.DataArray, operation: Operation) -> xr.DataArray:
    """Crops to the window and updates the stored geotransform, which slicing would not."""
    x, y, width, height = operation.window
    is_coarser = operation.result_shape != (height, width)
    result = (
        _coarsened(model, operation) if is_coarser else model[..., y : y + height, x : x + width]
    )
    name = _coordinates.grid_mapping_of(model)
    if name is None or "GeoTransform" not in model[name].attrs:
        return result
    with contextlib.suppress(UsageError):
        if t := _coordinates.transform_of(model):
            moved = (t[0] + x * t[1] + y * t[2], *t[1:3], t[3] + x * t[4] + y * t[5], *t[4:])
            numbers = operation.result_transform or moved if is_coarser else moved
            mapping = model[name].assign_attrs(GeoTransform=" ".join(map(repr, numbers)))
            return result.assign_coords({name: mapping.variable})
    return result


def labelled_like(
    model: xr.DataArray, order: Sequence[Hashable], result: Any, operation: Operation
) -> xr.DataArray:
    """Labels the result like `model` (rows and columns last), with dimensions in `order`."""
    old = model.dims
    model = (_regridded if operation.request.changes_grid else _on_grid_of_result)(model, operation)
    order = [model.dims[old.index(each)] for each in order]
    if operation.groups:
        layers = model.dims[0]
        name, labels = _dates.labels_of_groups(operation.groups, layers)
        model = model.isel({layers: 0}, drop=True).expand_dims({name: labels})
        order = [name if each == layers else each for each in order]
    elif operation.drops_layer_axis and model.ndim > 2:
        layers = model.dims[0]
        model, order = model.isel({layers: 0}, drop=True), [d for d in order if d != layers]
    outputs = {"output": operation.result.names} if operation.output_axis else {}
    if outputs and "output" in model.dims:
        raise UsageError(
            "a result of several bands has the dimension 'output'; rename the array's own"
        )
    model = model.drop_vars(list(outputs), errors="ignore")
    attributes = {key: model.attrs[key] for key in ("grid_mapping", "crs") if key in model.attrs}
    attributes |= operation.result.attributes()
    labelled = xr.DataArray(result, model.coords, [*outputs, *model.dims], attrs=attributes)
    labelled = labelled.assign_coords(outputs).transpose(*outputs, *order)
    labelled.name = None if outputs else operation.result.names[0]
    if "grid_mapping" in model.encoding:
        labelled.encoding["grid_mapping"] = model.encoding["grid_mapping"]
    return labelled


def variables_of(labelled: xr.DataArray, result: Result) -> dict[str, xr.DataArray]:
    """Splits a result along its dimension "output", and gives each band its own attributes."""
    variables = {}
    for index, name in enumerate(result.names):
        band = labelled.isel(output=index, drop=True) if "output" in labelled.dims else labelled
        unique = f"{name}_{index + 1}" if result.names.count(name) > 1 else name
        variables[unique] = band.assign_attrs(result.attributes(index), long_name=unique)
    return variables


def as_dataset(labelled: xr.DataArray, result: Result) -> xr.Dataset:
    """rioxarray gives a file's one band a dimension, and cannot write a Dataset that has it."""
    if labelled.sizes.get("band") == 1:
        labelled = labelled.isel(band=0, drop=True)
    return xr.Dataset(variables_of(labelled, result))

"""The grid of a DataArray of xarray, by the conventions of CF and of rioxarray."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import xarray as xr

from rasterproc import _grid_mapping
from rasterproc._arrays import Grid, Transform
from rasterproc._axis_units import in_unit_of_crs
from rasterproc._errors import UsageError


def _degrees(way: str) -> list[str]:
    """Returns CF's spellings of degrees east or north, in lower case."""
    return [
        word + end for word in ("degree", "degrees") for end in (f"_{way}", f"_{way[0]}", way[0])
    ]


_LONGITUDE = ("lon", "long", "longitude", *_degrees("east"))
_LATITUDE = ("lat", "latitude", *_degrees("north"))
X = ("x", "xc", "easting", "projection_x_coordinate", *_LONGITUDE)
Y = ("y", "yc", "northing", "projection_y_coordinate", *_LATITUDE)


def is_called(coordinate: xr.DataArray, words: Sequence[str]) -> bool:
    marks = (coordinate.attrs.get(key) for key in ("axis", "standard_name", "units"))
    return any(str(label).lower() in words for label in (coordinate.name, *marks))


def _named_mapping(array: xr.DataArray) -> str:
    return str(array.attrs.get("grid_mapping") or array.encoding.get("grid_mapping") or "")


def with_mappings_as_coordinates(dataset: xr.Dataset) -> xr.Dataset:
    """open_dataset leaves a grid mapping among the variables, unless it is told otherwise."""
    words = " ".join(map(_named_mapping, dataset.values())).replace(":", " ").split()
    return dataset.set_coords([name for name in dataset if name in words])


def grid_mapping_of(array: xr.DataArray) -> Hashable | None:
    """Returns the coordinate that holds the CRS.

    CF's long form, "crs: x y wgs84: lon lat", names one for each set of coordinates.
    """
    if not (text := _named_mapping(array)):
        marks = {"grid_mapping_name", "crs_wkt"}
        marked = [name for name, each in array.coords.items() if marks & each.attrs.keys()]
        return "spatial_ref" if "spatial_ref" in array.coords else next(iter(marked), None)
    listed = re.findall(r"([^\s:]+)\s*:([^:]*?)(?=\s+[^\s:]+\s*:|$)", text)
    used = {coordinate.name for coordinate in _map_coordinates(array) or ()}
    fitting = [name for name, axes in listed if used & set(axes.split())]
    name: Hashable = next(iter(fitting or [name for name, _ in listed]), text)
    return name if name in array.coords else None


def _stored(array: xr.DataArray, key: str) -> Any:
    name = grid_mapping_of(array)
    return None if name is None else array[name].attrs.get(key)


def _only_counts(coordinate: xr.DataArray) -> bool:
    return coordinate.dtype.kind in "iu" and np.array_equal(coordinate, range(coordinate.size))


def _map_coordinates(array: xr.DataArray) -> tuple[xr.DataArray, xr.DataArray] | None:
    """Returns the last two dimensions' coordinates or, if they only count, others named x and y."""
    rows, columns = dimensions = array.dims[-2:]
    own = (array[columns], array[rows]) if set(dimensions) <= set(array.coords) else None
    if own and not all(map(_only_counts, own)):
        return own
    along = [
        coordinate
        for name, coordinate in array.coords.items()
        if coordinate.dims
        and set(coordinate.dims) <= set(dimensions)
        and not (own and name in dimensions)
    ]
    x, y = (next((c for c in along if is_called(c, words)), None) for words in (X, Y))
    return own if x is None or y is None else (x, y)


def _plane_of(
    array: xr.DataArray, coordinate: xr.DataArray, stored: Sequence[float] | None
) -> tuple[float, ...]:
    """Returns a coordinate's value at the raster's corner, and its steps across and down.

    The stored ones are taken if they still fit, since they have not been rounded.
    """
    if coordinate.dtype.kind not in "iuf":
        raise UsageError(f"the coordinate {coordinate.name} is not numbers")
    dimensions = array.dims[:-3:-1]
    most = 64 if coordinate.ndim == 2 else coordinate.size
    picks = {
        d: np.unique(np.linspace(0, array.sizes[d] - 1, most).round().astype(int))
        for d in coordinate.dims
    }
    variable: Any = coordinate.variable.isel(picks)
    sample = variable.set_dims(list(dimensions)).values
    x, y = np.meshgrid(*(picks.get(d, [0]) for d in dimensions), indexing="ij")
    rounding = 2 * float(np.spacing(np.abs(sample).max())) * (sample.dtype.kind == "f")
    values = sample.astype(float)

    def through_first(across: float, down: float) -> tuple[float, ...]:
        return float(values[0, 0] - (across + down) / 2), float(across), float(down)

    measured = through_first(
        (values[-1, 0] - values[0, 0]) / max(x.max(), 1),
        (values[0, -1] - values[0, 0]) / max(y.max(), 1),
    )
    guesses = [stored, through_first(*stored[1:]), measured] if stored else [measured]
    for corner, across, down in guesses:
        error = np.abs(corner + across * (x + 0.5) + down * (y + 0.5) - values).max()
        step = max(abs(across), abs(down))
        spans = all(
            d in coordinate.dims or s == 0 for d, s in zip(dimensions, (across, down), strict=True)
        )
        # Rounding excuses an error only if it leaves the measured step nearly right.
        is_known = (corner, across, down) != measured or rounding <= np.ptp(values) / 20
        if step > 0 and spans and error <= max(step / 100, rounding * is_known):
            return corner, across, down
    raise UsageError(f"the coordinate {coordinate.name} lacks two or more evenly spaced values")


def transform_of(array: xr.DataArray) -> Transform | None:
    """Returns the geotransform, in the coordinates' unit. Rows and columns must come last."""
    words = str(_stored(array, "GeoTransform")).split()
    stored = tuple(map(float, words)) if len(words) == 6 else None
    if (coordinates := _map_coordinates(array)) is None:
        return stored
    x, y = coordinates
    return _plane_of(array, x, stored and stored[:3]) + _plane_of(array, y, stored and stored[3:])


def _units_of(array: xr.DataArray) -> list[str]:
    return [str(each.attrs.get("units", "")).lower() for each in _map_coordinates(array) or ()]


def _declared_crs(array: xr.DataArray) -> Any:
    crs = _stored(array, "crs_wkt") or _stored(array, "spatial_ref") or array.attrs.get("crs")
    if crs or not _stored(array, "grid_mapping_name"):
        return crs
    return _grid_mapping.wkt_of(array[grid_mapping_of(array)].attrs, [*_units_of(array), ""][0])


def crs_of(array: xr.DataArray) -> tuple[Any, Grid]:
    """Returns any CRS, and the warning or refusal if a grid mapping fails to give one."""
    doubt = Grid()
    try:
        crs = _declared_crs(array)
    except UsageError as error:
        crs, doubt = None, Grid(refusal=str(error))
    coordinates = _map_coordinates(array)
    if coordinates and (
        all(map(is_called, coordinates, (_LONGITUDE, _LATITUDE)))
        or all(unit.startswith("deg") for unit in _units_of(array))
    ):
        # They may come beside the grid mapping of a projection, or be misnamed.
        is_projected = re.search(r"\bPROJCR?S\[", str(crs))
        if not crs or (is_projected and abs(coordinates[1]).max() <= 90):
            return "EPSG:4326", Grid()
    if not crs and (named := _named_mapping(array)) and grid_mapping_of(array) is None:
        doubt = Grid(
            warning=f"the grid mapping '{named}' is not a coordinate of the array, as it is from "
            'open_dataset with decode_coords="all", so the CRS is not known'
        )
    return crs, doubt


def grid_of(array: xr.DataArray, crs: str) -> Grid:
    try:
        transform = transform_of(array)
    except UsageError as error:
        return Grid(refusal=str(error))
    if transform is None:
        lone = [name for name in array.dims[-2:] if name in array.coords]
        warning = f"only {lone[0]} has coordinates, so cells count as 1 x 1" if lone else ""
        return Grid(None, crs, warning=warning)
    units, height = _units_of(array), _stored(array, "perspective_point_height")
    if height is not None and units and all(unit.startswith("rad") for unit in units):
        # CF gives a geostationary view in the angles of its scan, and PROJ in metres.
        return Grid(tuple(number * float(height) for number in transform), crs)
    return in_unit_of_crs(transform, units, crs)


def signs_of(array: xr.DataArray) -> tuple[int, int]:
    """Returns the signs of the coordinates' steps along a row and down a column."""

    def sign(coordinate: xr.DataArray, dimension: Hashable, usual: int) -> int:
        if coordinate.dtype.kind not in "iuf" or coordinate.sizes.get(dimension, 0) < 2:
            return usual
        ends = coordinate.variable.isel({dimension: [0, -1]}).transpose(dimension, ...).values
        return 1 if ends[1].flat[0] > ends[0].flat[0] else -1

    if (coordinates := _map_coordinates(array)) is None:
        return 1, -1
    return sign(coordinates[0], array.dims[-1], 1), sign(coordinates[1], array.dims[-2], -1)

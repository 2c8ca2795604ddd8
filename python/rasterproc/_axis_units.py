"""What the `units` of a DataArray's coordinates mean for its grid."""

import functools
import math
import re
from collections.abc import Sequence

from rasterproc import _native
from rasterproc._arrays import Grid, Transform

# Heights are taken to be in the CRS's unit, and they are hardly ever in one of these, in metres.
PREFIXED = 1000, 0.01, 0.001


def metres_in(unit: str) -> float | None:
    """Returns the metres in a unit. It may be a multiple, as rioxarray's "0.3048 metre" is."""
    if multiple := re.fullmatch(r"(\d*\.?\d+) (\w+)", unit):
        return float(multiple[1]) * (metres_in(multiple[2]) or 0) or None
    return _native.metres_per_unit(unit)


@functools.lru_cache(maxsize=32)
def _unit_of(crs: str) -> tuple[str, float | None]:
    """Returns the name of a CRS's unit and, unless that is an angle, its length in metres."""
    found = re.search(r'AXIS\[.*?(LENGTH|ANGLE)UNIT\["([^"]*)",([^],]+)', _native.wkt_of(crs))
    if found is None:
        return "an unknown unit", None
    return found[2], float(found[3]) if found[1] == "LENGTH" else None


def in_unit_of_crs(transform: Transform, units: Sequence[str], crs: str) -> Grid:
    """Converts a transform from the `units` of x and y to the CRS's, or makes a CRS of them."""
    lengths = [metres_in(unit) for unit in units]
    if not any(lengths):
        odd = [unit for unit in units if unit not in ("", "1") and not unit.startswith("deg")]
        warning = f"the coordinates' unit '{odd[0]}' is not known, and is ignored" if odd else ""
        return Grid(transform, crs, warning=warning)
    metres = lengths[0]
    if metres is None or metres != lengths[1]:
        return Grid(refusal=f"the coordinates are in '{units[0]}' and '{units[1]}'")

    is_prefixed = metres in PREFIXED
    crs = crs or f'LOCAL_CS["",UNIT["{units[0]}",{1 if is_prefixed else metres}]]'
    name, crs_metres = _unit_of(crs)
    if crs_metres and math.isclose(metres, crs_metres, rel_tol=1e-5):  # either foot is "ft"
        return Grid(transform, crs)
    if crs_metres and is_prefixed:
        return Grid(tuple(number * (metres / crs_metres) for number in transform), crs)
    return Grid(refusal=f"the coordinates are in '{units[0]}', but the CRS's unit is '{name}'")

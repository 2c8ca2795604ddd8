"""The dates of a DataArray's layers, which order a stack and pair it with others."""

from __future__ import annotations

import calendar
import collections
import contextlib
import datetime
import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import xarray as xr

from rasterproc._errors import InputError

_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d([T ][\d:.]+)?)?")
_DAY = slice(len("2024-05-17"))


def _is_written_date(value: Any) -> bool:
    return type(value) is datetime.date or (
        isinstance(value, str) and bool(_ISO_DATE.fullmatch(value))
    )


def _times_in(coordinate: xr.DataArray) -> list[Any]:
    """Returns a datetime, of Python or of cftime, for each value; or none if any is not a date."""
    values = coordinate.values
    is_index = coordinate.dims == (coordinate.name,)
    with contextlib.suppress(ValueError, OverflowError):
        if " since " in str(coordinate.attrs.get("units")):
            undecoded = xr.Dataset({"t": ("layer", values, coordinate.attrs)})
            values = xr.decode_cf(undecoded)["t"].values
        elif coordinate.name == "year" and values.dtype.kind in "iu" and np.all(values >= 1000):
            values = (values.astype(int) - 1970).astype("datetime64[Y]")  # as from groupby
        elif is_index and all(map(_is_written_date, values)):
            values = np.array([str(each) for each in values], "datetime64[us]")
    times = (values.astype("datetime64[us]") if values.dtype.kind == "M" else values).tolist()
    return list(times) if all(hasattr(t, "microsecond") and t == t for t in times) else []


def times_along(array: xr.DataArray, dimension: Hashable) -> list[Any]:
    """The dimension's own coordinate comes first, then one called "time", and then any other."""
    along = [each for each in array.coords.values() if each.dims == (dimension,)]
    along.sort(key=lambda each: (each.name != dimension, each.name != "time"))
    return next(filter(None, map(_times_in, along)), [])


def _text_of(time: Any) -> str:
    """Writes a time as its own calendar has it. Such texts sort in order of time."""
    return (
        f"{time.year:04}-{time.month:02}-{time.day:02}"
        f"T{time.hour:02}:{time.minute:02}:{time.second:02}.{time.microsecond:06}"
    )


def _gregorian(time: Any, group: str | None) -> str:
    """A model's calendar may have a 30 February, so its dates become the same share of the year.

    For groups they keep their months instead.
    """
    if getattr(time, "calendar", "standard") in ("standard", "proleptic_gregorian"):
        return _text_of(time).partition(".")[0]
    if group is not None:
        day = min(time.day, calendar.monthrange(time.year, time.month)[1])
        if day != time.day and group.lower() == "day":
            raise InputError(f"{time} is no day of the usual calendar; choose a longer `group`")
        return _text_of(time.replace(day=day)).partition(".")[0]
    start = time.replace(month=1, day=1, hour=0, minute=0, second=0, microsecond=0)
    share = (time - start) / (start.replace(year=time.year + 1) - start)
    first, end = (np.datetime64(f"{year:04}", "s") for year in (time.year, time.year + 1))
    return str(first + (end - first) * share)


def _check_paired(stacks: dict[str, list[str]]) -> None:
    """Layers pair by their days, unless a stack has several times in a day."""
    if all(len({*texts}) == len({text[_DAY] for text in texts}) for texts in stacks.values()):
        stacks = {name: [text[_DAY] for text in texts] for name, texts in stacks.items()}
    counts = {name: collections.Counter(texts) for name, texts in stacks.items()}
    for date in sorted({text for texts in stacks.values() for text in texts}):
        held = {name: each[date] for name, each in counts.items()}
        fewest, most = min(held, key=held.__getitem__), max(held, key=held.__getitem__)
        if held[fewest] != held[most]:
            how = "fewer layers" if held[fewest] else "no layer"
            raise InputError(
                f"stacks pair by date, and {fewest} has {how} for {date.removesuffix('.000000')}, "
                f"unlike {most}; keep the dates that they share, as xarray.align does, or drop "
                "the coordinate of one to pair them by position"
            )


def in_order_of_date(
    stacks: Sequence[xr.DataArray], group: str | None
) -> tuple[list[xr.DataArray], tuple[str, ...]]:
    """Sorts stacks, whose layers lie along their first dimension, and returns the layers' dates.

    A stack with no coordinate there pairs by position with the first that has dates, as that was
    given. Each then has that one's coordinates for its layers.
    """
    times = [times_along(stack, stack.dims[0]) for stack in stacks]
    texts = {i: [*map(_text_of, own)] for i, own in enumerate(times) if own}
    if not texts:
        return list(stacks), ()
    names = [f"input {i}" + f" ({s.name})" * bool(s.name) for i, s in enumerate(stacks, 1)]
    _check_paired({names[i]: own for i, own in texts.items()})
    orders = {i: sorted(range(len(own)), key=own.__getitem__) for i, own in texts.items()}
    leader = min(orders)
    layers, count = stacks[leader].dims[0], len(orders[leader])

    def in_order(i: int) -> xr.DataArray:
        order = orders.get(i, orders[leader])
        is_kept = len(stacks[i]) != count or order == sorted(order)
        return stacks[i] if is_kept else stacks[i].isel({layers: order})

    def labels_of(stack: xr.DataArray) -> dict[Hashable, Any]:
        return {name: each for name, each in stack.coords.items() if each.dims == (layers,)}

    def is_bare(stack: xr.DataArray) -> bool:
        return count > 1 and layers not in stack.coords

    ordered = [in_order(i) for i in range(len(stacks))]
    labels = {name: each.variable for name, each in labels_of(ordered[leader]).items()}
    paired = [
        stack.drop_vars(labels_of(stack)).assign_coords(labels)
        if i != leader and len(stack) == count and (i in orders or is_bare(stack))
        else stack
        for i, stack in enumerate(ordered)
    ]
    return paired, tuple(_gregorian(times[leader][i], group) for i in orders[leader])


def labels_of_groups(groups: Sequence[str], layers: Hashable) -> tuple[Hashable, Any]:
    """The dimension and coordinate that xarray's own groupby or resample would give."""
    if groups[0].isalpha():
        return "season", list(groups)
    if len(groups[0]) == len("05"):
        return "month", [int(each) for each in groups]
    return layers, np.array(groups, "datetime64[s]")

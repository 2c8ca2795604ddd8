"""What sort of thing an array's values are, and the attributes that say so."""

from __future__ import annotations

import dataclasses
import enum
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from rasterproc import _native
from rasterproc._errors import UsageError

KIND_ATTRIBUTE = "RASTERPROC_KIND"  # as in the metadata of a file's band


class Kind(enum.IntEnum):
    """In the order of the engine's ValueKind."""

    QUANTITY = 0
    CLASSES = 1
    BEARING = 2


@dataclasses.dataclass(frozen=True)
class Meaning:
    kind: Kind = Kind.QUANTITY
    classes: tuple[_native.Class, ...] = ()

    @staticmethod
    def of(attributes: Mapping[Any, Any], is_measured: bool) -> Meaning:
        """Reads what `attributes()` writes, or CF's flags alone.

        Flags beside values that are measured, such as one for land in a map of sea ice, mark only
        a few of the cells, and do not make classes.
        """
        has_flags = "flag_values" in attributes or "flag_masks" in attributes
        usual = "classes" if has_flags and not is_measured else "quantity"
        word = str(attributes.get(KIND_ATTRIBUTE, usual))
        if word.upper() not in Kind.__members__:
            raise UsageError(f"{KIND_ATTRIBUTE} is quantity, classes or bearing, not '{word}'")
        kind = Kind[word.upper()]
        return Meaning(kind, _classes_in(attributes) if kind == Kind.CLASSES else ())

    def attributes(self, dtype: np.dtype[Any]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if self.kind != Kind.QUANTITY:
            found[KIND_ATTRIBUTE] = self.kind.name.lower()
        most = np.inf if dtype.kind == "f" else np.iinfo(dtype).max
        if labelled := [each for each in self.classes if each[2] and each[0] <= most]:
            values, colours, labels = zip(*labelled, strict=True)
            found["flag_values"] = np.array(values, dtype)
            found["flag_meanings"] = " ".join(re.sub(r"\s+", "_", label) for label in labels)
            if any(map(any, colours)):
                found["flag_colors"] = " ".join(f"#{bytes(colour).hex()}" for colour in colours)
        return found


def _words_in(attribute: Any) -> list[str]:
    """Takes a list, or the text that a GeoTIFF's metadata makes of one, such as "[1 2]"."""
    return re.findall(r"[^\s\[\]{}]+", " ".join(map(str, np.ravel(attribute).tolist())))


def _classes_in(attributes: Mapping[Any, Any]) -> tuple[_native.Class, ...]:
    """Returns the named classes that a file's legend could hold. Those of bit fields are none."""
    values = re.findall(r"-?\d[\d.]*", " ".join(_words_in(attributes.get("flag_values", ""))))
    labels = _words_in(attributes.get("flag_meanings", ""))
    if len(values) != len(labels) or "flag_masks" in attributes:
        return ()
    colours = re.findall(r"#([0-9a-fA-F]{6})\b", str(attributes.get("flag_colors", "")))
    colours = colours if len(colours) == len(values) else ["000000"] * len(values)
    return tuple(
        (int(value), tuple(bytes.fromhex(colour)), label)
        for value, colour, label in zip(map(float, values), colours, labels, strict=True)
        if value.is_integer() and 0 <= value < 2**16
    )

"""The dialog's field for each type of a kernel's parameter, and its value as the program's text."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    NULL,
    QgsProcessingException,
    QgsProcessingParameterBand,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterFile,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
)

from .layers import features_of, raster_of

_HINTS = {
    "distance": "in cells, or a length such as 50m",
    "area": "in cells, or an area such as 0.5km2",
    "height": "in metres, or a field's name",
    "day": "1 to 366, or a date such as 2026-06-21",
    "time": "UTC, such as 2026-06-21T14:30",
    "length": "in the unit of the CRS, or such as 500m",
    "list": "such as 1,5,7",
    "words": "with commas between them",
    "interval": "as LOW,HIGH",
    "matrix": "a file, or rows such as 1 2 1; 2 4 2; 1 2 1",
    "ramp": "a name or a file",
    "weather": "an EPW file, or a typical year from PVGIS",
    "classes": "a file, or rows such as 0 15 1; 15 90 2",
}


def _with_defaults(base: Any) -> Any:
    """QGIS 3.22 makes a script give each field that is not optional, whatever its default."""

    class Field(base):
        def checkValueIsAcceptable(self, value: Any, context: Any = None) -> bool:
            given = self.defaultValue() if value is None or value == NULL else value
            return bool(super().checkValueIsAcceptable(given, context))

    return Field


BandField = _with_defaults(QgsProcessingParameterBand)
BooleanField = _with_defaults(QgsProcessingParameterBoolean)
EnumField = _with_defaults(QgsProcessingParameterEnum)
NumberField = _with_defaults(QgsProcessingParameterNumber)
TextField = _with_defaults(QgsProcessingParameterString)


class FileOrText(QgsProcessingParameterFile):
    """A field with a button for a file, in which a name or a table may be typed as well."""

    def checkValueIsAcceptable(self, value: Any, context: Any = None) -> bool:
        is_text = bool(value if isinstance(value, str) else self.defaultValue())
        return is_text or bool(super().checkValueIsAcceptable(value, context))

    def clone(self) -> FileOrText:
        copy = FileOrText(self.name())
        copy.fromVariantMap(self.toVariantMap())
        return copy


def advanced(field: Any) -> Any:
    field.setFlags(field.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced)
    return field


def title_of(name: str) -> str:
    return name.replace("_", " ").capitalize()


def help_of(parameter: Any) -> str:
    notes = [_HINTS[parameter["type"]]] if parameter["type"] in _HINTS else []
    if ends := parameter.get("range"):
        unit = " cells" if parameter["type"] in ("distance", "area") else ""
        if ends["lowest"] is not None:
            notes.append(f"{'at least' if ends['includes_lowest'] else 'over'} {ends['lowest']:g}")
        if ends["highest"] is not None:
            notes.append(
                f"{'at most' if ends['includes_highest'] else 'under'} {ends['highest']:g}{unit}"
            )
    return str(parameter["help"]) + (f" ({', '.join(notes)})" if notes else "")


def _number_field(key: str, title: str, parameter: Any) -> Any:
    kinds, default = QgsProcessingParameterNumber.Type, parameter["default"]
    is_infinite = isinstance(default, str)  # which a spin box cannot show
    field = NumberField(
        key,
        title,
        kinds.Integer if parameter["type"] == "int" else kinds.Double,
        None if is_infinite else default,
        optional=is_infinite or parameter.get("is_optional", False),
    )
    ends = parameter.get("range", {})
    if ends.get("lowest") is not None:
        field.setMinimum(ends["lowest"])
    if ends.get("highest") is not None:
        field.setMaximum(ends["highest"])
    return field


def _field_for(key: str, parameter: Any) -> Any:
    kind, default = parameter["type"], parameter["default"]
    title, is_optional = title_of(parameter["name"]), parameter.get("is_optional", False)
    if kind in ("int", "float"):
        field = _number_field(key, title, parameter)
    elif kind == "bool":
        field = BooleanField(key, title, bool(default))
    elif kind == "choice":
        several = parameter.get("takes_several", False)
        default = default.split(",") if several and default else default
        field = EnumField(
            key, title, parameter["choices"], several, default, usesStaticStrings=True
        )
    elif kind in ("features", "zones"):
        field = QgsProcessingParameterFeatureSource(key, title, optional=is_optional)
    elif kind == "raster":
        field = QgsProcessingParameterRasterLayer(key, title, optional=is_optional)
    else:
        default = None if default is None else str(default)
        make = FileOrText if kind in ("matrix", "ramp", "classes", "weather") else TextField
        field = make(
            key, f"{title} ({_HINTS.get(kind, kind)})", defaultValue=default, optional=is_optional
        )
    field.setHelp(help_of(parameter))
    return field


def fields_for(key: str, parameter: Any) -> list[Any]:
    """Zones have a second field, since only one for vector layers alone can take a selection."""
    if parameter["type"] != "zones":
        return [_field_for(key, parameter)]
    either = {**parameter, "is_optional": True}
    as_raster = {**either, "name": f"{parameter['name']} as a raster", "type": "raster"}
    return [_field_for(key, either), _field_for(f"{key}_RASTER", as_raster)]


def text_of(algorithm: Any, key: str, parameter: Any, values: Any, context: Any) -> str:
    """Returns "" for a field that is left empty, so that the kernel's default holds."""
    if parameter["type"] == "bool":
        return str(algorithm.parameterAsBoolean(values, key, context)).lower()
    if parameter["type"] == "raster":
        return raster_of(algorithm, key, values, context)
    if parameter["type"] in ("features", "zones"):
        raster = raster_of(algorithm, f"{key}_RASTER", values, context)
        if raster and values.get(key):
            raise QgsProcessingException(f"Give {parameter['name']} as features or as a raster.")
        return raster or features_of(algorithm, key, values, context)
    if parameter.get("takes_several"):
        return ",".join(
            values.get(key) and algorithm.parameterAsEnumStrings(values, key, context) or []
        )
    text = str(algorithm.parameterAsString(values, key, context)).strip()
    if parameter["type"] == "distance" and text == parameter["default"]:
        return ""  # the engine suits a default to the grid, and to the other parameters
    if parameter["type"] == "float" and text and float(text) == parameter["default"]:
        return ""  # another parameter may exclude it, as shadow's time does its azimuth
    return text.removesuffix(".0") if parameter["type"] == "int" else text

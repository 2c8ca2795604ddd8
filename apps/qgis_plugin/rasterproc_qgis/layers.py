"""QGIS's layers as files that the program can read."""

from __future__ import annotations

import dataclasses
import os
from typing import Any

from qgis.core import QgsApplication, QgsProcessingException, QgsProcessingFeedback

from .sources import Source, without_secrets


def source_of(layer: Any) -> Source:
    if layer.providerType() != "gdal":
        name = without_secrets(layer.name())
        raise QgsProcessingException(
            f"The layer {name} is not a file. Export it as a GeoTIFF first."
        )
    text, has_login, login = layer.source().partition(" authcfg=")
    source = Source.parse(text)
    if not has_login:
        return source
    # This puts a stored user and password into the URL, as QGIS does before it opens the layer.
    is_done, names = QgsApplication.authManager().updateDataSourceUriItems(
        [source.name], login.strip("'"), "ogr"
    )
    if not is_done:
        raise QgsProcessingException(f"The login of {without_secrets(source.name)} cannot be read.")
    return dataclasses.replace(source, name=names[0])


def features_of(algorithm: Any, key: str, values: Any, context: Any) -> str:
    """The name of a field's features, or "" if it is empty.

    QGIS writes a copy if the file is not just those features: for a selection, a filter, unsaved
    edits or a layer in a database. So no login reaches the program.
    """
    if not values.get(key):
        return ""
    layer = algorithm.parameterAsVectorLayer(values, key, context)
    is_plain = (
        layer is not None
        and os.path.exists(layer.source().partition("|")[0])
        and not layer.isModified()
    )
    path, name = algorithm.parameterAsCompatibleSourceLayerPathAndLayerName(
        values,
        key,
        context,
        ["gpkg", "shp", "fgb", "geojson"] if is_plain else [],
        "gpkg",
        QgsProcessingFeedback(),
    )
    if not path:
        raise QgsProcessingException(without_secrets(algorithm.invalidSourceError(values, key)))
    return str(os.path.abspath(path)) + (f"|layername={name}" if name else "")


def raster_of(algorithm: Any, key: str, values: Any, context: Any) -> str:
    """The name of a raster that is a parameter, or "" if its field is empty."""
    if not values.get(key):
        return ""
    layer = algorithm.parameterAsRasterLayer(values, key, context)
    if layer is None:
        raise QgsProcessingException(without_secrets(algorithm.invalidRasterError(values, key)))
    return plain_name_of(source_of(layer))


def plain_name_of(source: Source) -> str:
    """For the command line, which any user can read."""
    if source.has_secret_name or source.credentials:
        raise QgsProcessingException(
            f"{without_secrets(source.name)} needs a login, so export it to a file first."
        )
    return source.name

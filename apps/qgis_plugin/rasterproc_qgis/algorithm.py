"""What all algorithms share: the layers, extent, device and output, and running the program."""

from __future__ import annotations

import dataclasses
import json
import os
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingException,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
    QgsProcessingParameterVectorDestination,
)

from . import program, system
from .fields import BandField, EnumField, NumberField, advanced
from .layers import features_of, plain_name_of, source_of
from .sources import Source, argument_for, environment_for, without_secrets

SHARED_KEYS = {"INPUT", "BAND", "OUTPUTS", "HALO", "EXTENT", "DEVICE", "EXTRA", "OUTPUT"}
SHARED_KEYS |= {"BURN", "BURN_FIELD", "CUTLINE"}
_PERIODS = ["day", "month", "year", "calendar_month", "season"]


@dataclasses.dataclass(frozen=True)
class Installation:
    program: str | None
    devices: Sequence[str]  # each as "INDEX: NAME"
    fault: str = ""


@dataclasses.dataclass(frozen=True)
class Input:
    key: str
    title: str
    is_stack: bool = False
    is_optional: bool = False

    @property
    def band_key(self) -> str:
        return self.key.replace("INPUT", "BAND", 1)


def words_of(text: str, what: str) -> list[str]:
    try:
        return system.split_words(text)
    except ValueError as error:
        raise QgsProcessingException(f"{what}: {error}") from None


def _ask_for_overviews(job_file: Path) -> None:
    """Without them, a layer that is zoomed out would be computed at its full resolution."""
    job = json.loads(job_file.read_bytes())
    with tempfile.TemporaryDirectory(dir=job_file.parent) as folder:
        copy = Path(folder, job_file.name)
        copy.write_text(json.dumps({**job, "overviews": True}, indent=2) + "\n")
        shutil.copymode(job_file, copy)
        copy.replace(job_file)


def _tell(feedback: Any, event: Any) -> None:
    if event["event"] == "plan":
        feedback.pushInfo(f"Computing on {event['plan']['device']['name']}")
    elif event["event"] == "progress":
        feedback.setProgress(100 * event["done_cells"] / max(event["total_cells"], 1))
    elif event["event"] == "warning":
        feedback.pushWarning(event["message"])


class Algorithm(QgsProcessingAlgorithm):
    """A subclass gives its inputs, its own fields, and the arguments for its step."""

    def __init__(self, installation: Installation) -> None:
        super().__init__()
        self.installation = installation

    def inputs(self) -> list[Input]:
        raise NotImplementedError

    def fields(self) -> list[Any]:
        raise NotImplementedError

    def step(self, values: Any, context: Any) -> list[str]:
        raise NotImplementedError

    def gives_rows(self) -> bool:
        return False

    def often_burns(self) -> bool:
        return True

    def createInstance(self) -> Algorithm:
        return type(self)(self.installation)

    def canExecute(self) -> tuple[bool, str]:
        return not self.installation.fault, self.installation.fault

    def initAlgorithm(self, configuration: Any = None) -> None:
        for each in self.inputs():
            if each.is_stack:
                raster = QgsProcessing.SourceType.TypeRaster
                self.addParameter(
                    QgsProcessingParameterMultipleLayers(each.key, each.title, raster)
                )
                continue
            self.addParameter(
                QgsProcessingParameterRasterLayer(each.key, each.title, optional=each.is_optional)
            )
            self.addParameter(
                BandField(each.band_key, "Band", 1, each.key, optional=each.is_optional)
            )
        devices = ["auto", "gpu", "cpu", *self.installation.devices]
        extra = "More options of the command line, such as --compress or --device-memory 1G"
        polygons = [QgsProcessing.SourceType.TypeVectorPolygon]
        destination = (
            QgsProcessingParameterVectorDestination
            if self.gives_rows()
            else QgsProcessingParameterRasterDestination
        )
        for field in [
            *self._fields_to_burn(),
            *self.fields(),
            advanced(
                QgsProcessingParameterFeatureSource("CUTLINE", "Cutline", polygons, optional=True)
            ),
            *self._series_fields(),
            QgsProcessingParameterExtent("EXTENT", "Extent", optional=True),
            EnumField("DEVICE", "Device", devices, defaultValue="auto", usesStaticStrings=True),
            advanced(QgsProcessingParameterString("EXTRA", extra, optional=True)),
            destination("OUTPUT", self.displayName()),
        ]:
            self.addParameter(field)

    def _series_key(self) -> str:
        """GROUP or REPEAT, if the algorithm has use for one and no own field by that name."""
        has_stack = any(each.is_stack for each in self.inputs())
        key = "GROUP" if has_stack else "" if self.gives_rows() else "REPEAT"
        return "" if any(field.name() == key for field in self.fields()) else key

    def _series_fields(self) -> list[Any]:
        key = self._series_key()
        if key == "GROUP":
            title = "A band for each period of the layers' dates"
            return [EnumField(key, title, _PERIODS, optional=True, usesStaticStrings=True)]
        title = "Times to run it, each on the result of the last"
        return [advanced(NumberField(key, title, defaultValue=1, minValue=1))] if key else []

    def _series_options(self, values: Any, context: Any) -> list[str]:
        key = self._series_key()
        if key == "GROUP" and values.get(key):
            return [f"--group={self.parameterAsEnumString(values, key, context)}"]
        times = self.parameterAsInt(values, key, context) if key == "REPEAT" else 1
        return [f"--repeat={times}"] if times > 1 else []

    def _format(self, values: Any, context: Any) -> list[str]:
        """From QGIS 4 on a destination has a format too, since a COG's extension does not tell."""
        if self.gives_rows() or not hasattr(self, "parameterAsOutputRasterFormat"):
            return []
        is_cog = self.parameterAsOutputRasterFormat(values, "OUTPUT", context) == "COG"
        is_given = "--of" in self.parameterAsString(values, "EXTRA", context)
        return ["--of=COG"] if is_cog and not is_given else []

    def _fields_to_burn(self) -> list[Any]:
        if any(each.is_stack for each in self.inputs()):
            return []
        place = (
            "the next layer" if self.inputs()[-1].is_optional else "the input, on that layer's grid"
        )
        numbers = QgsProcessingParameterField.DataType.Numeric
        fields = [
            QgsProcessingParameterFeatureSource(
                "BURN", f"Features to burn as {place}", optional=True
            ),
            QgsProcessingParameterField(
                "BURN_FIELD", "Field to burn, instead of 1", None, "BURN", numbers, optional=True
            ),
        ]
        return fields if self.often_burns() else [*map(advanced, fields)]

    def processAlgorithm(self, values: Any, context: Any, feedback: Any) -> dict[str, str]:
        with tempfile.TemporaryDirectory() as private:  # only its owner can enter it
            return self._process(values, context, feedback, Path(private))

    def _process(self, values: Any, context: Any, feedback: Any, private: Path) -> dict[str, str]:
        if self.installation.program is None:
            raise QgsProcessingException(self.installation.fault)
        output = self.parameterAsOutputLayer(values, "OUTPUT", context)
        layers = self._layers(values, context)
        sources = [(each, [source_of(layer) for layer in own]) for each, own in layers]
        environment = environment_for(
            (one for _, own in sources for one in own), private / "gdalrc"
        )
        device = self.parameterAsString(values, "DEVICE", context).partition(":")[0] or "auto"
        cutline = features_of(self, "CUTLINE", values, context)
        command = [
            self.installation.program,
            "--progress=json",
            "--overwrite",
            f"--device={device}",
            *self.step(values, context),
            *self._series_options(values, context),
            *self._format(values, context),
            *self._extent(values, context, layers[0][1][0].crs()),
            *([f"--cutline={cutline}"] if cutline else []),
            *words_of(self.parameterAsString(values, "EXTRA", context), "More options"),
            *self._files(values, context, sources, private),
            output if output.startswith("/vsi") else os.path.abspath(output),
        ]
        feedback.pushCommandInfo(shlex.join(map(without_secrets, command)))
        try:
            program.run(
                command, environment, lambda event: _tell(feedback, event), feedback.isCanceled
            )
        except (program.ProgramError, OSError) as error:
            if not feedback.isCanceled():
                raise QgsProcessingException(str(error)) from None
            if "--resume" not in command:
                shutil.rmtree(f"{output}.rasterproc-partial", ignore_errors=True)
            return {}
        if output.lower().endswith(".rasterproc") and os.path.isfile(output):
            _ask_for_overviews(Path(output))
        return {"OUTPUT": output}

    def _layers(self, values: Any, context: Any) -> list[tuple[Input, list[Any]]]:
        """Each input that is given, with its layers."""
        given: list[tuple[Input, list[Any]]] = []
        for index, each in enumerate(self.inputs()):
            if each.is_stack:
                layers = self.parameterAsLayerList(values, each.key, context)
            else:
                layer = self.parameterAsRasterLayer(values, each.key, context)
                layers = [] if layer is None else [layer]
            if not layers and (values.get(each.key) or not each.is_optional):
                raise QgsProcessingException(
                    without_secrets(self.invalidRasterError(values, each.key))
                )
            if layers and len(given) < index:
                raise QgsProcessingException(
                    f"{each.title} is given, but an input before it is not."
                )
            if layers:
                given.append((each, layers))
        return given

    def _extent(self, values: Any, context: Any, crs: Any) -> list[str]:
        box = self.parameterAsExtent(values, "EXTENT", context, crs)
        if box.isNull() or box.isEmpty():
            return []
        ends = f"--bbox={box.xMinimum()!r},{box.yMinimum()!r},{box.xMaximum()!r},{box.yMaximum()!r}"
        reprojects = (
            "--dst-crs" in (extra := self.parameterAsString(values, "EXTRA", context))
            or "--like" in extra
        )
        return [ends, f"--bbox-crs={crs.toWkt()}"] if reprojects else [ends]

    def _files(
        self,
        values: Any,
        context: Any,
        sources: Sequence[tuple[Input, list[Source]]],
        private: Path,
    ) -> list[str]:
        names, bands, options = [], [], []
        for each, own in sources:
            names.append(argument_for(own, private / f"{each.key}.txt"))
            bands.append(
                1 if each.is_stack else self.parameterAsInt(values, each.band_key, context) or 1
            )
            options += [f"--oo={option}" for source in own for option in source.options]
        if self.parameterDefinition("BURN") and (
            burnt := features_of(self, "BURN", values, context)
        ):
            if len(names) == len(self.inputs()):  # the last layer gives only its grid
                options.append(f"--like={plain_name_of(sources[-1][1][0])}")
                del names[-1], bands[-1]
            field = self.parameterAsString(values, "BURN_FIELD", context)
            names.append(f"{burnt}|field={field}" if field else burnt)
            bands.append(1)
        # In a list, a file of several bands needs its band to be named.
        is_listed = any(own[0].has_secret_name for each, own in sources if not each.is_stack)
        chosen = ["--band=" + ",".join(map(str, bands))] if set(bands) != {1} or is_listed else []
        return [*chosen, *dict.fromkeys(options), "--", *names]

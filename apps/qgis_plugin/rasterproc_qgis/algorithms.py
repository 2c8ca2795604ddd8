"""The algorithms: one for each kernel that is listed, one for an expression, one for any file."""

from __future__ import annotations

import html
import os
import re
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingParameterFile,
    QgsProcessingParameterString,
)

from .algorithm import SHARED_KEYS, Algorithm, Input, Installation, words_of
from .fields import EnumField, fields_for, help_of, text_of, title_of


def _halo_field(is_optional: bool) -> Any:
    title = "Halo: how many cells a kernel without a header reaches"
    return QgsProcessingParameterString("HALO", title, optional=is_optional)


def _lettered(letters: str) -> list[Input]:
    others = [Input(f"INPUT_{each}", f"Layer {each}", is_optional=True) for each in letters[1:]]
    return [Input("INPUT", "Layer A"), *others]


class ListedKernel(Algorithm):
    def __init__(self, installation: Installation, kernel: Any, name: str) -> None:
        super().__init__(installation)
        self._kernel, self._name = kernel, name
        self._chooses_outputs = len(kernel["outputs"]) > 1 and not kernel["is_picture"]
        self._parameters: dict[str, Any] = {}
        for parameter in kernel["parameters"]:
            key = parameter["name"].upper()
            while (
                key in SHARED_KEYS or key in self._parameters or key.startswith(("INPUT_", "BAND_"))
            ):
                key = f"KERNEL_{key}"
            self._parameters[key] = parameter

    @staticmethod
    def name_for(kernel: Any) -> str:
        """A user's kernel is listed by its path."""
        return re.sub(r"\W", "_", Path(kernel["name"]).stem.lower())

    def createInstance(self) -> ListedKernel:
        return ListedKernel(self.installation, self._kernel, self._name)

    def name(self) -> str:
        return self._name

    def displayName(self) -> str:
        return self._name

    def groupId(self) -> str:
        return "yours" if os.path.isabs(self._kernel["name"]) else "built_in"

    def group(self) -> str:
        return "Your kernels" if self.groupId() == "yours" else "Built-in kernels"

    def shortDescription(self) -> str:
        return html.escape(self._kernel["about"].partition("\n")[0])

    def tags(self) -> list[str]:
        return re.findall(r"\w{4,}", self._kernel["about"].partition("\n")[0].lower())

    def shortHelpString(self) -> str:
        entries = [(title_of(each["name"]), help_of(each)) for each in self._kernel["parameters"]]
        entries += [(f"Output {each['name']}", each["help"]) for each in self._kernel["outputs"]]
        lines = [
            f"<b>{html.escape(name)}</b>: {html.escape(text)}" for name, text in entries if text
        ]
        return "\n".join([html.escape(self._kernel["about"].replace("\n", " ")), *lines])

    def gives_rows(self) -> bool:
        return self._kernel.get("result") in ("table", "features")

    def often_burns(self) -> bool:
        return any(each["name"] == "targets" for each in self._kernel["parameters"])

    def inputs(self) -> list[Input]:
        return [
            Input(
                f"INPUT_{each['name'].upper()}" if index else "INPUT",
                each["help"] or title_of(each["name"]),
                each["is_stack"],
            )
            for index, each in enumerate(self._kernel["inputs"])
        ]

    def fields(self) -> list[Any]:
        fields = [field for pair in self._parameters.items() for field in fields_for(*pair)]
        if self._chooses_outputs:
            names = [each["name"] for each in self._kernel["outputs"]]
            fields.append(
                EnumField(
                    "OUTPUTS",
                    "Outputs, a band each",
                    names,
                    True,
                    names[:1],
                    usesStaticStrings=True,
                )
            )
        return fields if self._kernel["halo"] else [*fields, _halo_field(False)]

    def step(self, values: Any, context: Any) -> list[str]:
        arguments = [f"--kernel={self._kernel['name']}"]
        for key, parameter in self._parameters.items():
            if text := text_of(self, key, parameter, values, context):
                arguments.append(f"--param={parameter['name']}={text}")
        if self._chooses_outputs and values.get("OUTPUTS"):
            arguments.append(
                "--outputs=" + ",".join(self.parameterAsEnumStrings(values, "OUTPUTS", context))
            )
        if not self._kernel["halo"]:
            arguments.append("--halo=" + self.parameterAsString(values, "HALO", context))
        return arguments


class Expression(Algorithm):
    def name(self) -> str:
        return "calc"

    def displayName(self) -> str:
        return "Expression"

    def shortHelpString(self) -> str:
        return (
            "Arithmetic on the layers A, B and so on, cell by cell, such as (A - B) / (A + B) or "
            "A &gt; 1000 ? 1 : nan.\nFor layers on different grids, add --extent intersection "
            "or --resolution highest under More options."
        )

    def inputs(self) -> list[Input]:
        return _lettered("ABCD")

    def fields(self) -> list[Any]:
        return [QgsProcessingParameterString("EXPRESSION", "Expression of A, B, C and D")]

    def step(self, values: Any, context: Any) -> list[str]:
        return ["--calc=" + self.parameterAsString(values, "EXPRESSION", context)]


class KernelFile(Algorithm):
    def name(self) -> str:
        return "kernel_file"

    def displayName(self) -> str:
        return "Kernel file"

    def shortHelpString(self) -> str:
        return (
            "Runs a .cl file, with the layers as its inputs in their order. A kernel is code, so "
            "run only those that you trust.\nA file in the folder of your own kernels, under "
            "Settings &gt; Options &gt; Processing, gets a dialog of its own."
        )

    def inputs(self) -> list[Input]:
        return _lettered("ABC")

    def fields(self) -> list[Any]:
        return [
            QgsProcessingParameterFile("KERNEL", "Kernel", extension="cl"),
            QgsProcessingParameterString(
                "PARAMETERS", "Parameters, such as radius=5 gain=2", optional=True
            ),
            _halo_field(True),
        ]

    def step(self, values: Any, context: Any) -> list[str]:
        path = os.path.abspath(self.parameterAsFile(values, "KERNEL", context))
        settings = words_of(self.parameterAsString(values, "PARAMETERS", context), "Parameters")
        halo = self.parameterAsString(values, "HALO", context)
        return [
            f"--kernel={path}",
            *(f"--param={each}" for each in settings),
            *([f"--halo={halo}"] if halo else []),
        ]

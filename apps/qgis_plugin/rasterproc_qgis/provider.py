"""The provider: its settings, and an algorithm for each kernel that the program lists."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from processing.core.ProcessingConfig import ProcessingConfig, Setting
from qgis.core import QgsApplication, QgsMessageLog, QgsProcessingProvider

from . import program
from .algorithm import Installation
from .algorithms import Expression, KernelFile, ListedKernel

PROGRAM, KERNELS = "RASTERPROC_PROGRAM", "RASTERPROC_KERNELS"


def usual_kernel_folder() -> Path:
    return Path(QgsApplication.qgisSettingsDirPath(), "processing", "rasterproc")


class Provider(QgsProcessingProvider):
    _installation = Installation(None, [], program.MISSING)

    def id(self) -> str:
        return "rasterproc"

    def name(self) -> str:
        return "rasterproc"

    def load(self) -> bool:
        usual_kernel_folder().mkdir(parents=True, exist_ok=True)
        for name, label, default, kind in [
            (PROGRAM, "The program, if it is not on the PATH", "", Setting.FILE),
            (KERNELS, "The folder of your own kernels", str(usual_kernel_folder()), Setting.FOLDER),
        ]:
            ProcessingConfig.addSetting(Setting(self.name(), name, label, default, valuetype=kind))
        ProcessingConfig.readSettings()
        self.refreshAlgorithms()
        return True

    def unload(self) -> None:
        for name in (PROGRAM, KERNELS):
            ProcessingConfig.removeSetting(name)

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return [*super().supportedOutputRasterLayerExtensions(), "rasterproc"]

    def warningMessage(self) -> str:
        return self._installation.fault

    def loadAlgorithms(self) -> None:
        try:
            self._installation, kernels = self._ask_the_program()
        except program.ProgramError as error:
            # The built-in kernels are still offered, so that each can say what is wrong.
            self._installation = Installation(None, [], str(error))
            kernels = json.loads(Path(__file__).with_name("built_ins.json").read_bytes())
        self.addAlgorithm(Expression(self._installation))
        self.addAlgorithm(KernelFile(self._installation))
        taken = {"calc", "kernel_file"}
        listed = [(ListedKernel.name_for(kernel), kernel) for kernel in kernels]
        # A dialog's output is either a raster or a vector layer.
        listed += [
            (f"{name}_as_features", {**kernel, "result": "features", "outputs": []})
            for name, kernel in listed
            if kernel.get("may_give_features")
        ]
        for name, kernel in listed:
            while name in taken:
                name = f"my_{name}"
            taken.add(name)
            self.addAlgorithm(ListedKernel(self._installation, kernel, name))

    def _ask_the_program(self) -> tuple[Installation, list[Any]]:
        path = program.find(ProcessingConfig.getSetting(PROGRAM) or "")
        if path is None:
            raise program.ProgramError(program.MISSING)
        folder = Path(ProcessingConfig.getSetting(KERNELS) or usual_kernel_folder()).absolute()
        own = [f"--kernel-dir={folder}"] if folder.is_dir() else []
        kernels, warnings = program.listing(path, "--list-kernels", *own)
        if warnings:
            QgsMessageLog.logMessage(warnings, "rasterproc")
        devices, _ = program.listing(path, "--list-devices")
        usable = [f"{d['index']}: {d['name']}" for d in devices if "unusable" not in d]
        return Installation(path, usable), kernels

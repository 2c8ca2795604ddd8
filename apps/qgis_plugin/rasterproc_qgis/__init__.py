"""The plugin, which adds rasterproc's provider to QGIS's Processing."""

from typing import Any

from qgis.core import QgsApplication

from .provider import Provider


class Plugin:
    def __init__(self, interface: Any) -> None:
        self._interface = interface
        self._provider: Provider | None = None

    def initProcessing(self) -> None:
        self._provider = Provider()
        QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        self.initProcessing()
        if self._provider is not None and (warning := self._provider.warningMessage()):
            self._interface.messageBar().pushWarning("rasterproc", warning)

    def unload(self) -> None:
        QgsApplication.processingRegistry().removeProvider(self._provider)


def classFactory(interface: Any) -> Plugin:
    return Plugin(interface)

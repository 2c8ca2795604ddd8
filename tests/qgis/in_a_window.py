"""Run by QGIS itself: opens a dialog, runs it, and saves what it sees in the working folder."""

import json
import os
import sys
import traceback
from pathlib import Path

import processing
from qgis.core import (
    QgsApplication,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QTimer
from qgis.utils import iface


def seen_after_the_dialog():
    dem = iface.addRasterLayer(os.environ["SAMPLE"], "jacksboro")
    dialog = processing.createAlgorithmDialog(
        "rasterproc:geomorphons", {"INPUT": dem, "RADIUS": "12"}
    )
    dialog.resize(900, 640)
    dialog.show()
    QgsApplication.processEvents()
    dialog.grab().save("dialog.png")
    dialog.runButton().click()
    while len(QgsProject.instance().mapLayers()) < 2:
        QgsApplication.processEvents()
    (forms,) = (layer for layer in QgsProject.instance().mapLayers().values() if layer != dem)
    job = iface.addRasterLayer("sky.rasterproc", "sky")
    iface.mapCanvas().refreshAllLayers()
    iface.mapCanvas().waitWhileRendering()
    iface.mapCanvas().saveAsImage("canvas.png")
    return {
        "classes": {each.label: each.color.name() for each in forms.renderer().classes()[1:11]},
        "job's value": job.dataProvider().sample(job.extent().center(), 1)[0],
    }


def seen_of_features():
    def loaded(algorithm, **values):
        values = {"INPUT": os.environ["SAMPLE"], "OUTPUT": "TEMPORARY_OUTPUT", **values}
        result = processing.run(f"rasterproc:{algorithm}", values)["OUTPUT"]
        return QgsProject.instance().addMapLayer(QgsVectorLayer(result, algorithm))

    QgsProject.instance().clear()
    high = {"INPUT": os.environ["SAMPLE"], "EXPRESSION": "A > 700 ? 1 : nan", "OUTPUT": "high.tif"}
    hills = loaded("polygons", INPUT=processing.run("rasterproc:calc", high)["OUTPUT"])
    largest = sorted(hills.getFeatures(), key=lambda hill: hill["area"])[-2:]
    hills.selectByIds([hill.id() for hill in largest])
    table = loaded("zonal", ZONES=QgsProcessingFeatureSourceDefinition(hills.id(), True))
    lines = loaded("contours", INTERVAL=200)
    iface.mapCanvas().zoomToFullExtent()
    QgsApplication.processEvents()
    iface.mapCanvas().waitWhileRendering()
    iface.mapCanvas().saveAsImage("features.png")
    return {
        "selected": sorted(hill["area"] for hill in largest),
        "rows": sorted(row["area"] for row in table.getFeatures() if row["min"] > 700),
        "levels": sorted({line["level"] for line in lines.getFeatures()}),
    }


def seen_after_cancelling():
    feedback, told = QgsProcessingFeedback(), []
    feedback.progressChanged.connect(lambda percent: (told.append(percent), feedback.cancel()))
    values = {
        "INPUT": os.environ["SAMPLE"],
        "KERNEL": "slow.cl",
        "EXTRA": "--tile 32x32 --co BLOCKXSIZE=32 --co BLOCKYSIZE=32",
        "OUTPUT": "slow.tif",
    }
    processing.run("rasterproc:kernel_file", values, feedback=feedback)
    return {"progress": told}


def look():
    try:
        seen = seen_after_the_dialog() | seen_of_features() | seen_after_cancelling()
        Path("seen.json").write_text(json.dumps(seen))
    except Exception:
        traceback.print_exc(file=sys.__stdout__)
        sys.__stdout__.flush()
    os._exit(0)


QTimer.singleShot(1000, look)

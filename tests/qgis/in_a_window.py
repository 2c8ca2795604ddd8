"""Run by QGIS itself: opens a dialog, runs it, and saves what it sees in the working folder."""

import json
import os
import sys
import traceback
from pathlib import Path

import processing
from qgis.core import QgsApplication, QgsProcessingFeedback, QgsProject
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
        Path("seen.json").write_text(json.dumps(seen_after_the_dialog() | seen_after_cancelling()))
    except Exception:
        traceback.print_exc(file=sys.__stdout__)
        sys.__stdout__.flush()
    os._exit(0)


QTimer.singleShot(1000, look)

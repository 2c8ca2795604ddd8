"""Packs the QGIS plugin as dist/rasterproc-qgis-VERSION.zip. The argument is the program."""

import subprocess
import sys
import zipfile
from pathlib import Path

PLUGIN = Path(__file__).with_name("rasterproc_qgis")


def main(program: str) -> None:
    version = subprocess.check_output([program, "--version"], text=True).split()[1]
    files = {path.name: path.read_text() for path in sorted(PLUGIN.glob("*.py"))}
    files["metadata.txt"] = (PLUGIN / "metadata.txt").read_text().replace("@VERSION@", version)
    files["built_ins.json"] = subprocess.check_output(
        [program, "--list-kernels", "--json"], text=True
    )
    files["LICENSE"] = Path("LICENSE").read_text()
    Path("dist").mkdir(exist_ok=True)
    with zipfile.ZipFile(
        f"dist/rasterproc-qgis-{version}.zip", "w", zipfile.ZIP_DEFLATED
    ) as archive:
        for name, text in files.items():
            archive.writestr(f"{PLUGIN.name}/{name}", text)


if __name__ == "__main__":
    main(sys.argv[1])

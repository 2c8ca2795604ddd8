"""Generated ground of any size, as GeoTIFFs."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np

TILED = ("TILED=YES", "BLOCKXSIZE=512", "BLOCKYSIZE=512")
DEFLATE = ("COMPRESS=DEFLATE", "PREDICTOR=3", "NUM_THREADS=ALL_CPUS")
PERIOD = 2000  # no multiple of a block, so that no two blocks are alike


def each(flag: str, values: Sequence[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


class Terrain:
    """Hills of a few hundred metres on cells of 1 m, to the centimetre, which repeat seamlessly."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        frequency = np.hypot(np.fft.fftfreq(PERIOD)[:, None], np.fft.rfftfreq(PERIOD))
        frequency[0, 0] = np.inf
        noise = np.fft.rfft2(np.random.default_rng(1).normal(size=(PERIOD, PERIOD)))
        heights = np.fft.irfft2(noise / frequency**2.1)
        np.round(500 + 40 * heights / heights.std(), 2).astype("<f4").tofile(folder / "period.bil")
        (folder / "period.hdr").write_text(
            f"NROWS {PERIOD}\nNCOLS {PERIOD}\nNBITS 32\nPIXELTYPE FLOAT\nBYTEORDER I\n"
        )

    def mosaic(self, width: int, height: int) -> Path:
        size = f'xSize="{PERIOD}" ySize="{PERIOD}"'
        parts = "".join(
            '<SimpleSource><SourceFilename relativeToVRT="1">period.bil</SourceFilename>'
            f'<SrcRect xOff="0" yOff="0" {size}/><DstRect xOff="{x}" yOff="{y}" {size}/>'
            "</SimpleSource>"
            for y in range(0, height, PERIOD)
            for x in range(0, width, PERIOD)
        )
        path = self.folder / f"{width}x{height}.vrt"
        path.write_text(
            f'<VRTDataset rasterXSize="{width}" rasterYSize="{height}"><SRS>EPSG:32632</SRS>'
            "<GeoTransform>500000, 1, 0, 5000000, 0, -1</GeoTransform>"
            f'<VRTRasterBand dataType="Float32"><NoDataValue>-9999</NoDataValue>{parts}'
            "</VRTRasterBand></VRTDataset>"
        )
        return path

    def file(self, width: int, height: int, options: Sequence[str] = TILED) -> str:
        """Returns a GeoTIFF that GDAL has written, so its layout does not favour rasterproc."""
        path = self.folder / f"{width}x{height}-{'-'.join(options)}.tif"
        if not path.exists():
            mosaic = self.mosaic(width, height)
            subprocess.check_call(["gdal_translate", "-q", *each("-co", options), mosaic, path])
        return str(path)

"""Serves coloured relief as web map tiles: python tile_server.py dem.tif [PORT]

Add http://127.0.0.1:8000/{z}/{x}/{y}.png to QGIS as an XYZ layer. It needs Pillow.
"""

import functools
import io
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

import rasterproc

WORLD = 2 * 20037508.342789244  # the width of Web Mercator, in metres
RELIEF = rasterproc.Step("color_relief", ramp="terrain", range=(0, 2000), shade=True)


@functools.lru_cache(maxsize=4)
def layer(zoom: int) -> rasterproc.PreparedJob:
    cell = WORLD / 256 / 2**zoom
    return rasterproc.open(RELIEF, sys.argv[1], dst_crs=3857, resolution=cell, resampling="cubic")


class Tiles(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if not (found := re.fullmatch(r"/(1?\d)/(\d{1,7})/(\d{1,7})\.png", self.path)):
            return self.send_error(404)
        zoom, x, y = map(int, found.groups())
        side = WORLD / 2**zoom
        left, top = x * side - WORLD / 2, WORLD / 2 - y * side
        colours = layer(zoom).read(bbox=(left, top - side, left + side, top), boundless=True)
        Image.fromarray(colours.transpose(1, 2, 0)).save(png := io.BytesIO(), "PNG")
        self.send_response(200)
        self.send_header("Content-Type", "image/png")
        self.end_headers()
        self.wfile.write(png.getvalue())


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2]) if sys.argv[2:] else 8000), Tiles)
print(f"http://127.0.0.1:{server.server_port}/{{z}}/{{x}}/{{y}}.png", flush=True)
server.serve_forever()

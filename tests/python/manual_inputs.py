"""The files that the manual expects its reader to have."""

import json
import shutil
from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import Affine

from support import UTM, write

COUNTY = [[-84.38, 36.5], [-84.15, 36.48], [-84.12, 36.68], [-84.3, 36.7], [-84.38, 36.5]]


def write_inputs():
    """Makes them in the working folder, from the sample, which is there as dem.tif."""
    Path("data").mkdir()
    shutil.copy("dem.tif", "data/jacksboro.tif")
    with rasterio.open("dem.tif") as file:
        heights, grid = file.read(1), {"transform": file.transform, "crs": file.crs}
    with_holes = np.where(heights < 300, -9999, heights).astype(np.int16)

    write("holes.tif", with_holes, grid)
    write("clipped.tif", heights[:100, :100], grid)
    write("lidar.tif", with_holes, {**UTM, "nodata": -9999})
    write("srtm.tif", heights)
    write("people.tif", (heights % 7).astype(np.uint16))
    write("surface.tif", heights + heights % 30)
    write("scene.tif", np.stack([heights + 100 * band for band in range(4)]).astype(np.uint16))
    write("landcover.tif", (heights // 200).astype(np.uint8))
    with rasterio.open("landcover.tif", "r+") as file:
        file.write_colormap(1, {value: (40 * value, 160, 60) for value in range(6)})

    for folder in ("tiles", "red", "scl", "ndvi"):
        Path(folder).mkdir()
    corners = {"nw": (0, 0), "ne": (200, 0), "sw": (0, 172), "se": (200, 172)}
    for name, (x, y) in corners.items():
        write(f"tiles/{name}.tif", heights[y : y + 172, x : x + 200], moved(grid, x, y))
    write_features("county.geojson", "Polygon", {"Anderson": [COUNTY]}, "OGC:CRS84")
    x, y = 500_100, 4_999_900
    roof = [[x, y], [x + 25, y + 5], [x + 22, y + 20], [x, y]]
    write_features("roofs.geojson", "Polygon", {"barn": [roof]}, UTM["crs"])
    write_features("roads.geojson", "LineString", {"lane": roof[:3]}, UTM["crs"])
    Path("gauges.csv").write_text("name,lon,lat\nford,-84.25,36.6\n")
    write_features("culverts.geojson", "LineString", {"drain": roof[:2]}, UTM["crs"])
    Path("quarries.csv").write_text("x,y\n500113,4999619\n")
    write("rain.tif", heights / np.float32(1e4))
    write("friction.tif", heights / np.float32(5e4), grid)
    sites = {"north": [-84.3, 36.68], "south": [-84.2, 36.5]}
    write_features("clinics.geojson", "Point", sites, "OGC:CRS84")
    write_features("turbines.geojson", "Point", sites, "OGC:CRS84", tip=180)

    write("2019.tif", heights[:300, :300])
    write("2024.tif", heights[40:, 50:] + 1, moved(UTM, 50, 40))
    write("B04.tif", heights[:300, :400].astype(np.uint16))
    coarse = {**UTM, "transform": Affine(4, 0, 500_000, 0, -4, 5_000_000)}
    write("B8A.tif", 2 * heights[:300:2, :400:2].astype(np.uint16), coarse)
    for month in (5, 6, 7):
        write(f"red/2024-{month:02}.tif", heights + 10 * month)
        write(f"scl/2024-{month:02}.tif", ((heights // 50 + month) % 12).astype(np.uint8))
        for day in (3, 18):
            write(f"ndvi/2024-{month:02}-{day:02}.tif", heights / np.float32(1000 + day * month))
    write_features("districts.geojson", "Polygon", {"east": [roof]}, UTM["crs"])
    write_weather("site.epw")


def write_weather(path):
    lines = ["LOCATION,Pavia,-,ITA,made up,0,45.15,9.0,1.0,80.0"]
    for time in np.arange("2023", "2024", dtype="datetime64[h]").tolist():
        light = 300 * (8 <= time.hour < 16)
        record = f"2023,{time.month},{time.day},{time.hour + 1},60,?,5,2,80,99000,0,0,300"
        lines.append(f"{record},{light},0,{light // 3}")
    Path(path).write_text("\n".join(lines))


def write_features(path, kind, shapes, crs, **fields):
    features = [
        {
            "type": "Feature",
            "properties": {"name": name, **fields},
            "geometry": {"type": kind, "coordinates": own},
        }
        for name, own in shapes.items()
    ]
    named = {"type": "name", "properties": {"name": crs}}
    Path(path).write_text(
        json.dumps({"type": "FeatureCollection", "crs": named, "features": features})
    )


def moved(grid, columns, rows):
    width, _, left, _, height, top = grid["transform"][:6]
    transform = Affine(width, 0, left + columns * width, 0, height, top + rows * height)
    return {**grid, "transform": transform}

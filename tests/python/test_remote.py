"""Inputs on a server that fails, stalls or replaces them."""

import os
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
import rasterio.shutil

import rasterproc
from server import CUT_SHORT, HANG_UP, NO_RANGES, STALL, serving
from support import PROGRAM, UTM, assert_same, read, terrain, write, write_tiles

COPY = rasterproc.Kernel.from_expression("A")
TILED = {**UTM, "tiled": True}
SCALE = '<PAMDataset><PAMRasterBand band="1"><Scale>2</Scale></PAMRasterBand></PAMDataset>'


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setenv("GDAL_HTTP_RETRY_DELAY", "0.01")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def cells():
    """Cells that are served in several forms, each of more than one request."""
    heights = terrain(600, 700)
    write("a.tif", heights, TILED)
    write("scaled.tif", heights / 2, TILED)
    Path("scaled.tif.aux.xml").write_text(SCALE)
    rasterio.shutil.copy("a.tif", "raw.img", driver="ENVI")
    rasterio.shutil.copy("a.tif", "a.zarr", driver="Zarr")
    rasterio.shutil.copy("a.tif", "a.vrt", driver="VRT")
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write("a.tif")
    return heights


def copied(name, **keywords):
    rasterproc.run(COPY, name, "out.tif", overwrite=True, **keywords)
    return read("out.tif")


def mosaic_of(part):
    text = Path("a.vrt").read_text().replace('relativeToVRT="1">a.tif', f'relativeToVRT="0">{part}')
    assert part in text
    Path("local.vrt").write_text(text)
    return "local.vrt"


FORMS = {
    "a bare URL": lambda url: f"{url}/a.tif",
    "a side-car": lambda url: f"/vsicurl/{url}/scaled.tif",
    "ENVI": lambda url: f"{url}/raw.img",
    "Zarr": lambda url: f'ZARR:"/vsicurl/{url}/a.zarr":/a',
    "an archive": lambda url: f"/vsizip//vsicurl/{url}/a.zip/a.tif",
    "a remote mosaic": lambda url: f"{url}/a.vrt",
    "a local mosaic": lambda url: mosaic_of(f"/vsicurl/{url}/a.tif"),
    "a mosaic of bare URLs": lambda url: mosaic_of(f"{url}/a.tif"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("fault", [503, 429, HANG_UP, CUT_SHORT])
def test_passing_faults_change_no_cell(cells, form, fault):
    with serving(lambda method, path, number: fault if number % 4 == 1 else None) as server:
        assert_same(copied(FORMS[form](server.url)), cells)


@pytest.mark.parametrize(
    ("form", "failing", "method"),
    [
        ("a side-car", "scaled.tif.aux.xml", "HEAD"),
        ("a side-car", "scaled.tif.aux.xml", "GET"),
        ("Zarr", "a.zarr/a/1.1", "HEAD"),
        ("ENVI", "raw.img", "GET"),
        ("a local mosaic", "a.tif", "GET"),
    ],
)
def test_a_lasting_fault_names_the_url_and_the_status(cells, monkeypatch, form, failing, method):
    monkeypatch.setenv("GDAL_HTTP_MAX_RETRY", "1")
    is_down = True

    def fault(asked_by, path, number):
        is_header = path == "raw.img" and number == 1
        return 503 if is_down and (asked_by, path) == (method, failing) and not is_header else None

    with serving(fault) as server:
        with pytest.raises(rasterproc.InputError, match=f"{server.url}/{failing}: .* status 503"):
            copied(FORMS[form](server.url))
        assert not os.path.exists("out.tif")
        is_down = False
        assert_same(copied(FORMS[form](server.url)), cells)


def test_retries_end_after_about_a_minute(cells, monkeypatch):
    monkeypatch.setenv("GDAL_HTTP_RETRY_DELAY", "61")
    with serving(lambda *_: 500) as server, pytest.raises(rasterproc.InputError, match="500"):
        copied(f"{server.url}/a.tif")


def test_a_forbidden_side_car_is_absent_and_a_missing_raster_is_named(cells):
    with serving(lambda method, path, number: 403 if "aux" in path else None) as server:
        assert_same(copied(f"{server.url}/scaled.tif"), cells / 2)
        with pytest.raises(rasterproc.InputError, match=f"cannot open {server.url}/no.tif: .*404"):
            copied(f"{server.url}/no.tif")


@pytest.mark.parametrize("form", ["a bare URL", "a side-car", "ENVI", "a local mosaic"])
@pytest.mark.parametrize("status", [400, 401, 410])
def test_a_side_car_that_is_refused_is_absent(cells, form, status):
    with serving(absent=status) as server:
        assert_same(copied(FORMS[form](server.url)), cells)


@pytest.mark.parametrize(
    ("form", "refused"), [("Zarr", "a.zarr/a/1.1"), ("a local mosaic", "a.tif")]
)
@pytest.mark.parametrize("status", [400, 401, 410])
def test_a_chunk_or_a_part_that_is_refused_fails_the_job(cells, form, refused, status):
    with serving(lambda method, path, number: status if path == refused else None) as server:
        with pytest.raises(rasterproc.InputError, match=f"{refused}: .* status {status}"):
            copied(FORMS[form](server.url))
        assert not os.path.exists("out.tif")


def test_a_stalled_request_is_tried_again(cells, monkeypatch):
    monkeypatch.setenv("GDAL_HTTP_LOW_SPEED_TIME", "1")
    with serving(lambda *request: STALL if request == ("GET", "a.tif", 2) else None) as server:
        assert_same(copied(f"{server.url}/a.tif"), cells)
        assert server.counts["GET", Path("a.tif")] > 2


def test_a_window_of_a_bare_url_is_read_in_ranges(cells):
    with serving() as server:
        assert_same(copied(f"{server.url}/a.tif?key=1", window=(9, 9, 20, 20)), cells[9:29, 9:29])
        assert server.bytes_sent < os.path.getsize("a.tif") / 4


def test_one_thread_keeps_many_requests_in_flight_and_joins_neighbouring_tiles():
    heights = terrain(3072, 2048)
    write("wide.tif", heights, {**TILED, "compress": "deflate"})
    with serving(delay=0.05) as server:
        assert_same(copied(f"{server.url}/wide.tif", threads=1), heights)
        assert server.most_waiting["GET"] >= 4
        assert server.most_waiting["HEAD"] >= 4  # the side-cars
        assert server.counts["GET", Path("wide.tif")] < 12 * 8 / 4


def test_a_server_without_ranges_is_asked_for_the_file_once(cells):
    with serving(lambda *_: NO_RANGES) as server:
        with pytest.warns(rasterproc.RasterWarning, match="is downloaded whole"):
            assert_same(copied(f"{server.url}/a.tif"), cells)
        assert server.counts["GET", Path("a.tif")] == 2  # the refused range, and the file


@pytest.mark.parametrize("form", ["a bare URL", "an archive", "a local mosaic"])
def test_a_later_job_sees_a_replaced_file(cells, form):
    with serving() as server:
        copied(FORMS[form](server.url))
        write("a.tif", np.flipud(cells), {**UTM, "compress": "deflate"})
        with zipfile.ZipFile("a.zip", "w") as archive:
            archive.write("a.tif")
        assert_same(copied(FORMS[form](server.url)), np.flipud(cells))


def test_a_file_that_is_replaced_during_a_job_fails_it(cells):
    write("b.tif", cells + 1, TILED)

    def replace(*request):
        if request == ("GET", "a.tif", 3):
            os.replace("b.tif", "a.tif")

    with serving(replace) as server, pytest.raises(rasterproc.InputError, match="has changed"):
        copied(f"{server.url}/a.tif")
    assert not os.path.exists("out.tif")


SIGNED = {
    "bare": lambda url: f"{url}?sig=SECRET/SECRET&expires=1",
    "prefixed": lambda url: f"/vsicurl/{url}?sig=SECRET",
    "a password": lambda url: url.replace("://", "://me:SECRET@"),
}


def said_by(*arguments):
    command = [PROGRAM, "--overwrite", "--progress=json", "--report=report.json", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "SECRET" not in done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("form", SIGNED)
def test_the_secret_of_a_url_is_neither_shown_nor_stored(cells, form):
    Path("cut.tif").write_bytes(Path("a.tif").read_bytes()[:500_000])
    with serving() as server:
        a, cut, absent = (
            SIGNED[form](f"{server.url}/{name}") for name in ["a.tif", "cut.tif", "no.tif"]
        )
        assert "/no.tif" in said_by("--calc", "A", absent, "out.tif")
        assert "cut.tif" in said_by("--calc", "A", cut, "out.tif")
        Path("list.txt").write_text(f"{a}\n{a}\n")
        assert "/a.tif" in said_by("--kernel", "series", "@list.txt", "out.tif")
    for name in ["out.tif", "report.json"]:
        assert b"SECRET" not in Path(name).read_bytes()


def test_a_job_file_that_holds_a_secret_is_private_even_if_it_replaces_another(cells):
    job = Path("job.rasterproc")
    with serving() as server:
        rasterproc.run(COPY, f"{server.url}/a.tif", job)
        job.chmod(0o644)
        rasterproc.run(COPY, f"{server.url}/a.tif?sig=SECRET", job, overwrite=True)
        assert job.stat().st_mode & 0o077 == 0
        assert_same(copied(job), cells)


@pytest.mark.parametrize("failing", [1, 2, 3, 4])
@pytest.mark.parametrize("fault", [503, CUT_SHORT])
def test_an_index_page_that_fails_loses_no_tile(failing, fault):
    heights = terrain()
    write_tiles("tiles", heights)
    links = "".join(f'<a href="{name}">{name}</a>\n' for name in ["east.tif", "west.tif"])
    Path("tiles/index.html").write_text(f"<title>Index of /tiles</title>\n{links}")
    with serving(
        lambda *request: fault if request == ("GET", "tiles/index.html", failing) else None
    ) as server:
        assert_same(copied(f"{server.url}/tiles/*.tif"), heights)

"""Outputs and sets of inputs in a bucket, on a stand-in for S3 that runs on loopback."""

import contextlib
import http.client
import logging
import os
import runpy
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import boto3
import numpy as np
import pytest
import rasterio
from moto.moto_server.werkzeug_app import create_backend_app
from werkzeug.serving import make_server

import rasterproc
from support import PROGRAM, ROOT, assert_same, read, shell, terrain, write, write_tiles

COPY = rasterproc.Kernel.from_expression("A")
CELLS = terrain()


@contextlib.contextmanager
def running(server):
    """Yields the address of a server, which answers on another thread."""
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture(scope="module")
def endpoint():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with running(make_server("127.0.0.1", 0, create_backend_app("s3"), threaded=True)) as address:
        yield address


class Bucket:
    def __init__(self, endpoint):
        self.s3 = boto3.client("s3", endpoint_url=f"http://{endpoint}")
        self.name = uuid.uuid4().hex
        self.s3.create_bucket(Bucket=self.name)

    def __truediv__(self, key):
        return f"/vsis3/{self.name}/{key}"

    def keys(self):
        listing = self.s3.list_objects_v2(Bucket=self.name)
        return [each["Key"] for each in listing.get("Contents", [])]

    def put(self, path):
        self.s3.put_object(Bucket=self.name, Key=str(path), Body=Path(path).read_bytes())

    def fetch(self, key):
        copy = Path(f"fetched{Path(key).suffix}")
        copy.write_bytes(self.s3.get_object(Bucket=self.name, Key=key)["Body"].read())
        return copy


@pytest.fixture(autouse=True)
def bucket(endpoint, monkeypatch, in_an_empty_folder):
    """Every test gets the stand-in's address and made-up keys, so none can reach the real S3."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    settings = {
        "AWS_S3_ENDPOINT": endpoint,
        "AWS_HTTPS": "NO",
        "AWS_VIRTUAL_HOSTING": "FALSE",
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": "made-up",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "CPL_AWS_AUTODETECT_EC2": "NO",
        "GDAL_HTTP_RETRY_DELAY": "0.01",
        "no_proxy": "127.0.0.1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    write("dem.tif", CELLS)
    Path("staging").mkdir()
    return Bucket(endpoint)


def copy(source, target, **keywords):
    return rasterproc.run(COPY, source, target, temp_dir=Path("staging"), **keywords)


def test_a_cog_and_its_preview_are_uploaded_and_nothing_is_left(bucket):
    copy("dem.tif", bucket / "maps/a.tif", format="COG", preview=bucket / "maps/a.png")
    assert bucket.keys() == ["maps/a.png", "maps/a.tif"]
    assert not os.listdir("staging")
    assert bucket.fetch("maps/a.png").read_bytes().startswith(b"\x89PNG")
    with rasterio.open(bucket.fetch("maps/a.tif")) as file:
        assert file.tags(ns="IMAGE_STRUCTURE")["LAYOUT"] == "COG"
    assert_same(read("fetched.tif"), CELLS)


def test_web_tiles_are_one_object_or_one_for_each_tile(bucket):
    copy("dem.tif", bucket / "a.pmtiles", encoding="mapbox")
    assert bucket.keys() == ["a.pmtiles"]
    assert bucket.fetch("a.pmtiles").read_bytes().startswith(b"PMTiles")
    copy("dem.tif", bucket / "t/{z}/{x}/{y}.png", encoding="mapbox", zoom=(13, 14))
    assert bucket.keys()[1:] == ["t/13/4300/2941.png", "t/14/8601/5883.png"]
    assert not os.listdir("staging")


def test_an_object_is_replaced_only_with_overwrite(bucket):
    copy("dem.tif", bucket / "a.tif")
    write("other.tif", CELLS + 1)
    with pytest.raises(rasterproc.OutputError, match="overwrite=True"):
        copy("other.tif", bucket / "a.tif")
    assert_same(read(bucket.fetch("a.tif")), CELLS)
    copy("other.tif", bucket / "a.tif", overwrite=True)
    assert_same(read(bucket.fetch("a.tif")), CELLS + 1)


def test_each_file_of_a_set_gets_an_object(bucket):
    write_tiles("tiles", CELLS)
    copy("tiles", bucket / "out/{name}.tif")
    assert bucket.keys() == ["out/east.tif", "out/west.tif"]
    assert_same(read(bucket.fetch("out/east.tif")), CELLS[:, 40:])


@pytest.mark.parametrize("name", ["tiles/", "tiles/*.tif"])
def test_a_folder_or_a_pattern_in_a_bucket_is_a_mosaic(bucket, name):
    for path in write_tiles("tiles", CELLS):
        bucket.put(path)
    copy(bucket / name, "out.tif")
    assert_same(read("out.tif"), CELLS)


def test_a_missing_bucket_is_named():
    with pytest.raises(rasterproc.OutputError, match="/vsis3/absent/a.tif.*bucket"):
        copy("dem.tif", "/vsis3/absent/a.tif")
    with pytest.raises(rasterproc.InputError, match="/vsis3/absent/"):
        copy("/vsis3/absent/tiles/", "out.tif")


class FailingProxy(BaseHTTPRequestHandler):
    """Passes each request on to `server.target`, unless `server.fault` has a status and a body."""

    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if fault := self.server.fault(self.command, self.path):
            status, reply = fault
            headers = [("Content-Length", str(len(reply)))]
        else:
            # Each page of a listing has one key.
            is_listing = "delimiter=" in self.path and "max-keys" not in self.path
            path = self.path + "&max-keys=1" * is_listing
            own = {name: value for name, value in self.headers.items() if name != "Expect"}
            with contextlib.closing(http.client.HTTPConnection(self.server.target)) as connection:
                connection.request(self.command, path, body, own)
                response = connection.getresponse()
                status, headers, reply = response.status, response.getheaders(), response.read()
        if "partNumber=" in self.path:
            self.server.statuses_of_parts.add(status)
        self.send_response_only(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else reply)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = answer


@pytest.fixture
def proxy(bucket, endpoint, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), FailingProxy)
    server.target, server.statuses_of_parts = endpoint, set()
    with running(server) as address:
        monkeypatch.setenv("AWS_S3_ENDPOINT", address)
        yield server


def error(status, code):
    return status, f'<?xml version="1.0"?><Error><Code>{code}</Code></Error>'.encode()


@pytest.mark.parametrize("key", ["new.tif", "dem.tif"])
def test_an_upload_that_fails_midway_leaves_the_bucket_as_it_was(bucket, proxy, monkeypatch, key):
    bucket.put("dem.tif")
    write("large.tif", np.ones((2048, 4608), np.float32))  # three parts of 16 MiB
    proxy.fault = lambda method, path: (500, b"") if "partNumber=2" in path else None
    monkeypatch.setenv("GDAL_HTTP_MAX_RETRY", "1")
    with pytest.raises(rasterproc.OutputError, match=key):
        copy("large.tif", bucket / key, overwrite=True)
    assert proxy.statuses_of_parts == {200, 500}
    assert bucket.keys() == ["dem.tif"]
    assert bucket.fetch("dem.tif").read_bytes() == Path("dem.tif").read_bytes()
    assert "Uploads" not in bucket.s3.list_multipart_uploads(Bucket=bucket.name)


@pytest.mark.parametrize("name", ["tiles/", "tiles/*.tif", "**/*.tif"])
@pytest.mark.parametrize("fault", [error(503, "SlowDown"), (502, b""), (500, b"Oops")])
def test_a_later_page_of_a_listing_is_tried_again(bucket, proxy, name, fault):
    for path in write_tiles("tiles", CELLS):
        bucket.put(path)
    faults = [fault] * 3
    proxy.fault = lambda method, path: faults.pop() if "marker=" in path and faults else None
    copy(bucket / name, "out.tif")
    assert not faults
    assert_same(read("out.tif"), CELLS)


def test_a_later_page_that_is_refused_fails_the_job(bucket, proxy):
    for path in write_tiles("tiles", CELLS):
        bucket.put(path)
    proxy.fault = lambda method, path: error(403, "AccessDenied") if "marker=" in path else None
    with pytest.raises(rasterproc.InputError, match="tiles: its listing fails .AccessDenied"):
        copy(bucket / "tiles/", "out.tif")


def test_a_side_car_on_a_lost_page_is_still_found(bucket, proxy):
    scale = '<PAMDataset><PAMRasterBand band="1"><Scale>2</Scale></PAMRasterBand></PAMDataset>'
    Path("dem.tif.aux.xml").write_text(scale)
    bucket.put("dem.tif")
    bucket.put("dem.tif.aux.xml")
    proxy.fault = lambda method, path: error(503, "SlowDown") if "marker=" in path else None
    copy(bucket / "dem.tif", "out.tif")
    assert_same(read("out.tif"), CELLS * 2)


@pytest.mark.parametrize("replaces", [False, True])
def test_an_upload_whose_parts_are_not_joined_fails(bucket, proxy, replaces):
    proxy.fault = lambda *_: None
    if replaces:  # one of the same size
        copy(write("large.tif", np.ones((2048, 2560), np.float32)), bucket / "a.tif")
    write("large.tif", np.full((2048, 2560), 2, np.float32))
    proxy.fault = lambda method, path: (
        error(200, "InternalError") if method == "POST" and "uploadId=" in path else None
    )
    with pytest.raises(rasterproc.OutputError, match="does not hold it"):
        copy("large.tif", bucket / "a.tif", overwrite=True)


def test_an_object_may_be_replaced_by_its_like(bucket):
    for _ in range(3):
        copy("dem.tif", bucket / "a.tif", overwrite=True)


def test_keys_that_may_only_write_replace_nothing_unasked(bucket, proxy):
    bucket.put("dem.tif")
    write("other.tif", CELLS + 1)
    proxy.fault = lambda method, path: None if method == "PUT" else error(403, "AccessDenied")
    with pytest.raises(rasterproc.OutputError, match="cannot tell whether .*overwrite=True"):
        copy("other.tif", bucket / "dem.tif")
    assert_same(read(bucket.fetch("dem.tif")), CELLS)
    copy("other.tif", bucket / "dem.tif", overwrite=True)
    assert_same(read(bucket.fetch("dem.tif")), CELLS + 1)


def test_the_credentials_of_a_layer_in_qgis_reach_the_program(bucket, endpoint, proxy):
    """The layer names the stand-in itself, and the environment a proxy that refuses everything."""
    bucket.put("dem.tif")
    proxy.fault = lambda *_: error(403, "AccessDenied")
    plugin = runpy.run_path(str(ROOT / "apps/qgis_plugin/rasterproc_qgis/sources.py"))
    keys = f"|credential:AWS_S3_ENDPOINT={endpoint}|credential:AWS_SECRET_ACCESS_KEY=SECRET"
    source = plugin["Source"].parse(bucket / "dem.tif" + keys + "|option:NUM_THREADS=1")
    assert source.options == ["NUM_THREADS=1"]
    argument = plugin["argument_for"]([source], Path("list.txt"))
    assert argument == bucket / "dem.tif"
    environment = plugin["environment_for"]([source], Path("gdalrc").absolute())
    shell(PROGRAM, "--calc", "A", argument, "out.tif", **environment)
    assert_same(read("out.tif"), CELLS)

"""The program as a user of the zip meets it."""

import contextlib
import json
import os
import pty
import re
import shlex
import shutil
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import geopandas
import numpy as np
import pytest
import rasterio
from wine import WINDOWS, on_linux, windows_name, wine

from manual_inputs import write_inputs
from support import ROOT, SLOW, assert_same, read, terrain, write

README_JOBS = [
    shlex.split(line.replace("/vsis3/maps/", "").replace(".pmtiles", ".mbtiles"))[1:]
    for line in (ROOT / "README.md").read_text().splitlines()
    if line.startswith("rasterproc --") and ".cl" not in line
]


def assert_same_file(got, wanted):
    """Another C library, PROJ and GEOS may round the last digits in another way."""
    if wanted.suffix == ".tif":
        with rasterio.open(got) as a, rasterio.open(wanted) as b:
            assert (a.crs, a.dtypes, a.nodatavals) == (b.crs, b.dtypes, b.nodatavals)
            assert a.transform.almost_equals(b.transform, 1e-9)
            np.testing.assert_allclose(a.read(), b.read(), rtol=1e-6)
    elif wanted.suffix in (".gpkg", ".csv"):
        a, b = geopandas.read_file(got), geopandas.read_file(wanted)
        assert len(b) > 0 and a.to_csv(float_format="%.9g") == b.to_csv(float_format="%.9g")
    elif wanted.suffix == ".mbtiles":
        query = "select zoom_level, tile_column, tile_row, tile_data from tiles order by 1, 2, 3"
        a, b = (sqlite3.connect(path).execute(query).fetchall() for path in (got, wanted))
        assert a == b


@pytest.mark.parametrize("job", README_JOBS, ids=lambda job: job[-1])
def test_a_job_of_the_readme_gives_what_it_gives_on_linux(program, job, monkeypatch):
    write_inputs()
    inputs, here = set(Path().rglob("*")), Path.cwd()
    monkeypatch.chdir(shutil.copytree(here, here.with_name("linux")))
    printed = on_linux(*job)
    made = set(Path().rglob("*")) - inputs
    monkeypatch.chdir(here)
    said = wine(program, "--quiet", *job)
    assert said.endswith(printed) and (made or printed)
    assert set(Path().rglob("*")) - inputs == made
    for path in made:
        assert_same_file(path, here.with_name("linux") / path)


def test_the_self_test_passes_on_wines_opencl(program):
    assert json.loads(wine(program, "--self-test", "--json"))["passed"]


def test_a_missing_opencl_gets_advice(program):
    assert "--kernel" in wine(program, "--help", overrides="opencl=d")
    said = wine(program, "--kernel", "slope", "dem.tif", "a.tif", status=1, overrides="opencl=d")
    assert "there is no OpenCL device" in said and "Install the graphics driver" in said


def test_another_gdal_and_its_variables_are_ignored(program):
    Path("qgis").mkdir()
    for name in "gdal.dll", "libgdal-36.dll", "tiff.dll", "sqlite3.dll", "proj.db", "gdal_X.dll":
        Path("qgis", name).write_text("not what its name says")
    names = "WINEPATH", "GDAL_DATA", "GDAL_DRIVER_PATH", "PROJ_DATA", "PROJ_LIB"
    others = dict.fromkeys(names, windows_name("qgis"))
    assert wine(program, "--quiet", "--dst-crs", "EPSG:32616", "dem.tif", "utm.tif", **others) == ""
    with rasterio.open("utm.tif") as file:
        assert file.crs.to_epsg() == 32616


def test_names_may_have_a_drive_either_slash_any_case_and_quotes(program):
    write_inputs()
    on_linux("--kernel", "slope", "tiles", "wanted.tif")
    shutil.make_archive("été", "zip", "tiles")
    names = [windows_name("tiles"), "tiles\\", r".\TILES\*.TIF", "'tiles/*.tif'", "*t?.zip"]
    names += [windows_name("tiles").replace("\\", "/") + "/**/[ns]?.tif"]
    for name in names:
        wine(program, "--kernel", "slope", "--overwrite", name, windows_name("pente é.tif"))
        assert_same(read("pente é.tif"), read("wanted.tif"))
    wine(program, "--kernel", "slope", "tiles", r"à part\{name}.tif", "--report", "é.json")
    assert_same(read("à part/nw.tif"), read("wanted.tif")[:172, :200])
    assert json.loads(Path("é.json").read_text())["tiles"] > 0


def test_job_files_and_lists_go_from_one_system_to_the_other(program):
    write_inputs()
    Path("jobs").mkdir()
    Path("liste é.txt").write_text("".join(f"{path}\n" for path in Path("tiles").iterdir()))
    job = ["--kernel", "slope", "@liste é.txt", "--cutline", "county.geojson"]
    on_linux(*job, "wanted.tif")
    on_linux(*job, "jobs/linux.rasterproc")
    wine(program, *job[:-1], windows_name("county.geojson"), r"jobs\windows.rasterproc")
    assert (
        Path("jobs/windows.rasterproc").read_bytes() == Path("jobs/linux.rasterproc").read_bytes()
    )
    wine(program, r"jobs\linux.rasterproc", "got.tif")
    assert_same(read("got.tif"), read("wanted.tif"))


def test_the_standard_streams_are_binary(program):
    with open("dem.tif", "rb") as stream:
        command = ["--kernel", "zonal", "--stat", "mean,max", "/vsistdin?buffer_limit=-1", "-"]
        table = subprocess.check_output(["wine", program, "--quiet", *command], stdin=stream)
    assert table.decode() == on_linux(*command[:4], "dem.tif", "-")


def start_slow_job(program, *more):
    """Returns its process and its arguments, once it has written some blocks."""
    write("in.tif", terrain(64, 96))
    Path("slow.cl").write_text(SLOW)
    job = ["--kernel", "slow.cl", "in.tif", "out.tif", "--tile", "16x16", *more]
    job += ["--co", "BLOCKXSIZE=16", "--co", "BLOCKYSIZE=16"]
    child = subprocess.Popen(["wine", program, *job], stderr=subprocess.PIPE, text=True)
    journal = Path("out.tif.rasterproc-partial/journal")
    while not journal.exists() or len(journal.read_text().splitlines()) < 6:
        assert child.poll() is None
        time.sleep(0.01)
    return child, job


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl_c"])
def test_a_job_that_is_ended_resumes(program, how):
    child, job = start_slow_job(program)
    child.send_signal(how)  # Wine turns SIGINT into Ctrl-C
    said = child.communicate()[1]
    assert how == signal.SIGKILL or (child.returncode == 130 and "--resume" in said), said
    assert not Path("out.tif").exists()
    wine(program, *job, "--resume", "--report", "report.json")
    report = json.loads(Path("report.json").read_text())
    assert 0 < report["tiles_computed"] < report["tiles"]
    assert sorted(os.listdir()) == ["dem.tif", "in.tif", "out.tif", "report.json", "slow.cl"]
    on_linux("--kernel", "slow.cl", "in.tif", "wanted.tif")
    assert_same(read("out.tif"), read("wanted.tif"))


def test_an_output_is_locked_and_its_journal_is_read_on_linux(program):
    child, job = start_slow_job(program)
    child.send_signal(signal.SIGSTOP)
    assert "another job is writing out.tif" in wine(program, *job, status=1)
    child.kill()
    child.wait()
    refusal = subprocess.run([WINDOWS.parent / "rasterproc", *job, "--resume"], capture_output=True)
    assert b"inputs" in refusal.stderr  # whose change stamps each system has in its own form


def test_a_console_shows_a_bar_and_accents(program):
    shown = bytearray()
    reader, writer = pty.openpty()
    command = ["wine", program, "--kernel", "slope", "dem.tif", "pente é.tif"]
    with subprocess.Popen(command, stdin=writer, stdout=writer, stderr=writer) as child:
        os.close(writer)
        with contextlib.suppress(OSError):  # at the end
            while True:
                shown += os.read(reader, 4096)
    plain = re.sub(r"\x1b\[[?\d;]*\w", "", shown.decode().replace("\x1b[1C", " "))
    assert child.returncode == 0 and "###] 100%" in plain and "pente é.tif" in plain


def test_the_c_library_serves_a_program_without_a_manifest(program):
    folder = program.parent
    compiler = WINDOWS / "compiler/bin/x86_64-w64-mingw32-gcc"
    source, library = ROOT / "apps/examples/shaded_hill.c", folder / "lib/rasterproc.lib"
    subprocess.check_call([compiler, source, f"-I{folder}/include", library, "-o", "hill.exe"])
    wine("hill.exe", WINEPATH=windows_name(folder))  # it checks its own result


def test_every_library_has_its_licence(program):
    listed = (program.parent / "licenses/THIRD-PARTY.txt").read_text()
    for name in "gdal", "proj", "geos", "libtiff", "onetbb", "vc14_runtime":
        assert f"\n{name} " in listed and any((program.parent / "licenses" / name).iterdir())

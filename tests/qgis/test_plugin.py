"""The plugin's zip, in Debian's QGIS. `./dev qgis` runs these."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import rasterio

sys.path.append(str(Path(__file__).parents[1] / "python"))
from server import serving
from support import BUILD, ROOT, SLOW, UTM, assert_same, read, shell, terrain, write, write_triangle

PROGRAM, SAMPLE = BUILD / "rasterproc", ROOT / "data/jacksboro.tif"
RISE = """//! rasterproc 1
//! about  Adds <b>gain</b> & more.
//! input  dem
//! output raised real
//! param  output float = 1 in [0, 9] "How much"
//! halo   0
real pixel(PIXEL) { return dem(0, 0) + output; }
"""
SAVE_PROJECT = """
import os, sys
from qgis.core import QgsApplication, QgsProject, QgsRasterLayer
application = QgsApplication([], False)
application.initQgis()
assert QgsProject.instance().addMapLayer(QgsRasterLayer(sys.argv[1], "signed")).isValid()
os._exit(not QgsProject.instance().write("signed.qgs"))
"""


@pytest.fixture(autouse=True)
def profile(tmp_path, monkeypatch):
    """A new profile of QGIS, in which the plugin is installed and enabled."""
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "qgis/profiles/default"
    zipfile.ZipFile(next(ROOT.glob("dist/*qgis*.zip"))).extractall(folder / "python/plugins")
    (folder / "QGIS").mkdir()
    (folder / "QGIS/QGIS3.ini").write_text(
        "[PythonPlugins]\nprocessing=true\nrasterproc_qgis=true\n"
    )
    monkeypatch.setenv("QGIS_CUSTOM_CONFIG_PATH", str(tmp_path / "qgis"))
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    monkeypatch.setenv("PATH", f"{BUILD}:/usr/bin:/bin")
    write("dem.tif", terrain())
    return folder


def process(algorithm, *pairs, flags=(), **values):
    words = [*pairs, *(f"{key}={value}" for key, value in {"OUTPUT": "out.tif", **values}.items())]
    command = ["qgis_process.bin", "run", f"rasterproc:{algorithm}", *flags, "--", *words]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def assert_gives(done, *job):
    assert done.returncode == 0, done.stdout
    shell(PROGRAM, *job, "wanted.tif")
    with rasterio.open("out.tif") as got, rasterio.open("wanted.tif") as wanted:
        assert got.transform == wanted.transform
        assert_same(got.read(), wanted.read())


def test_there_is_an_algorithm_for_each_kernel_and_no_binary():
    listed = json.loads(shell("qgis_process.bin", "list", "--json"))["providers"]["rasterproc"]
    kernels = [each["name"] for each in json.loads(shell(PROGRAM, "--list-kernels", "--json"))]
    others = "calc", "kernel_file", "streams_as_features", "watersheds_as_features"
    assert set(listed["algorithms"]) == {f"rasterproc:{name}" for name in [*kernels, *others]}
    archive = zipfile.ZipFile(next(ROOT.glob("dist/*qgis*.zip")))
    assert all(b"\0" not in archive.read(name) for name in archive.namelist())


def test_parameters_outputs_an_extent_and_a_device_reach_the_program():
    done = process(
        "svf",
        "OUTPUTS=openness",
        "OUTPUTS=svf",
        INPUT="dem.tif",
        RADIUS="8m",
        DIRECTIONS=8,
        DEVICE="cpu",
        EXTENT="500010,500100,4999900,4999980 [EPSG:32632]",
    )
    job = (
        "--kernel svf --radius 4 --directions 8 --outputs openness,svf --window 5,10,45,40 dem.tif"
    )
    assert_gives(done, *job.split())
    assert "100" in done.stdout.split("Computing on")[1]


@pytest.mark.parametrize(
    "kernel", ["slope", "hillshade", "color_relief", "focal", "hand", "shadow"]
)
def test_the_defaults_are_the_kernels(kernel):
    assert_gives(process(kernel, INPUT="dem.tif"), "--kernel", kernel, "dem.tif")


def test_a_step_can_be_repeated():
    done = process("smooth", INPUT="dem.tif", CONTRAST=9, REPEAT=4)
    assert_gives(done, "--kernel", "smooth", "--contrast", "9", "--repeat", "4", "dem.tif")


@pytest.mark.parametrize(
    ("kernel", "name", "text"),
    [
        ("color_relief", "ramp", "viridis"),
        ("reclassify", "table", "0,500,1,low; 500,inf,2,high"),
        ("convolve", "weights", "1 2 1; 2 4 2; 1 2 1"),
        ("sun", "day", "2026-06-21"),
        ("shadow", "time", "2026-06-21T17:30"),
        ("distance", "targets", "1,2"),
    ],
)
def test_a_ramp_a_table_or_a_date_may_be_typed(kernel, name, text):
    done = process(kernel, f"{name.upper()}={text}", INPUT="dem.tif")
    assert_gives(done, "--kernel", kernel, f"--{name}", text, "dem.tif")


def test_vector_layers_are_burnt_and_cut():
    triangle = write_triangle("zone.geojson").absolute()
    done = process("distance", INPUT="dem.tif", BURN=triangle)
    assert_gives(done, "--kernel", "distance", "--like", "dem.tif", triangle)
    done = process("calc", INPUT="dem.tif", BURN=triangle, CUTLINE=triangle, EXPRESSION="A + B")
    assert_gives(done, "--calc", "A + 1", "--cutline", triangle, "--overwrite", "dem.tif")


@pytest.mark.parametrize(
    ("kernel", "values", "flags"),
    [
        ("zonal", "ZONES=zone.geojson STAT=p90,area", "--zones zone.geojson --stat p90,area"),
        ("zonal", "ZONES_RASTER=kinds.tif WEIGHTS=dem.tif", "--zones kinds.tif --weights dem.tif"),
        ("tabulate", "BIN_WIDTH=50", "--bin-width 50"),
        ("contours", "INTERVAL=25", "--interval 25"),
        ("streams_as_features", "THRESHOLD=200m2", "--threshold 50"),
    ],
)
def test_tables_and_features_are_the_programs(kernel, values, flags):
    write_triangle("zone.geojson")
    write("kinds.tif", (terrain() > 500).astype(np.uint8))
    done = process(kernel, *values.split(), INPUT="dem.tif", OUTPUT=Path("out.csv").absolute())
    assert done.returncode == 0, done.stdout
    assert Path("out.csv").read_text() == shell(
        PROGRAM, "--kernel", kernel.removesuffix("_as_features"), *flags.split(), "dem.tif", "-"
    )


def test_observers_take_a_field_and_sources_may_be_a_raster():
    Path("masts.csv").write_text("x,y,tip\n500061,4999941,30\n")
    shell(
        "ogr2ogr",
        "-oo",
        "X_POSSIBLE_NAMES=x",
        "-oo",
        "Y_POSSIBLE_NAMES=y",
        "-a_srs",
        "EPSG:32632",
        "masts.gpkg",
        "masts.csv",
    )
    done = process("viewshed", INPUT="dem.tif", OBSERVERS="masts.gpkg", HEIGHT="tip")
    assert_gives(done, "--kernel=viewshed", "--observers=masts.csv", "--height=30", "dem.tif")
    write("kinds.tif", (terrain() > 500).astype(np.uint8))
    done = process("cost_distance", INPUT="dem.tif", SOURCES_RASTER="kinds.tif")
    assert_gives(done, "--kernel=cost_distance", "--sources=kinds.tif", "--overwrite", "dem.tif")


def test_paths_stay_text_and_layers_make_a_stack():
    names = ["a=b $(touch pwned) 'x'; [1].tif", "-é *.tif"]
    for seed, name in enumerate(names):
        write(Path(name).absolute(), terrain(seed=seed))
    done = process(
        "series",
        *(f"INPUT={Path(name).absolute()}" for name in names[1:]),
        f"INPUT={Path('dem.tif').absolute()}",
        STAT="max",
    )
    assert done.returncode == 0, done.stdout
    assert_same(read("out.tif"), np.fmax(terrain(seed=1), terrain()))
    done = process(
        "calc", INPUT=names[0], INPUT_B=names[1], EXPRESSION="-A + B", OUTPUT="`id` {x,y}.tif"
    )
    assert done.returncode == 0, done.stdout
    assert_same(read(Path("`id` {x,y}.tif").absolute()), terrain(seed=1) - terrain(seed=0))
    assert not Path("pwned").exists()


def test_a_users_kernel_gets_an_algorithm_and_runs_as_a_file(profile):
    (folder := profile / "processing/rasterproc").mkdir(parents=True)
    (folder / "Raise it.cl").write_text(RISE)
    (folder / "broken.cl").write_text("//! rasterproc 1\n//! nonsense\n")
    assert_gives(
        process("raise_it", INPUT="dem.tif", KERNEL_OUTPUT=2.5), "--calc", "A + 2.5", "dem.tif"
    )
    assert (
        process(
            "kernel_file", INPUT="dem.tif", KERNEL=folder / "Raise it.cl", PARAMETERS="output=4"
        ).returncode
        == 0
    )
    assert_same(read("out.tif"), terrain() + 4)
    assert process("raise_it", INPUT="dem.tif", KERNEL_OUTPUT=10).returncode != 0


def test_a_signed_url_is_not_on_the_command_line(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving() as server:
        # QGIS 3.22 takes a URL only as a layer of a project.
        shell("python3", "-c", SAVE_PROJECT, f"/vsicurl/{server.url}/dem.tif?sig=SECRET")
        done = process("slope", INPUT="signed", flags=["--PROJECT_PATH=signed.qgs"])
    assert_gives(done, "--kernel", "slope", "dem.tif")
    assert str(PROGRAM) in done.stdout and "SECRET" not in done.stdout


def test_a_job_file_asks_for_overviews():
    done = process("slope", INPUT="dem.tif", OUTPUT=Path("slope.rasterproc").absolute())
    assert done.returncode == 0, done.stdout
    assert json.loads(Path("slope.rasterproc").read_text())["overviews"] is True


def test_warnings_and_errors_are_in_the_log():
    write("holes.tif", np.nan_to_num(terrain(), nan=-9999), UTM)
    done = process("slope", INPUT="holes.tif")
    assert done.returncode == 0 and "--src-nodata" in done.stdout
    done = process("focal", INPUT="dem.tif", RADIUS="wide")
    assert done.returncode != 0 and "'wide'" in done.stdout


def test_without_the_program_it_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.setenv("HOME", str(tmp_path))
    done = process("slope", INPUT="dem.tif")
    assert done.returncode != 0 and "pipx install" in done.stdout


def test_in_a_window_results_load_with_their_legend_and_a_job_can_be_cancelled():
    Path("slow.cl").write_text(SLOW)
    shell(PROGRAM, "--kernel", "svf", SAMPLE, "sky.rasterproc")
    script = Path(__file__).with_name("in_a_window.py")
    said = shell(
        "xvfb-run",
        "-a",
        "-s",
        "-screen 0 1280x900x24",
        "timeout",
        120,
        "qgis",
        "--nologo",
        "--noversioncheck",
        "--code",
        script,
        QT_QPA_PLATFORM="xcb",
        SAMPLE=Path(shutil.copy(SAMPLE, ".")).absolute(),  # QGIS saves statistics beside it
        GDAL_DRIVER_PATH=BUILD / "gdalplugins",
    )
    assert Path("seen.json").exists(), said
    seen = json.loads(Path("seen.json").read_text())
    assert len(set(seen["classes"].values())) == 10 and "ridge" in seen["classes"]
    assert 0.5 < seen["job's value"] <= 1
    assert seen["selected"] == seen["rows"] and len(seen["rows"]) == 2
    assert seen["levels"] == [400, 600, 800, 1000]
    assert 0 < max(seen["progress"]) < 50 and not [*Path().glob("slow.tif*")]
    shutil.copy("dialog.png", os.environ.get("DIALOG_PICTURE", "kept.png"))

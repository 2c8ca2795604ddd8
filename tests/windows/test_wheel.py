"""The wheel, Intel's runtime and the plugin's child process, in a Python for Windows."""

import functools
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from wine import WINDOWS, windows_name, wine

from support import ROOT, SLOW, terrain, write

PYTHON = WINDOWS / "conda/python.exe"
VENDORS = r"HKLM\SOFTWARE\Khronos\OpenCL\Vendors"
FOR_NUMPY = "ucrtbase=n,b"
WITHOUT_WHAT_WINE_LACKS = "import _winapi, sys; del _winapi.CopyFile2; sys.modules['_wmi'] = None"

# The others need GDAL's driver, a compiler, a shell, servers or netCDF.
PORTABLE = "arrays", "defaults", "files", "functions", "jobs", "prepared", "regridding", "series"
PORTABLE += "tables", "web_tiles", "whole_raster"
FOR_TESTS = "cftime", "dask", "geopandas", "pmtiles", "pytest", "rasterio", "rioxarray"


def python(environment, *arguments, overrides="", **variables):
    program = environment / "Scripts/python.exe"
    return wine(program, *arguments, overrides=f"{FOR_NUMPY};{overrides}", **variables)


def environment_with(name, extras, *packages):
    """Wine's pip cannot reach a registry, so this machine's fetches the wheels."""
    folder, wheels = WINDOWS / name, WINDOWS / "wheels"
    (wheel,) = ROOT.glob("dist/*win_amd64.whl")
    for_windows = ["--platform=win_amd64", "--python-version=3.14", "--only-binary=:all:"]
    fetch = [sys.executable, "-m", "pip", "download", "-q", "-d", wheels, *for_windows]
    subprocess.check_call([*fetch, f"{wheel}{extras}", "colorama", "tzdata", *packages])
    shutil.copy(wheel, wheels)
    (WINDOWS / "conda/Lib/sitecustomize.py").write_text(WITHOUT_WHAT_WINE_LACKS)
    if not folder.exists():
        wine(PYTHON, "-m", "venv", windows_name(folder))
    python(folder, "-m", "pip", "uninstall", "-qy", "rasterproc")
    install = [
        "-m",
        "pip",
        "install",
        "-q",
        "--no-compile",
        "--no-index",
        "-f",
        windows_name(wheels),
    ]
    python(folder, *install, f"rasterproc{extras}", *packages)
    return folder


@pytest.fixture(scope="module")
def environment():
    return environment_with("venv", "[xarray]", *FOR_TESTS)


@pytest.mark.parametrize("name", PORTABLE)
def test_pythons_own_tests_pass_beside_rasterio(environment, name):
    path = windows_name(ROOT / f"tests/python/test_{name}.py")
    python(environment, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=short", path)


@pytest.fixture(scope="module")
def on_intels_runtime():
    """Runs the command of the wheel with its extra."""
    folder = environment_with("venv-cpu", "[cpu]")
    # The loader ignores OCL_ICD_FILENAMES for an administrator, as everyone is under Wine.
    driver = windows_name(folder / "Library/bin/intelocl64.dll")
    wine("reg", "add", VENDORS, "/v", driver, "/t", "REG_DWORD", "/d", "0", "/f")
    yield functools.partial(wine, folder / "Scripts/rasterproc.exe", overrides="opencl=n")
    wine("reg", "delete", VENDORS, "/f")


def test_the_self_test_passes_on_intels_runtime(on_intels_runtime):
    result = json.loads(on_intels_runtime("--self-test", "--json"))
    assert result["passed"] and "Intel" in result["device"]["platform"]


def test_a_crash_names_the_kernel(on_intels_runtime):
    Path("wild.cl").write_text(SLOW.replace("a(0, 0)", "a(0, 100000000)"))
    access_violation = 0xC0000005 % 256
    said = on_intels_runtime("--kernel", "wild.cl", "dem.tif", "out.tif", status=access_violation)
    assert "crashed, most likely because wild.cl" in said


# QGIS does not run under Wine, but these modules of the plugin do not import it.
IN_THE_PLUGIN = r"""
import os, sys, types
sys.modules["plugin"] = package = types.ModuleType("plugin")
package.__path__ = [sys.argv[1]]
from plugin import program, system

assert system.split_words(r'--like C:\a\b.tif --calc "A + 1"')[1::2] == [r"C:\a\b.tif", "A + 1"]
os.environ |= {"LOCALAPPDATA": sys.argv[2], "PYTHONHOME": "C:\\qgis", "PATH": "C:\\qgis"}
found = program.find("")
assert program.listing(found, "--list-kernels")[0]
for command in found, os.path.join(sys.prefix, "Scripts", "rasterproc.exe"):
    events = []
    job = [command, "--kernel", "slow.cl", "in.tif", "out.tif", "--progress", "json"]
    try:
        program.run(job, os.environ, events.append, lambda: len(events) > 1)
    except program.ProgramError:
        print(events[-1]["status"])
"""


def test_the_plugin_finds_the_program_and_cancels_it(environment, program):
    write("in.tif", terrain(300, 300))
    Path("slow.cl").write_text(SLOW)
    Path("plugin_trial.py").write_text(IN_THE_PLUGIN)
    shutil.copytree(program.parent, Path("local/Programs", program.parent.name))
    plugin = windows_name(ROOT / "apps/qgis_plugin/rasterproc_qgis")
    said = python(environment, "plugin_trial.py", plugin, windows_name("local"))
    assert said.split() == ["130", "130"] and not Path("out.tif").exists()

"""What was written against a release, or stored by it, still works.

The files in tests/released are frozen. If one of these tests fails, mend the engine.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import rasterio
from rasterio.enums import Compression

from support import PROGRAM, ROOT, shell

RELEASE = ROOT / "tests/released/0.1.0"
EXPECTED = RELEASE / "expected"
COMMANDS = {
    f"line{number}": line
    for number, line in enumerate((RELEASE / "commands.txt").read_text().splitlines(), 1)
    if line.startswith("rasterproc")
}
JOURNALS = sorted(path.parent.name for path in RELEASE.glob("journals/*/journal"))

# In an expected JSON file, these stand for any value of a type.
PLACEHOLDERS = {"<bool>": (bool,), "<number>": (int, float), "<text>": (str,), "<list>": (list,)}

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


def copy_inputs_and_kernels(folder):
    for name in "inputs", "kernels":
        shutil.copytree(RELEASE / name, folder, dirs_exist_ok=True)


def description_of(file, with_layout):
    is_paletted = file.colorinterp[0] == rasterio.enums.ColorInterp.palette
    names = "driver", "shape", "dtypes", "nodatavals", "mask_flag_enums", "crs", "transform"
    names += "units", "descriptions"
    description = {name: getattr(file, name) for name in names}
    description["colours"] = is_paletted and file.colormap(1)
    if with_layout:
        structure = file.tags(ns="IMAGE_STRUCTURE")
        # A block's padding beyond the raster holds nothing, and may shrink.
        blocks = np.minimum(file.block_shapes, file.shape).tolist()
        description["layout"] = blocks, file.compression, structure.get("LAYOUT")
    return description


def corrected(description):
    """Applies the correction in docs/upgrading.md: a COG's default codec was LZW."""
    blocks, codec, layout = description.get("layout", (None, None, None))
    if (layout, codec) != ("COG", Compression.lzw):
        return description
    return {**description, "layout": (blocks, Compression.deflate, layout)}


def assert_same_raster(got_path, wanted_path):
    """Cells may differ by as much as another device's arithmetic makes them."""
    with rasterio.open(got_path) as got, rasterio.open(wanted_path) as wanted:
        # An expected file in strips has been repacked, so its layout is not the release's.
        with_layout = wanted.block_shapes[0][1] != wanted.width
        assert description_of(got, with_layout) == corrected(description_of(wanted, with_layout))
        assert got.tags().keys() >= wanted.tags().keys()
        for band in wanted.indexes:
            cells, wanted_cells = got.read(band, masked=True), wanted.read(band, masked=True)
            where = f"band {band} of {wanted_path.name}"
            np.testing.assert_array_equal(got.read_masks(band), wanted.read_masks(band), where)
            errors = np.abs(cells.compressed().astype(float) - wanted_cells.compressed())
            if cells.dtype.kind == "f":
                assert (errors <= 2e-5 * np.abs(wanted_cells.filled(0)).max()).all(), where
            else:  # a value near a half may be rounded the other way
                assert errors.max() <= 1 and errors.mean() < 0.02, where


def assert_holds(got, wanted, where):
    """JSON may gain keys, and a list of objects may gain members at its end."""
    if isinstance(wanted, dict):
        for key, value in wanted.items():
            assert key in got, f"{where}.{key} has gone"
            assert_holds(got[key], value, f"{where}.{key}")
    elif isinstance(wanted, list):
        may_grow = all(isinstance(each, dict) for each in wanted)
        assert len(got) >= len(wanted) if may_grow else len(got) == len(wanted), where
        for index, each in enumerate(wanted):
            assert_holds(got[index], each, f"{where}[{index}]")
    elif wanted in PLACEHOLDERS:
        assert type(got) in PLACEHOLDERS[wanted], where
    else:
        assert got == wanted, where


def by_name(things):
    return {each["name"]: each for each in things}


def assert_takes_the_same_values(got, wanted, where):
    """A parameter may gain choices, and its range may widen."""
    fixed = {key: value for key, value in wanted.items() if key not in ("choices", "range")}
    assert_holds(got, fixed, where)
    assert set(got.get("choices", ())) >= set(wanted.get("choices", ())), where
    if "range" not in got:
        return
    assert "range" in wanted, f"{where} took any value"
    for end, outward in ("lowest", -1), ("highest", 1):
        now, then = (
            (np.inf if bounds[end] is None else outward * bounds[end], bounds[f"includes_{end}"])
            for bounds in (got["range"], wanted["range"])
        )
        assert now >= then, f"the {end} value of {where}"


def test_built_in_kernels_keep_their_inputs_outputs_and_parameters():
    kernels = by_name(json.loads(shell(PROGRAM, "--list-kernels", "--json")))
    for wanted in json.loads((RELEASE / "built_ins.json").read_text()):
        name, wanted_parameters = wanted["name"], by_name(wanted.pop("parameters"))
        assert_holds(kernels, {name: wanted}, "kernels")
        parameters = by_name(kernels[name]["parameters"])
        assert parameters.keys() >= wanted_parameters.keys(), name
        for key, parameter in parameters.items():
            if key in wanted_parameters:
                assert_takes_the_same_values(parameter, wanted_parameters[key], f"{name}.{key}")
            else:
                is_required = parameter["default"] is None and not parameter.get("is_optional")
                assert not is_required, f"{name}.{key} is new, and required"


def expected_files_of(command):
    words = shlex.split(command, comments=True)
    return [path for path in EXPECTED.iterdir() if path.name in words]


@pytest.fixture(scope="module")
def finished_commands(tmp_path_factory):
    """Each line's folder and process. They run side by side, since most compile a kernel."""
    environment = {**os.environ, "PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"}
    folders = {name: tmp_path_factory.mktemp(name) for name in COMMANDS}

    def run(name):
        copy_inputs_and_kernels(folders[name])
        return folders[name], subprocess.run(
            ["sh", "-c", COMMANDS[name]],
            cwd=folders[name],
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )

    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), 4)) as pool:
        return dict(zip(COMMANDS, pool.map(run, COMMANDS), strict=True))


@pytest.mark.parametrize("name", COMMANDS)
def test_command_line_gives_the_released_result(name, finished_commands):
    folder, process = finished_commands[name]
    status = int(COMMANDS[name].partition("  # ")[2] or 0)
    assert process.returncode == status, f"{COMMANDS[name]}\n{process.stderr}"
    for wanted in expected_files_of(COMMANDS[name]):
        got = folder / wanted.name
        if wanted.suffix == ".json":
            assert_holds(json.loads(got.read_text()), json.loads(wanted.read_text()), wanted.stem)
        else:
            assert_same_raster(got, wanted)


def test_every_expected_file_belongs_to_a_command_line():
    compared = {path for command in COMMANDS.values() for path in expected_files_of(command)}
    assert compared == set(EXPECTED.iterdir())


@pytest.mark.parametrize(
    ("source", "compiler"), [("client.cpp", "c++ -std=c++20"), ("client.c", "cc -std=c99")]
)
def test_compiled_client_builds_and_passes_its_checks(prefix, source, compiler):
    copy_inputs_and_kernels(".")
    folder = next(prefix.rglob("pkgconfig"))
    flags = shell("pkg-config", "--cflags", "--libs", "rasterproc", "gdal", PKG_CONFIG_PATH=folder)
    flags = shlex.split(re.sub(r"-L(\S+)", r"-L\1 -Wl,-rpath,\1", flags))
    strict = "-Wall", "-Wextra", "-Werror"
    shell(*compiler.split(), *strict, RELEASE / "clients" / source, "-o", "client", *flags)
    shell("./client")


def test_python_client_passes_its_checks():
    copy_inputs_and_kernels(".")
    shell(sys.executable, RELEASE / "clients/client.py", PYTHONOPTIMIZE="")


def digest(text):
    return f"{zlib.crc32(os.fsencode(text)):08x}"


def inputs_digest(raster):
    """By the formula of 0.1.0, for band 1 of a GeoTIFF without options. It must not change."""
    status = raster.stat()
    # The nanoseconds have no leading zeros.
    times = ("{}.{}".format(*divmod(ns, 10**9)) for ns in (status.st_mtime_ns, status.st_ctime_ns))
    stamps = [f"{raster.resolve()} {status.st_size} {' '.join(times)}"]
    side_car = Path(f"{raster}.aux.xml")
    if side_car.exists():
        tags = "NoDataValue", "Scale", "Offset", "UnitType", "SRS", "GeoTransform", "ColorInterp"
        starts = tuple(f"<{tag}" for tag in tags)
        # A line keeps its indentation, and any carriage return.
        lines = side_car.read_bytes().decode().split("\n")
        settings = "".join(line for line in lines if line.strip().startswith(starts))
        stamps.append(f"{side_car.resolve()} {settings}")
    return digest("\n".join(sorted(stamps)) + "\n1 none \n")


def journal_for_this_machine(frozen, raster, device):
    """The lines that 0.1.0 would have written here. Only two facts of the second one differ."""
    title, sealed_facts, *entries = frozen.read_text().splitlines()
    facts = dict(fact.split("=", 1) for fact in sealed_facts[9:].split("\t")[:-1])
    facts["inputs"] = inputs_digest(raster)
    facts["device"] = f"{device['name']}, driver {device['driver']}"
    text = "".join(f"{name}={value}\t" for name, value in facts.items())
    return [title, f"{digest(text)} {text}", *entries]


@pytest.mark.parametrize("name", JOURNALS)
def test_interrupted_job_resumes_with_all_its_blocks(name):
    copy_inputs_and_kernels(".")
    shutil.copy(RELEASE / "journals/heights.tif", ".")
    shutil.copytree(RELEASE / "journals" / name, ".", dirs_exist_ok=True)
    words = shlex.split(Path("arguments.txt").read_text())

    def run(*more):
        shell(PROGRAM, *words, "--report", "report.json", "heights.tif", *more)
        return json.loads(Path("report.json").read_text())

    device = run("fresh.tif")["device"]
    lines = journal_for_this_machine(Path("journal"), Path("heights.tif"), device)
    unfinished = Path("resumed.tif.rasterproc-partial")
    unfinished.mkdir()
    (unfinished / "journal").write_text("".join(f"{line}\n" for line in lines))
    shutil.move("blocks", unfinished)

    report = run("resumed.tif", "--resume")
    kept_blocks = len(lines) - 2  # each is a tile, too
    assert 0 < report["tiles_computed"] == report["tiles"] - kept_blocks < report["tiles"]
    assert_same_raster(Path("resumed.tif"), Path("fresh.tif"))

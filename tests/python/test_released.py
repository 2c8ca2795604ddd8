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
from xml.etree import ElementTree

import numpy as np
import pytest
import rasterio
from rasterio.enums import Compression

from support import PROGRAM, ROOT, shell

RELEASED = ROOT / "tests/released"


def version_of(release):
    return tuple(map(int, release.name.split(".")))


RELEASES = sorted((path for path in RELEASED.iterdir() if path.is_dir()), key=version_of)


def with_upgrade_step(line):
    """By CHANGELOG.md, a job that relies on clamping or on filling must ask for it."""
    line = line.replace("--kernel hand ", "--kernel hand --conditioning fill ")
    line = line.replace("--kernel twi ", "--kernel twi --conditioning fill --routing d8 ")
    return line.replace("--to saturated.tif", "--clamp --to saturated.tif")


COMMANDS = {
    f"{release.name}-line{number}": (release, with_upgrade_step(line))
    for release in RELEASES
    for number, line in enumerate((release / "commands.txt").read_text().splitlines(), 1)
    if line and not line.startswith("#")
}
JOURNALS = {
    f"{release.name}-{journal.parent.name}": (release, journal.parent)
    for release in RELEASES
    for journal in sorted(release.glob("journals/*/journal"))
}

# In an expected JSON file, these stand for any value of a type.
PLACEHOLDERS = {"<bool>": (bool,), "<number>": (int, float), "<text>": (str,), "<list>": (list,)}

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def copy_users_files(release, folder):
    """A release's folder holds only what it added to the earlier ones."""
    for each in RELEASES[: RELEASES.index(release) + 1]:
        for name, to in ("inputs", "."), ("kernels", "."), ("jobs", "jobs"):
            if (each / name).exists():
                shutil.copytree(each / name, Path(folder, to), dirs_exist_ok=True)
    shutil.copy(RELEASED / "0.1.0/journals/heights.tif", folder)


def side_by_side(function, names):
    """The result for each name. Most of the time goes on compiling kernels, on one thread each."""
    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), 4)) as pool:
        return dict(zip(names, pool.map(function, names), strict=True))


def run_in(folder, *command):
    environment = {**os.environ, "PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )


def description_of(file, with_layout):
    is_paletted = file.colorinterp[0] == rasterio.enums.ColorInterp.palette
    names = "driver", "shape", "dtypes", "nodatavals", "mask_flag_enums", "crs", "transform"
    names += "units", "descriptions", "colorinterp"
    description = {name: getattr(file, name) for name in names}
    description["colours"] = is_paletted and file.colormap(1)
    if with_layout:
        structure = file.tags(ns="IMAGE_STRUCTURE")
        # A block's padding beyond the raster holds nothing, and may shrink.
        blocks = np.minimum(file.block_shapes, file.shape).tolist()
        description["layout"] = blocks, file.compression, structure.get("LAYOUT")
    return description


def corrected(description, now):
    """Applies corrections in CHANGELOG.md: an expression lost its unit, and a COG was LZW."""
    pairs = zip(description["units"], now["units"], strict=True)
    description = {**description, "units": tuple(then or unit for then, unit in pairs)}
    blocks, codec, layout = description.get("layout", (None, None, None))
    if (layout, codec) != ("COG", Compression.lzw):
        return description
    return {**description, "layout": (blocks, Compression.deflate, layout)}


def statistics_of(file, band):
    items = file.tags(band).items()
    return {key: float(value) for key, value in items if key.startswith("STATISTICS_")}


def assert_same_raster(got_path, wanted_path):
    """Cells may differ by as much as another device's arithmetic makes them."""
    with rasterio.open(got_path) as got, rasterio.open(wanted_path) as wanted:
        # An expected file in strips has been repacked, so its layout is not the release's.
        with_layout = wanted.block_shapes[0][1] != wanted.width
        now = description_of(got, with_layout)
        assert now == corrected(description_of(wanted, with_layout), now)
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
            statistics = pytest.approx(statistics_of(wanted, band), rel=1e-3)
            assert statistics_of(got, band) == statistics, where


def steps_of(path):
    """A later run takes an output for its own only if it would write this very text."""
    with rasterio.open(path) as file:
        return file.tags()["RASTERPROC_STEPS"]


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


@each_release
def test_built_in_kernels_keep_their_inputs_outputs_and_parameters(release):
    kernels = by_name(json.loads(shell(PROGRAM, "--list-kernels", "--json")))
    for wanted in json.loads((release / "built_ins.json").read_text()):
        name, wanted_parameters = wanted["name"], by_name(wanted.pop("parameters"))
        assert_holds(kernels, {name: wanted}, "kernels")
        if name == "shadow":  # see CHANGELOG.md
            wanted_parameters["radius"]["default"] = "20km"
        if name == "hand":  # the same
            wanted_parameters["threshold"]["type"] = "area"
        parameters = by_name(kernels[name]["parameters"])
        assert parameters.keys() >= wanted_parameters.keys(), name
        for key, parameter in parameters.items():
            if key in wanted_parameters:
                assert_takes_the_same_values(parameter, wanted_parameters[key], f"{name}.{key}")
            else:
                is_required = parameter["default"] is None and not parameter.get("is_optional")
                assert not is_required, f"{name}.{key} is new, and required"


def expected_files_of(release, command):
    words = shlex.split(command, comments=True)
    return [path for path in (release / "expected").iterdir() if path.name in words]


@pytest.fixture(scope="module")
def finished_commands(tmp_path_factory):
    """Each line's folder and process."""
    folders = {name: tmp_path_factory.mktemp(name, numbered=False) for name in COMMANDS}

    def run(name):
        release, command = COMMANDS[name]
        copy_users_files(release, folders[name])
        return folders[name], run_in(folders[name], "sh", "-c", command)

    return side_by_side(run, COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_command_line_gives_the_released_result(name, finished_commands):
    release, command = COMMANDS[name]
    folder, process = finished_commands[name]
    status = int(command.partition("  # ")[2] or 0)
    assert process.returncode == status, f"{command}\n{process.stderr}"
    for wanted in expected_files_of(release, command):
        got = folder / wanted.name
        if wanted.suffix == ".json":
            assert_holds(json.loads(got.read_text()), json.loads(wanted.read_text()), wanted.stem)
            continue
        assert_same_raster(got, wanted)
        if version_of(release) >= (0, 2, 0):
            assert steps_of(got) == steps_of(wanted)


def test_every_expected_file_belongs_to_a_command_line():
    compared = {path for line in COMMANDS.values() for path in expected_files_of(*line)}
    assert compared == set(RELEASED.glob("*/expected/*"))


def test_every_job_file_belongs_to_a_command_line():
    words = {word for _, command in COMMANDS.values() for word in shlex.split(command, True)}
    assert {f"jobs/{path.name}" for path in RELEASED.glob("*/jobs/*")} <= words


@each_release
@pytest.mark.parametrize(
    ("source", "compiler"), [("client.cpp", "c++ -std=c++20"), ("client.c", "cc -std=c99")]
)
def test_compiled_client_builds_and_passes_its_checks(prefix, release, source, compiler):
    copy_users_files(release, ".")
    folder = next(prefix.rglob("pkgconfig"))
    flags = shell("pkg-config", "--cflags", "--libs", "rasterproc", "gdal", PKG_CONFIG_PATH=folder)
    flags = shlex.split(re.sub(r"-L(\S+)", r"-L\1 -Wl,-rpath,\1", flags))
    strict = "-Wall", "-Wextra", "-Werror"
    shell(*compiler.split(), *strict, release / "clients" / source, "-o", "client", *flags)
    shell("./client", GDAL_DRIVER_PATH=next(prefix.rglob("gdalplugins")))


@each_release
def test_python_client_passes_its_checks(release):
    copy_users_files(release, ".")
    shell(sys.executable, release / "clients/client.py", PYTHONOPTIMIZE="")


def digest(text):
    return f"{zlib.crc32(os.fsencode(text)):08x}"


# The formulas from here to inputs_digest are those of past releases. They must not change.
SIDE_CAR_TAGS = "NoDataValue", "Scale", "Offset", "UnitType", "SRS", "GeoTransform", "ColorInterp"


def side_car_settings(release, side_car):
    if release.name == "0.1.0":
        starts = tuple(f"<{tag}" for tag in SIDE_CAR_TAGS)
        # A line keeps its indentation, and any carriage return.
        lines = side_car.read_bytes().decode().split("\n")
        return "".join(line for line in lines if line.strip().startswith(starts))
    settings, band = "", ""
    for element in ElementTree.parse(side_car).iter():
        if element.tag == "PAMRasterBand":
            band = element.get("band")
        if element.tag in SIDE_CAR_TAGS:
            settings += f"{element.tag}{band}={element.text};"
    return settings


def stamp_of(release, raster):
    status = raster.stat()
    # The nanoseconds have no leading zeros.
    times = ("{}.{}".format(*divmod(ns, 10**9)) for ns in (status.st_mtime_ns, status.st_ctime_ns))
    stamps = [f"{raster.resolve()} {status.st_size} {' '.join(times)}"]
    side_car = Path(f"{raster}.aux.xml")
    if side_car.exists():
        stamps.append(f"{side_car.resolve()} {side_car_settings(release, side_car)}")
    return "\n".join(sorted(stamps))


def inputs_digest(release, folder, name, is_stack):
    """For band 1 of a GeoTIFF, or of each that a pattern matches, without options."""
    # Among the frozen names, this sorts numbers by value.
    files = sorted(folder.glob(name), key=lambda path: (len(path.name), path.name))
    stamps = [stamp_of(release, file) for file in files]
    if "*" in name and not is_stack:
        stamps = ["".join(f"{stamp} \n" for stamp in stamps)]
    return digest("".join(f"{stamp}\n1 none \n" for stamp in stamps))


class InterruptedJob:
    """A frozen job in a folder of its own, which has been run once from the start to fresh.tif."""

    def __init__(self, release, frozen, folder):
        self.release, self.frozen, self.folder = release, frozen, folder
        copy_users_files(release, folder)
        shutil.copytree(frozen, folder, dirs_exist_ok=True)
        self.arguments = with_upgrade_step((frozen / "arguments.txt").read_text())
        named = frozen / "input.txt"
        self.input = named.read_text().strip() if named.exists() else "heights.tif"
        self.fresh_run = self.run("fresh.tif")

    def run(self, output, *more, arguments=None):
        words = shlex.split(arguments or self.arguments)
        report = "--report", f"{output}.json"
        return run_in(self.folder, PROGRAM, *words, *report, self.input, output, *more)

    def report_of(self, output):
        return json.loads((self.folder / f"{output}.json").read_text())

    def journal_for_this_machine(self):
        """The text that the release would have written here. Only two facts of one line differ."""
        assert self.fresh_run.returncode == 0, self.fresh_run.stderr
        device = self.report_of("fresh.tif")["device"]
        title, sealed_facts, *entries = (self.frozen / "journal").read_text().splitlines()
        facts = dict(fact.split("=", 1) for fact in sealed_facts[9:].split("\t")[:-1])
        is_stack = "--kernel series" in self.arguments
        facts["inputs"] = inputs_digest(self.release, self.folder, self.input, is_stack)
        facts["device"] = f"{device['name']}, driver {device['driver']}"
        text = "".join(f"{name}={value}\t" for name, value in facts.items())
        return "".join(f"{line}\n" for line in (title, f"{digest(text)} {text}", *entries))

    def leave_unfinished(self, output):
        unfinished = self.folder / f"{output}.rasterproc-partial"
        unfinished.mkdir()
        (unfinished / "journal").write_text(self.journal_for_this_machine())
        shutil.copy(self.frozen / "blocks", unfinished)
        return unfinished

    def assert_resumes_with_all_its_blocks(self, output):
        process = self.run(output, "--resume")
        assert process.returncode == 0, process.stderr
        entries = (self.frozen / "journal").read_text().splitlines()[2:]
        kept_tiles = sum(entry.split()[1] == "0" for entry in entries)  # the others are overviews
        report = self.report_of(output)
        assert 0 < report["tiles_computed"] == report["tiles"] - kept_tiles < report["tiles"]
        assert_same_raster(self.folder / output, self.folder / "fresh.tif")


@pytest.fixture(scope="module")
def interrupted_jobs(tmp_path_factory):
    folders = {name: tmp_path_factory.mktemp(name, numbered=False) for name in JOURNALS}
    return side_by_side(lambda name: InterruptedJob(*JOURNALS[name], folders[name]), JOURNALS)


@pytest.mark.parametrize("name", JOURNALS)
def test_interrupted_job_resumes_with_all_its_blocks(name, interrupted_jobs):
    job = interrupted_jobs[name]
    job.leave_unfinished("resumed.tif")
    job.assert_resumes_with_all_its_blocks("resumed.tif")
    if version_of(job.release) >= (0, 2, 0):
        steps = re.sub(
            r" --param (conditioning|routing)=\w+", "", steps_of(job.folder / "resumed.tif")
        )
        assert steps + "\n" == (job.frozen / "steps.txt").read_text()


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("0.1.0-built_in_chain", "--kernel slope", "--kernel slope --z-factor 2"),
        ("0.1.0-own_kernel", "--gain 0.1", "--gain 0.2"),
        ("0.2.0-terrain", "--altitude 30", "--altitude 31"),
        ("0.2.0-hand_and_twi", "hand --conditioning fill", "hand"),
        ("0.2.0-hand_and_twi", "--routing d8", ""),
        ("0.2.0-regions", "--min-size 9", "--min-size 10"),
        ("0.2.0-measured_relief", "--shade", "--shade --range 0,200"),
        ("0.2.0-own_lets", "--gain 0.7", "--gain 0.8"),
        ("0.2.0-own_with_uses", "'1 2 4'", "'1 2 5'"),
    ],
)
def test_changed_parameter_is_refused_and_the_blocks_are_kept(
    name, before, after, interrupted_jobs
):
    job = interrupted_jobs[name]
    changed = f"changed_{digest(before)}.tif"
    unfinished = job.leave_unfinished(changed)
    process = job.run(changed, "--resume", arguments=job.arguments.replace(before, after))
    assert process.returncode == 2 and "resume" in process.stderr, process.stderr
    assert (unfinished / "blocks").read_bytes() == (job.frozen / "blocks").read_bytes()
    job.assert_resumes_with_all_its_blocks(changed)

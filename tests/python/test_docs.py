"""The manual's commands and programs are run, and its links are followed.

A `sh` block must succeed, except for its lines that name a server, which are never run. In a
`console` block, each command follows `$ ` and must print the lines below it, where `...` stands for
any lines. A block is saved as a file if the paragraph before it ends with "as `NAME.EXTENSION`:".
The programs in C++, C and Python check their own results.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from manual_inputs import write_inputs
from support import BUILD, PROGRAM, ROOT, assert_same, read, shell

PAGES = sorted(
    str(page.relative_to(ROOT))
    for page in [*ROOT.glob("*.md"), ROOT / "data/README.md", *ROOT.glob("docs/**/*.md")]
)
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)

# These build or install rasterproc, which has been done by the time that the tests run.
BUILDING = ("./dev ", "cmake ", "pip install ")

# A command that names a server, with the lines that continue it.
REMOTE = re.compile(r"^(?:.*\\\n)*.*(?:/vsi|://)(?:.*\\\n)*.*\n", re.M)

# What a page may show, and what another machine may print in its place.
VARYING = {
    r"pthread-haswell-AMD EPYC \(cpu\)": r".+ \([cg]pu\)",
    r"in [\d.]+ s$": r"in .+",
    r" +[\d.]+ (?:[KMG]i)?B\b": r" +[\d.]+ (?:[KMGT]i)?B",
    r"buffers(?=, single)": r"(?:buffers|images)",
    r"(?:(?<=^  slots)|(?<=^  threads)) +\d+$": r" +\d+",
}

CPP_PRELUDE = """#include <gdal.h>
#include <atomic>
#include <cassert>
#include <cmath>
#include <iostream>
"""


@pytest.fixture(autouse=True)
def dem(in_an_empty_folder):
    shutil.copy(ROOT / "data/jacksboro.tif", "dem.tif")


@pytest.fixture
def other_inputs(dem):
    write_inputs()


def pattern_for(shown):
    """Returns a regular expression for the output that a page shows, on any machine."""
    splitter = re.compile("|".join(f"({varying})" for varying in VARYING))
    pattern = ""
    for line in shown.splitlines():
        if line == "...":
            pattern += r"(?:.*\n)*"
            continue
        end = 0
        for found in splitter.finditer(line):
            pattern += re.escape(line[end : found.start()])
            pattern += list(VARYING.values())[found.lastindex - 1]
            end = found.end()
        pattern += re.escape(line[end:]) + r"\n"
    return pattern


def type_in(commands):
    """Runs commands in a shell, and follows it to the folder where it ends."""
    assert not REMOTE.search(commands + "\n"), "the tests must reach no server"
    last_folder = Path(".last_folder").absolute()
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", f"{commands}\npwd > {shlex.quote(str(last_folder))}"],
        env={
            **os.environ,
            "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
            "GDAL_DRIVER_PATH": str(BUILD / "gdalplugins"),
        },
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if done.returncode == 0:
        os.chdir(last_folder.read_text().rstrip("\n"))
    return done


def check_session(session):
    for entry in re.split(r"^\$ ", session, flags=re.M)[1:]:
        command, _, shown = entry.partition("\n")
        done = type_in(command)
        assert re.fullmatch(pattern_for(shown), done.stdout), f"{command}\n{done.stdout}"
        shows_an_error = re.search(r"^rasterproc: (?!warning)", shown, re.M) is not None
        assert (done.returncode != 0) == shows_an_error, command


def follow(page):
    """Does what a page tells its reader to do."""
    text = (ROOT / page).read_text()
    for block in BLOCK.finditer(text):
        language, body = block.groups()
        file = re.search(r"\bas\s`(\w+\.\w+)`:\n\n\Z", text[: block.start()])
        if file:
            Path(file[1]).write_text(body)
        elif language == "console":
            check_session(body)
        elif language == "sh" and not body.startswith(BUILDING):
            done = type_in(REMOTE.sub("", body))
            assert done.returncode == 0 and "warning" not in done.stdout, body + done.stdout


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/tutorial.md",
        "docs/concepts.md",
        "docs/recipes.md",
        "docs/troubleshooting.md",
        "docs/command-line.md",
        "docs/inputs.md",
        "docs/graphs.md",
        "docs/outputs.md",
        "docs/groups.md",
        "docs/repeats.md",
        "docs/web-tiles.md",
        "docs/gdal.md",
        "docs/tables.md",
        "docs/sunlight.md",
        "docs/whole-raster.md",
        "docs/failures.md",
        "docs/memory.md",
        "docs/reference/job-files.md",
        "docs/reference/kernel-headers.md",
    ],
)
def test_commands_run_and_print_what_the_page_shows(page, other_inputs):
    follow(page)
    assert Path(".last_folder").exists(), "the page has no commands"


def test_kernels_of_the_guide_run_and_its_pass_finds_the_maximum(other_inputs):
    follow("docs/writing-kernels.md")
    highest = np.pad(read("dem.tif"), 20, mode="edge")
    for axis in (0, 1):
        highest = np.lib.stride_tricks.sliding_window_view(highest, 41, axis).max(-1)
    assert_same(read("highest.tif"), highest)


def prose_of(path):
    return BLOCK.sub("", path.read_text())


def anchors_of(path):
    """Returns the anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.+)$", prose_of(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """Yields the file and the anchor of each relative link."""
    path = ROOT / page
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose_of(path))):
        file, _, anchor = link.partition("#")
        yield (path.parent / file if file else path).resolve(), anchor


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert not broken


def test_readme_links_to_every_page():
    linked = {file for file, _ in links_of("README.md")}
    assert {(ROOT / page).resolve() for page in PAGES if page != "README.md"} <= linked


def examples_in(page, language):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    assert blocks
    return "\n".join(blocks)


def compile_and_run(prefix, compiler, source, *packages):
    folder = next(prefix.rglob("pkgconfig"))
    flags = shell("pkg-config", "--cflags", "--libs", *packages, PKG_CONFIG_PATH=folder)
    flags = re.sub(r"-L(\S+)", r"-L\1 -Wl,-rpath,\1", flags)
    shell(*compiler, "-Wall", "-Wextra", "-Werror", source, "-o", "example", *shlex.split(flags))
    return shell("./example")


def test_cpp(prefix):
    includes, _, body = examples_in("docs/library.md", "cpp").partition("\n\n")
    Path("example.cpp").write_text(f"{CPP_PRELUDE}{includes}\nint main() {{\n{body}}}\n")
    assert "radius" in compile_and_run(
        prefix, ["c++", "-std=c++20"], "example.cpp", "rasterproc", "gdal"
    )


def test_c(prefix):
    Path("example.c").write_text(examples_in("docs/library.md", "c"))
    compile_and_run(prefix, ["cc", "-std=c99", "-pedantic"], "example.c", "rasterproc")
    assert Path("slope.tif").exists()


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/clusters.md"])
def test_python(page):
    # As if typed in, since a script that starts workers needs a guard round its main part.
    shell(sys.executable, "-W", "error::UserWarning:__main__", "-c", examples_in(page, "python"))
    assert len(list(Path().iterdir())) > 1

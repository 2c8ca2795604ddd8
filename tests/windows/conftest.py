"""The packages in dist/, under Wine. `./dev windows` starts Wine, and runs these tests."""

import shutil
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "python"))

from support import ROOT  # noqa: E402


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """The program of the zip, unpacked in a folder with blanks and accents."""
    folder = tmp_path_factory.mktemp("zip") / "Mes outils géo 地"
    (archive,) = ROOT.glob("dist/*windows-x64.zip")
    shutil.unpack_archive(archive, folder)
    return folder / archive.stem / "rasterproc.exe"


@pytest.fixture(autouse=True)
def in_a_folder_with_the_sample(tmp_path, monkeypatch):
    (folder := tmp_path / "Höhe über 海").mkdir()
    monkeypatch.chdir(folder)
    shutil.copy(ROOT / "data/jacksboro.tif", "dem.tif")

"""The notebook and the tile server of apps/examples."""

import io
import subprocess
import sys
import urllib.error
import urllib.request

import nbclient
import nbformat
import numpy as np
import pytest
from PIL import Image

from support import ROOT

EXAMPLES = ROOT / "apps/examples"


def test_the_notebook_runs_and_draws_its_pictures():
    notebook = nbformat.read(EXAMPLES / "terrain.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=EXAMPLES)
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert sum("image/png" in each for each in shown) == 2
    assert any("ridge" in each.get("text/plain", "") for each in shown)


def test_the_tile_server_gives_tiles_of_the_sample_and_nothing_round_it():
    command = [sys.executable, EXAMPLES / "tile_server.py", ROOT / "data/jacksboro.tif", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            template = server.stdout.readline().strip()
            assert template.startswith("http://127.0.0.1:")
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

            def tile(z, x, y):
                with direct.open(template.format(z=z, x=x, y=y)) as reply:
                    return np.array(Image.open(io.BytesIO(reply.read())))

            within, round_it, beside = tile(12, 1089, 1599), tile(7, 34, 49), tile(12, 1200, 1599)
            assert within.shape == round_it.shape == beside.shape == (256, 256, 4)
            assert within[..., 3].all() and within[..., :3].std() > 10
            assert 0 < round_it[..., 3].mean() < 20 and not beside.any()
            with pytest.raises(urllib.error.HTTPError, match="404"):
                tile("x", 0, 0)
        finally:
            server.kill()

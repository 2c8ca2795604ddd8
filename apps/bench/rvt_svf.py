"""RVT's sky-view factor as a whole process: rvt_svf.py SIDE INPUT OUTPUT, on raw floats."""

import sys

import numpy as np
from rvt.vis import sky_view_factor

if __name__ == "__main__":
    side, source, output = sys.argv[1:]
    heights = np.fromfile(source, "<f4").reshape(int(side), -1)
    sky_view_factor(heights, 1, svf_n_dir=16, svf_r_max=20)["svf"].tofile(output)

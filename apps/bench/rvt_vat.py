"""RVT's layers for `vat`, blended, as a process: rvt_vat.py SIDE INPUT OUTPUT, on raw floats."""

import sys

import numpy as np
from rvt.vis import hillshade, sky_view_factor, slope_aspect

if __name__ == "__main__":
    side, source, output = sys.argv[1:]
    heights = np.fromfile(source, "<f4").reshape(int(side), -1)
    sky = sky_view_factor(heights, 1, compute_opns=True, svf_n_dir=16, svf_r_max=10)
    slope = slope_aspect(heights, 1, 1, output_units="degree")["slope"]
    shade = hillshade(heights, 1, 1, sun_elevation=35)
    base = (shade + 1 - np.clip(slope / 50, 0, 1)) / 2
    top = np.clip((sky["opns"] - 68) / 25, 0, 1)
    overlay = np.where(base <= 0.5, 2 * base * top, 1 - 2 * (1 - base) * (1 - top))
    (overlay * (0.75 + 0.25 * np.clip((sky["svf"] - 0.7) / 0.3, 0, 1))).tofile(output)

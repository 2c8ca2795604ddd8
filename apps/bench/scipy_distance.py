"""The exact distance to cells other than 0: scipy_distance.py SIDE RAW_BYTES OUTPUT."""

import sys

import numpy as np
from scipy import ndimage

if __name__ == "__main__":
    side, source, output = sys.argv[1:]
    targets = np.fromfile(source, "u1").reshape(int(side), -1)
    ndimage.distance_transform_edt(targets == 0).astype("<f4").tofile(output)

#!python
"""The wheel's command. It starts the program without importing the package, and so NumPy."""

import importlib.util
import os
import signal
import sys

package = importlib.util.find_spec("rasterproc")
if package is None or package.origin is None:
    sys.exit("rasterproc: the package is missing; install it again")
for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(ignored_by_python, signal.SIG_DFL)
os.execv(os.path.join(os.path.dirname(package.origin), "bundle", "bin", "rasterproc"), sys.argv)

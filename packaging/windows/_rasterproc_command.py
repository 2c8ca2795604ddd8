"""The wheel's command. It starts the program without importing the package, and so NumPy."""

import os
import signal
import subprocess
import sys


def main() -> int:
    signal.signal(signal.SIGINT, lambda *_: None)  # the program gets Ctrl-C too, and tidies up
    program = os.path.join(os.path.dirname(__file__), "rasterproc", "rasterproc.exe")
    return subprocess.call([program, *sys.argv[1:]])

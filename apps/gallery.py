"""Keeps the pictures and the option tables of docs/kernels.md true to the built-in kernels.

A section with a picture has commands, which are run on the sample terrain, and the last of which
gives it. Each kernel's section has a table between two comments, which is made from its header.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

PROGRAM = "build/rasterproc"
PAGE = Path("docs/kernels.md")
SAMPLE = "data/jacksboro.tif"
VALUE_NAMES = {"interval": "LOW,HIGH", "classes": "TABLE", "list": "V[,V...]"}
VALUE_NAMES["height"] = "LENGTH\\|FIELD"
VALUE_NAMES["weather"] = "FILE"
VALUE_NAMES["words"] = "WORD[,WORD...]"
VALUE_NAMES["fallback"] = "missing\\|keep\\|VALUE"


def option_row(parameter: Any) -> str:
    kind, default = parameter["type"], parameter["default"]
    value = "\\|".join(parameter.get("choices", [])) or VALUE_NAMES.get(kind, kind.upper())
    flag = "--" + parameter["name"].replace("_", "-") + ("" if kind == "bool" else f" {value}")
    if kind == "bool" or parameter.get("is_optional"):
        shown = ""
    else:
        shown = "required" if default is None else str(default).removesuffix(".0")
    return f"| `{flag}` | {shown} | {parameter['help']}{range_text(parameter.get('range'))} |"


def range_text(ends: Any) -> str:
    if ends is None:
        return ""
    lowest = f"{'from' if ends['includes_lowest'] else 'over'} {ends['lowest']:g}"
    if ends["highest"] is None:
        return f" ({lowest})"
    return f" ({lowest} to {'' if ends['includes_highest'] else 'under '}{ends['highest']:g})"


def table(kernel: Any) -> str:
    rows = ["| Option or output | Default or type | |", "|---|---|---|"]
    rows += map(option_row, kernel["parameters"])
    if kernel["is_picture"]:
        return "\n".join([*rows, "| *red*, *green*, *blue*, *alpha* | uint8 | A picture |"])
    for output in kernel["outputs"]:
        classes = ", ".join(f"{c['value']} {c['label']}" for c in output.get("classes", []))
        about = output["help"] + (f": {classes}" if classes else "")
        kind = f"{output['type']}, nodata {output['nodata']:g}"
        if "like_input" in output:
            kind = f"as *{kernel['inputs'][output['like_input']]['name']}*"
        rows.append(f"| *{output['name']}* | {kind} | {about} |")
    return "\n".join(rows)


def with_tables(page: str) -> str:
    for kernel in json.loads(subprocess.check_output([PROGRAM, "--list-kernels", "--json"])):
        opening = f"<!-- options of {kernel['name']} -->\n"
        if opening not in page:
            sys.exit(f"{PAGE} has no section for {kernel['name']}")
        before, rest = page.split(opening)
        page = f"{before}{opening}{table(kernel)}\n{rest[rest.index('<!-- end -->') :]}"
    return page


def draw_pictures(page: str) -> None:
    pattern = r"!\[.*?\]\((gallery/\w+\.png)\)\n\n```sh\n((?:.+\n)*?.+)\n```"
    environment = {**os.environ, "PATH": f"{Path(PROGRAM).parent.absolute()}:{os.environ['PATH']}"}
    for picture, commands in re.findall(pattern, page):
        preview = shlex.quote(str(PAGE.parent.absolute() / picture))
        script = f"{commands} --quiet --overwrite --preview {preview}"
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(SAMPLE, f"{folder}/dem.tif")
            subprocess.check_call(["sh", "-ec", script], cwd=folder, env=environment)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only fail if a table is out of date")
    page = PAGE.read_text()
    if not parser.parse_args().check:
        PAGE.write_text(with_tables(page))
        draw_pictures(page)
    elif with_tables(page) != page:
        sys.exit(f"{PAGE} is out of date; run ./dev gallery")


if __name__ == "__main__":
    main()

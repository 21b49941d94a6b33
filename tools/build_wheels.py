"""Build the sdist, and from it the wheels for Linux and Windows. Run it on Linux, with the dev extra."""

import argparse
import os
import platform
import subprocess
import sys
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--out", default="dist", help="the folder for them (default: dist)")
parser.add_argument(
    "--windows-python",
    type=Path,
    help="a 64-bit Python for Windows, with its include and libs folders; without it, no wheel for Windows",
)
parser.add_argument("--no-linux", action="store_true", help="leave out the wheel for Linux")
arguments = parser.parse_args()

machine = platform.machine()
wheels = [{"TARGET": f"{machine}-linux-gnu.2.17", "TAG": f"manylinux_2_17_{machine}"}]
wheels = [] if arguments.no_linux else wheels
if folder := arguments.windows_python:
    if not (folder / "libs" / "python3.lib").is_file():
        parser.error(f"{folder} is no Python for Windows: it has no libs/python3.lib")
    wheels.append(
        {"TARGET": "x86_64-windows-gnu", "TAG": "win_amd64", "WINDOWS_PYTHON": str(folder.resolve())}
    )
for wheel in wheels:
    settings = {f"ECS_SPRITES_{name}": value for name, value in (wheel | {"BUILD": "fast"}).items()}
    command = [
        sys.executable,
        "-m",
        "build",
        "--outdir",
        arguments.out,
        str(Path(__file__).resolve().parents[1]),
    ]
    subprocess.run(command, env=os.environ | settings, check=True)

#!/usr/bin/env python3
"""Run the tests against the lowest version of each library that pyproject.toml allows.

python3 packaging/lowest.py [PYTEST ARGS]

The environment is build/lowest. It takes about 7 GB on Linux, where that torch comes with CUDA.
"""

import os
import subprocess
import sys

from bootstrap import ROOT, call, install_system_packages, python_in

VENV = ROOT / "build/lowest"


def main(arguments: list[str]) -> int:
    install_system_packages(testing=True)
    python = python_in(VENV)
    call(sys.executable, "-m", "venv", "--clear", VENV)
    call(python, "-m", "pip", "install", "--quiet", "uv")  # pip cannot resolve downwards
    call(python, "-m", "uv", "pip", "install", "--resolution", "lowest-direct", "--editable", f"{ROOT}[dev]")
    environment = os.environ | {"BEAMROOM_CACHE": str(VENV / "compiled")}
    # Old libraries call what newer ones beneath them have deprecated, and the tests make warnings errors.
    command = [str(python), "-m", "pytest", "-W", "ignore::DeprecationWarning", *arguments]
    return subprocess.run(command, cwd=ROOT, env=environment, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

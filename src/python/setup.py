"""Builds the program with the repository's Makefile, and puts it into the package."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parents[2]
BUILD = "build/python"


class BuildWithProgram(build_py):
    def run(self) -> None:
        super().run()
        make = ["make", f"-j{min(os.cpu_count() or 1, 8)}", f"BUILD={BUILD}", f"{BUILD}/squishy"]
        if subprocess.run(make, cwd=ROOT, check=False).returncode != 0:
            raise SystemExit(
                "Squishy needs a C11 compiler with OpenMP, pkg-config, and the headers of Lua 5.4, zlib and libpng.\n"
                "On Debian and Ubuntu: apt install build-essential pkg-config liblua5.4-dev zlib1g-dev libpng-dev"
            )
        folder = Path("." if self.editable_mode else self.build_lib, "squishy", "bin")
        folder.mkdir(exist_ok=True)
        shutil.copy(ROOT / BUILD / "squishy", folder)


class WithProgram(Distribution):
    def has_ext_modules(self) -> bool:
        """The wheel is for one platform."""
        return True


setup(
    version=re.findall(r'return "(.*)"', (ROOT / "lua/squishy/base/version.lua").read_text())[0],
    cmdclass={"build_py": BuildWithProgram},
    distclass=WithProgram,
)

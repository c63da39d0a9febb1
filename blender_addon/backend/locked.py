"""What uv.lock says. build.py reads this too, so it imports only the standard library."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

_TORCH_BUILD = re.compile(r"torch|triton|(nvidia|cuda)-.*")


class Lock:
    def __init__(self, project: Path) -> None:
        self._project = project
        packages = tomllib.loads((project / "uv.lock").read_text("utf-8"))["package"]
        self._packages = {package["name"]: package for package in packages}

    def pin(self, name: str) -> str:
        return f"{name}=={self._packages[name]['version']}"

    def wheel(self, name: str, system: str) -> dict[str, Any]:
        """Its `url` and its `hash`."""
        tag = {"Linux": "manylinux", "Windows": "win_amd64", "Darwin": "macosx"}[system]
        return next(wheel for wheel in self._packages[name]["wheels"] if tag in wheel["url"].split("/")[-1])

    def export(self, requirements: Path, with_torch: bool = True) -> list[str]:
        """uv's arguments for writing the requirements, with their hashes."""
        left_out = () if with_torch else filter(_TORCH_BUILD.fullmatch, self._packages)
        return [
            *("export", "--quiet", "--frozen", "--no-default-groups", "--no-emit-project"),
            *("--project", str(self._project), "--output-file", str(requirements)),
            *(f"--no-emit-package={name}" for name in left_out),
        ]


def torch_links(flavour: str) -> str:
    """Where a build that PyPI lacks is listed."""
    return os.environ.get("PARTWISE_TORCH_LINKS", f"https://download.pytorch.org/whl/{flavour}/torch/")

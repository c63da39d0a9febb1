"""Which build of PyTorch suits this machine, if any does. Knows nothing of Blender."""

import os
import platform
import re
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

CUDA = "cu132"  # that of the locked PyTorch for Linux
_OLDEST_DRIVER, _OLDEST_CARD = 580, 7.5  # the card's compute capability: the GTX 16 and RTX 20 series
_VISUAL_CPP = "vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll"


class Build(NamedTuple):
    label: str
    flavour: str  # among PyTorch's own downloads; empty for the locked one, from PyPI
    download: float  # gigabytes, about
    disk: float


LINUX_DEFAULT = Build("NVIDIA GPU", "", 2.9, 5.8)  # it runs on a CPU as well


class Gpu(NamedTuple):
    driver: int
    capability: float


class Machine(NamedTuple):
    system: str  # Linux, Windows or Darwin
    processor: str
    version: tuple[int, ...] = ()  # of macOS, or of glibc
    gpus: tuple[Gpu, ...] = ()
    has_visual_cpp: bool = True

    def obstacle(self) -> str:
        """Why no installation can work here, if none can."""
        if self.system == "Darwin":
            if self.processor != "arm64":
                return "PyTorch has no build for Intel Macs. On an Apple chip, use a Blender made for it."
            return "PyTorch needs macOS 14 or later." if self.version < (14,) else ""
        if self.system not in ("Linux", "Windows") or self.processor not in ("x86_64", "amd64"):
            return f"The backend's libraries have no build for {self.system} on {self.processor}."
        if self.system == "Linux" and self.version < (2, 28):
            return "PyTorch needs a Linux with glibc 2.28 or later."
        if not self.has_visual_cpp:
            return (
                "PyTorch needs Microsoft's Visual C++ runtime."
                " Install https://aka.ms/vs/17/release/vc_redist.x64.exe and restart Blender."
            )
        return ""

    def gpu_obstacle(self) -> str:
        """Why its NVIDIA cards cannot run CUDA 13. Since 2.15 PyTorch has no build for an older CUDA."""
        recent = [gpu for gpu in self.gpus if gpu.capability >= _OLDEST_CARD]
        if self.gpus and not recent:
            return "This card is too old for PyTorch."
        if recent and all(gpu.driver < _OLDEST_DRIVER for gpu in recent):
            return f"The GPU needs driver {_OLDEST_DRIVER} or later."
        return ""

    def build(self, cpu_only: bool) -> Build:
        if self.system == "Darwin":
            return Build("Apple GPU", "", 0.3, 1.1)
        windows = self.system == "Windows"
        if cpu_only or not self.gpus or self.gpu_obstacle():
            return Build("CPU", "" if windows else "cpu", 0.4, 1.3)
        return Build("NVIDIA GPU", CUDA, 2.2, 4.0) if windows else LINUX_DEFAULT


@cache
def this_machine() -> Machine:
    system = platform.system()
    version = platform.mac_ver()[0] if system == "Darwin" else platform.libc_ver()[1]
    # Blender's own copy of the runtime lies where the backend does not look.
    libraries = Path(os.environ.get("SYSTEMROOT", ""), "System32")
    return Machine(
        system,
        platform.machine().lower(),
        tuple(map(int, re.findall(r"\d+", version))),
        _gpus(),
        system != "Windows" or all((libraries / name).exists() for name in _VISUAL_CPP),
    )


def _gpus() -> tuple[Gpu, ...]:
    query = ["nvidia-smi", "--query-gpu=driver_version,compute_cap", "--format=csv,noheader"]
    hidden = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    try:
        listing = subprocess.run(query, capture_output=True, timeout=10, creationflags=hidden).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ()
    rows = re.findall(rb"^(\d+)[\d.]*, (\d+\.\d+)", listing, re.MULTILINE)
    return tuple(Gpu(int(driver), float(capability)) for driver, capability in rows)

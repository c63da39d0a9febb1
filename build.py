"""Builds and checks Partwise. Needs only the standard library, and is safe to run again."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PINS, BACKEND_PINS = ROOT / "requirements.txt", ROOT / "backend" / "requirements.txt"

# The Python for which each Blender comes as a wheel, and the wheel.
BLENDERS = {"4.2": ("3.11", "bpy==4.2.*", "numpy<2"), "5": ("3.13", "bpy==5.*", "numpy")}
# Blender's names for platforms, and the wheels that run on each.
PLATFORMS = {
    "linux-x64": ["manylinux2014_x86_64", *(f"manylinux_2_{glibc}_x86_64" for glibc in range(17, 29))],
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_14_0_arm64"],
}
CPU_TORCH = "https://download.pytorch.org/whl/cpu/torch/"  # on Linux, PyPI's torch needs CUDA's gigabytes


def run(*command: str | Path) -> None:
    if code := subprocess.run(command, cwd=ROOT, check=False).returncode:
        raise SystemExit(code)


def python_in(venv: Path) -> Path:
    return venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


PYTHON = python_in(VENV)


def make_venv(venv: Path, version: str, wanted: bytes, *requirements: str | Path) -> None:
    stamp = venv / "installed.txt"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    python = sys.executable if sys.version.startswith(f"{version}.") else shutil.which(f"python{version}")
    if not python:
        raise SystemExit(f"This Blender's wheel needs Python {version}. Install it, then run this again.")
    run(python, "-m", "venv", venv)
    run(python_in(venv), "-m", "pip", "install", "--quiet", *requirements)
    stamp.write_bytes(wanted)


def setup() -> None:
    """Makes .venv, with the backend's requirements, Blender (bpy) and the test tools."""
    wanted = b"".join(path.read_bytes() for path in (PINS, BACKEND_PINS, ROOT / "pyproject.toml")) + bytes(
        ROOT
    )
    make_venv(VENV, "3.11", wanted, "--requirement", PINS, "--editable", ROOT)
    print(f"Backend Python: {PYTHON}", flush=True)


def package(folder: Path = ROOT / "dist", offline: str = "", python: str = "3.11") -> Path:
    """Writes dist/partwise-<version>.zip, which Blender installs."""
    addon = ROOT / "blender_addon"
    manifest = (addon / "blender_manifest.toml").read_text("utf-8")
    ending = f"-{offline}-py{python}" if offline else ""
    target = folder / f"partwise-{tomllib.loads(manifest)['version']}{ending}.zip"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as wheels:
        if offline:
            download_wheels(Path(wheels), offline, python)
            manifest = manifest.replace("license =", f'platforms = ["{offline}"]\nlicense =')
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("blender_manifest.toml", manifest)
            for path in (ROOT / "LICENSE", BACKEND_PINS):
                archive.write(path, path.relative_to(ROOT))
            for source, base in ((addon, addon), (ROOT / "backend" / "partwise", ROOT)):
                for path in sorted(source.rglob("*")):
                    if path.is_file() and "__pycache__" not in path.parts and path.suffix != ".toml":
                        archive.write(path, path.relative_to(base))
            for path in sorted(Path(wheels).iterdir()):
                archive.write(path, f"offline-wheels/{path.name}", zipfile.ZIP_STORED)
    print(f"Wrote {target}", flush=True)
    return target


def download_wheels(folder: Path, platform: str, python: str) -> None:
    """pip would choose torch's requirements by this machine's platform, so they are listed for it."""
    download = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "--quiet",
        "--dest",
        str(folder),
        "--only-binary",
        ":all:",
    ]
    download += ["--python-version", python, *(f"--platform={tag}" for tag in PLATFORMS[platform])]
    torch, *others = re.findall(r"^\w\S*", BACKEND_PINS.read_text("utf-8"), re.MULTILINE)
    links = os.environ.get("PARTWISE_TORCH_LINKS", CPU_TORCH) if platform.startswith("linux") else ""
    run(*download, "--no-deps", torch, *["--find-links", links] * bool(links))
    with zipfile.ZipFile(next(folder.glob("torch-*.whl"))) as wheel:
        name = next(name for name in wheel.namelist() if name.endswith(".dist-info/METADATA"))
        needs = re.findall(r"^Requires-Dist: (.*?)\r?$", wheel.read(name).decode(), re.MULTILINE)
    if platform.startswith("linux") and any("nvidia" in need for need in needs):
        raise SystemExit(f"pip found only the CUDA build of torch. It could not reach {links}.")
    run(*download, *others, "colorama", *(need for need in needs if ";" not in need))


def demo() -> None:
    """Sets up, then in real Blender generates furniture, completes a scan and renders both."""
    setup()
    run(PYTHON, ROOT / "scripts" / "demo.py", package(), ROOT / "out" / "demo")


def test(*arguments: str) -> None:
    """Sets up, then runs ruff, mypy and pytest. Further arguments go to pytest."""
    setup()
    run(PYTHON, "-m", "ruff", "check")
    run(PYTHON, "-m", "ruff", "format", "--check")
    run(PYTHON, "-m", "mypy")
    run(PYTHON, "-m", "pytest", *arguments)


def test_blenders(*arguments: str) -> None:
    """Runs the add-on's tests on Blender 4.2 and on the newest 5.x. That needs Python 3.13 as well."""
    setup()
    os.environ["PARTWISE_PYTHON"] = str(PYTHON)
    for name, (python, *requirements) in BLENDERS.items():
        venv = ROOT / f".venv-blender-{name}"
        make_venv(
            venv,
            python,
            repr(requirements).encode(),
            *requirements,
            "pytest",
            "hypothesis",
            "scipy",
            "psutil",
        )
        run(
            python_in(venv),
            "-m",
            "pytest",
            "-o",
            "pythonpath=. scripts tests backend",
            "tests/in_blender",
            *arguments,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    parsers = {
        function: commands.add_parser(function.__name__.replace("_", "-"), help=function.__doc__)
        for function in (setup, demo, test, test_blenders, package)
    }
    here = {"win32": "windows-x64", "darwin": "macos-arm64"}.get(sys.platform, "linux-x64")
    parsers[package].add_argument(
        "--offline", nargs="?", const=here, default="", choices=PLATFORMS, help="carry the backend's wheels"
    )
    parsers[package].add_argument(
        "--python", default="3.11", help="of the Blender that it is for: 3.13 from Blender 5.1"
    )
    parsed, rest = parser.parse_known_args()
    if parsed.command.startswith("test"):
        (test if parsed.command == "test" else test_blenders)(*rest)
    elif parser.parse_args().command == "package":
        package(offline=parsed.offline, python=parsed.python)
    else:
        (setup if parsed.command == "setup" else demo)()


if __name__ == "__main__":
    main()

"""Builds and checks Partwise. Needs only the standard library, and is safe to run again.

setup     makes .venv, with the backend's requirements, Blender (bpy) and the test tools
demo      sets up, then in real Blender generates furniture, completes a scan and renders both
test      sets up, then runs ruff, mypy and pytest (further arguments go to pytest)
package   writes dist/partwise-<version>.zip, which Blender installs
"""

import argparse
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = ROOT / "requirements.txt"


def run(*command: str | Path) -> None:
    if code := subprocess.run(command, cwd=ROOT, check=False).returncode:
        raise SystemExit(code)


def python_311() -> str:
    """The only version for which Blender 4.5 comes as a wheel."""
    found = sys.executable if sys.version_info[:2] == (3, 11) else shutil.which("python3.11")
    if not found:
        raise SystemExit("Blender 4.5's wheel needs Python 3.11. Install it, then run this again.")
    return found


def setup() -> None:
    stamp = VENV / "installed.txt"
    wanted = PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    if not stamp.exists() or stamp.read_bytes() != wanted:
        run(python_311(), "-m", "venv", VENV)
        run(PYTHON, "-m", "pip", "install", "--quiet", "--requirement", PINS, "--editable", ROOT)
        stamp.write_bytes(wanted)
    print(f"Backend Python: {PYTHON}", flush=True)


def package(folder: Path = ROOT / "dist") -> Path:
    """The add-on at the top of the zip, and the backend under backend/."""
    addon = ROOT / "blender_addon"
    version = tomllib.loads((addon / "blender_manifest.toml").read_text("utf-8"))["version"]
    target = folder / f"partwise-{version}.zip"
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(ROOT / "LICENSE", "LICENSE")
        for source, base in ((addon, addon), (ROOT / "backend" / "partwise", ROOT)):
            for path in sorted(source.rglob("*")):
                if path.is_file() and "__pycache__" not in path.parts:
                    archive.write(path, path.relative_to(base))
    print(f"Wrote {target}", flush=True)
    return target


def demo() -> None:
    setup()
    run(PYTHON, ROOT / "scripts" / "demo.py", package(), ROOT / "out" / "demo")


def test(*arguments: str) -> None:
    setup()
    run(PYTHON, "-m", "ruff", "check")
    run(PYTHON, "-m", "ruff", "format", "--check")
    run(PYTHON, "-m", "mypy")
    run(PYTHON, "-m", "pytest", *arguments)


if __name__ == "__main__":
    commands: dict[str, Callable[..., object]] = {
        "setup": setup,
        "demo": demo,
        "test": test,
        "package": package,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", choices=commands)
    parsed, rest = parser.parse_known_args()
    if parsed.command == "test":
        test(*rest)
    else:
        commands[parser.parse_args().command]()

"""Builds and checks Partwise. Needs only the standard library, and is safe to run again."""

import argparse
import json
import os
import runpy
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from urllib.request import urlopen
from zlib import crc32

ROOT = Path(__file__).resolve().parent
ADDON, VENV, BLENDER_VENV = ROOT / "blender_addon", ROOT / ".venv", ROOT / ".venv-blender"
PYTHON_VERSION = (ROOT / ".python-version").read_text("utf-8").strip()
# Install Backend reads the lock file and pip's configuration in the same way.
locked, mirrors = (
    SimpleNamespace(**runpy.run_path(str(ADDON / "backend" / f"{name}.py"))) for name in ("locked", "mirrors")
)
LOCK = locked.Lock(ROOT)

# The Python for which each Blender comes as a wheel, and the wheel.
NEWEST_BLENDER = "3.13", "bpy==5.3.1"
OLDER_BLENDERS = {"4.2": ("3.11", "bpy==4.2.*", "numpy<2"), "4.5": ("3.11", "bpy==4.5.*", "numpy<2")}
BLENDER_TEST_TOOLS = "hypothesis", "psutil", "pytest", "scipy"
# Blender's names for platforms; uv's, for libraries and for Python; and the wheels that run on each.
PLATFORMS = {
    "linux-x64": (
        "x86_64-manylinux_2_28",
        "linux-x86_64-gnu",
        ["manylinux2014_x86_64", *(f"manylinux_2_{glibc}_x86_64" for glibc in range(17, 29))],
    ),
    "windows-x64": ("x86_64-pc-windows-msvc", "windows-x86_64-none", ["win_amd64"]),
    "macos-arm64": ("aarch64-apple-darwin", "macos-aarch64-none", ["macosx_14_0_arm64"]),
}
_NO_TESTS = 5  # pytest's exit code


def run(*command: str | Path, variables: dict[str, str] | None = None, tolerated: int = 0) -> int:
    code = subprocess.run(command, cwd=ROOT, env=os.environ | (variables or {}), check=False).returncode
    if code not in (0, tolerated):
        raise SystemExit(code)
    return code


def program(venv: Path, name: str = "python") -> Path:
    return venv / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")


def outdated(venv: Path, *wanted: object) -> Iterator[Path]:
    """Yields the environment if it has to be made, and then notes what it was made from."""
    stamp, record = venv / "installed.txt", repr((ROOT, wanted))
    if not (program(venv).exists() and stamp.exists() and stamp.read_text("utf-8") == record):
        print(f"Making {venv.name}", flush=True)
        yield venv
        stamp.write_text(record, "utf-8")


@cache
def uv_venv() -> Path:
    for venv in outdated(ROOT / ".venv-uv", LOCK.pin("uv")):
        run(sys.executable, "-m", "venv", "--clear", venv)
        run(program(venv), "-m", "pip", "install", "--quiet", "--quiet", LOCK.pin("uv"))
    return ROOT / ".venv-uv"


def uv(*arguments: str | Path, **variables: str) -> None:
    run(program(uv_venv(), "uv"), *arguments, variables=mirrors.uv_variables() | variables)


def make_venv(venv: Path, version: str) -> None:
    """uv downloads a Python that the machine lacks. pyenv shows one only when it is asked for."""
    uv("venv", "--quiet", "--clear", "--no-project", "--python", version, venv, PYENV_VERSION=version)


def setup_blender(place: Path, version: str, *requirements: str) -> Path:
    for venv in outdated(place, version, requirements, BLENDER_TEST_TOOLS):
        make_venv(venv, version)
        uv("pip", "install", "--quiet", "--python", venv, *requirements, *BLENDER_TEST_TOOLS)
    return program(place)


def setup() -> None:
    """Makes .venv, with the backend and the test tools, and .venv-blender, with Blender (bpy)."""
    sources = [crc32((ROOT / name).read_bytes()) for name in (".python-version", "uv.lock", "pyproject.toml")]
    for venv in outdated(VENV, sources):
        make_venv(venv, PYTHON_VERSION)
        requirements = venv / "requirements.txt"
        uv(*LOCK.export(requirements), "--all-extras", "--group", "dev")
        uv("pip", "sync", "--quiet", "--compile-bytecode", "--python", venv, requirements)
        uv("pip", "install", "--quiet", "--python", venv, "--no-deps", "--editable", ROOT)
    setup_blender(BLENDER_VENV, *NEWEST_BLENDER)
    print(f"Backend Python: {program(VENV)}", flush=True)


def package(folder: Path = ROOT / "dist", offline: str = "") -> Path:
    """Writes dist/partwise-<version>.zip, which Blender installs."""
    manifest = (ADDON / "blender_manifest.toml").read_text("utf-8")
    facts = tomllib.loads(manifest)
    target = folder / f"partwise-{facts['version']}{offline and '-'}{offline}.zip"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as carried:
        if offline:
            download_wheels(Path(carried), offline)
            download_python(Path(carried), offline)
            manifest = manifest.replace(json.dumps(facts["platforms"]), json.dumps([offline]))
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("blender_manifest.toml", manifest)
            archive.write(ROOT / "LICENSE", "LICENSE")
            for name in (".python-version", "pyproject.toml", "uv.lock"):
                archive.write(ROOT / name, f"bundled/{name}")
            for source, place in ((ADDON, ""), (ROOT / "backend" / "partwise", "bundled/partwise")):
                for path in sorted(source.rglob("*")):
                    if (
                        path.is_file()
                        and "__pycache__" not in path.parts
                        and path.name != "blender_manifest.toml"
                    ):
                        archive.write(path, Path(place, path.relative_to(source)))
            for path in sorted(Path(carried).iterdir()):
                archive.write(path, f"offline/{path.name}", zipfile.ZIP_STORED)
    print(f"Wrote {target}", flush=True)
    return target


def download_wheels(folder: Path, platform: str) -> None:
    """The locked ones, for the CPU. pip would choose them by this machine's platform, so uv lists them."""
    triple, _, tags = PLATFORMS[platform]
    requirements, is_linux = folder / "requirements.txt", platform.startswith("linux")
    with tempfile.TemporaryDirectory() as work:
        exported = Path(work, "all.txt")
        uv(*LOCK.export(exported, with_torch=not is_linux), "--no-hashes")
        options = "--quiet", "--no-deps", "--no-header", "--no-annotate", "--output-file", requirements
        target = "--python-platform", triple, "--python-version", PYTHON_VERSION
        uv("pip", "compile", exported, *options, *target, MACOSX_DEPLOYMENT_TARGET="14")
    download: list[str | Path] = [program(uv_venv()), "-m", "pip", "download", "--quiet", "--no-deps"]
    download += ["--dest", folder, "--python-version", PYTHON_VERSION, *(f"--platform={tag}" for tag in tags)]
    if is_linux:  # PyPI's torch needs CUDA's gigabytes
        torch, links = f"{LOCK.pin('torch')}+cpu", locked.torch_links("cpu")
        if run(*download, "--find-links", links, torch, tolerated=1):
            raise SystemExit(f"{links} did not give {torch}. PARTWISE_TORCH_LINKS can name another place.")
        requirements.write_text(f"{requirements.read_text('utf-8')}{torch}\n", "utf-8")
        download += ["--find-links", folder]
    run(*download, "--requirement", requirements, LOCK.pin("uv"))


def download_python(folder: Path, platform: str) -> None:
    wanted = f"cpython-{PYTHON_VERSION}-{PLATFORMS[platform][1]}"
    query = "python", "list", wanted, "--only-downloads", "--all-platforms", "--all-arches"
    listing = subprocess.check_output([program(uv_venv(), "uv"), *query, "--output-format=json"])
    try:
        with urlopen(json.loads(listing)[0]["url"], timeout=60) as download:
            (folder / "python.tar.gz").write_bytes(download.read())
    except OSError as error:
        print(
            f"Python cannot be fetched ({error}). The target machine needs Python {PYTHON_VERSION} installed."
        )


def demo() -> None:
    """Sets up, then in real Blender generates furniture, completes a scan and a room, and renders them."""
    setup()
    run(program(BLENDER_VENV), ROOT / "scripts" / "demo.py", package(), ROOT / "out" / "demo")


def test(*arguments: str) -> None:
    """Sets up, then runs ruff, mypy, import-linter and pytest. Further arguments go to pytest."""
    setup()
    run(program(VENV, "ruff"), "check")
    run(program(VENV, "ruff"), "format", "--check")
    run(program(VENV, "lint-imports"))
    # Each environment passes over the other's tests (see tests/conftest.py), and takes half the cores.
    threads = {"OMP_NUM_THREADS": str(max((os.cpu_count() or 2) // 2, 1))}

    def check(*command: str | Path) -> int:
        return run(*command, variables=threads, tolerated=_NO_TESTS)

    with ThreadPoolExecutor(3) as pool:
        suites = [pool.submit(check, program(v), "-m", "pytest", *arguments) for v in (VENV, BLENDER_VENV)]
        pool.submit(check, program(VENV, "mypy")).result()
    codes = [suite.result() for suite in suites]
    if all(codes):
        raise SystemExit(_NO_TESTS)


def test_blenders(*arguments: str) -> None:
    """Runs the add-on's tests on Blender 4.2 and 4.5."""
    setup()
    for name, wheel in OLDER_BLENDERS.items():
        run(setup_blender(ROOT / f".venv-blender-{name}", *wheel), "-m", "pytest", *arguments)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    parsers = {
        function: commands.add_parser(function.__name__.replace("_", "-"), help=function.__doc__)
        for function in (setup, demo, test, test_blenders, package)
    }
    here = {"win32": "windows-x64", "darwin": "macos-arm64"}.get(sys.platform, "linux-x64")
    parsers[package].add_argument(
        "--offline", nargs="?", const=here, default="", choices=PLATFORMS, help="carry the whole backend"
    )
    parsed, rest = parser.parse_known_args()
    if parsed.command.startswith("test"):
        (test if parsed.command == "test" else test_blenders)(*rest)
    elif parser.parse_args().command == "package":
        package(offline=parsed.offline)
    else:
        (setup if parsed.command == "setup" else demo)()


if __name__ == "__main__":
    main()

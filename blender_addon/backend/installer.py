"""Builds the private environment with uv. Knows nothing of Blender.

Its folder holds env/ (the libraries), python/ (unless the machine has that Python) and, for the while,
new/ and tmp/. The names are short for the sake of Windows' 260 characters.
"""

import os
import re
import shutil
import sqlite3
import subprocess
import tarfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..shared import errors, wire
from . import builds, downloads, environment, locked, mirrors
from .builds import Build
from .client import Job

CARRIED = environment.BUNDLED.parent / "offline"  # see build.py


def is_offline() -> bool:
    return CARRIED.is_dir()


def choose_build(cpu_only: bool) -> Build:
    return builds.this_machine().build(cpu_only or is_offline())


def install(build: Build, log: Path, job: Job) -> wire.Message:
    """The new environment takes the place of the old only once it is seen to work."""
    if obstacle := builds.this_machine().obstacle():
        raise errors.PartwiseError(obstacle)
    try:
        with _workplace() as folder:
            log.write_bytes(b"")
            installation = _Installation(build, folder, log, job)
            installation.run()
            (folder / environment.MARK).write_bytes(b"")
            if (folder / "env").exists():
                (folder / "env").rename(folder / "tmp" / "old")
            (folder / "new").rename(folder / "env")
            (folder / environment.MARK).write_bytes(environment.stamp())
    except OSError as error:
        raise errors.PartwiseError(f"Cannot install in {environment.home()}: {error.strerror}.") from error
    return {"result": None, "notices": installation.notices}


def uninstall() -> None:
    for installation in environment.installed():
        with _alone(installation):  # only to learn that nobody is installing
            pass
        environment.remove(installation)


@contextmanager
def _workplace() -> Iterator[Path]:
    folder = environment.claim()

    def clear() -> None:
        for name in ("new", "tmp"):
            shutil.rmtree(folder / name, ignore_errors=True)

    with _alone(folder):
        clear()
        try:
            (folder / "tmp").mkdir(exist_ok=True)
            yield folder
        finally:
            clear()


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    """SQLite's is the one file lock that Blender's Python has on every system."""
    with closing(sqlite3.connect(folder / "lock", timeout=0)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise errors.PartwiseError("Another Blender is installing the backend. Wait for it.") from error
        yield


class _Installation:
    def __init__(self, build: Build, folder: Path, log: Path, job: Job) -> None:
        self._folder, self._log, self._job = folder, log, job
        self._lock = locked.Lock(environment.BUNDLED)
        sources = {"UV_FIND_LINKS": CARRIED.as_uri(), "UV_OFFLINE": "1"} if is_offline() else {}
        self._variables = (sources or mirrors.uv_variables()) | {
            "UV_CACHE_DIR": str(folder / "tmp" / "c"),
            "UV_PYTHON_INSTALL_DIR": str(folder / "python"),
            "UV_NO_PROGRESS": "1",
            "NO_COLOR": "1",
        }
        self.notices: list[str] = []
        self._build = self._within_reach(build)

    def run(self) -> None:
        self._require_room()
        self._job.note(0, "Fetching uv")
        wheel = self._lock.wheel("uv", builds.this_machine().system)
        uv = downloads.fetch_uv(wheel, self._variables, self._folder / "tmp")
        self._make_venv(uv)
        self._add_libraries(uv)
        self._call("Checking", [environment.python("new"), "-m", "partwise", "doctor"], environment.VARIABLES)

    def _within_reach(self, build: Build) -> Build:
        """Behind a mirror of PyPI alone, Linux can still have the large build, which runs on a CPU too."""
        if is_offline() or not build.flavour:
            return build
        links = locked.torch_links(build.flavour)
        listing = downloads.listing(links, self._variables) if links else ""
        if f"{self._torch(build).replace('==', '-')}-" in listing:
            return build
        if build.flavour == "cpu":
            self.notices.append("The small PyTorch cannot be had here, so the large one was installed.")
            return builds.LINUX_DEFAULT
        raise errors.PartwiseError(
            f"Cannot get this GPU's PyTorch from {links}. Check the connection, or take CPU Only."
        )

    def _torch(self, build: Build) -> str:
        return f"{self._lock.pin('torch')}+{build.flavour}"

    def _require_room(self) -> None:
        needed, free = self._build.download + self._build.disk, shutil.disk_usage(self._folder).free / 1e9
        if free < needed:
            raise errors.PartwiseError(
                f"Installing needs {needed:.1f} GB free in {environment.home()}, which has {free:.1f}."
                " Make room and try again."
            )

    def _make_venv(self, uv: Path) -> None:
        version = environment.python_version()
        python = str(self._carried_python() or version)
        command = uv, "venv", "--relocatable", "--no-project", "--python", python, self._folder / "new"
        advice = f"If Python {version} cannot be downloaded here, install it, and try again"
        self._call("Fetching Python", command, self._variables, advice)

    def _carried_python(self) -> Path | None:
        if not (tarball := CARRIED / "python.tar.gz").exists():
            return None
        place = self._folder / "python" / "carried"
        if not place.exists():
            with tarfile.open(tarball) as archive:
                archive.extractall(self._folder / "tmp", filter="data")
            place.parent.mkdir(exist_ok=True)
            (self._folder / "tmp" / "python").rename(place)
        return place

    def _add_libraries(self, uv: Path) -> None:
        install = uv, "pip", "install", "--python", environment.python("new"), "--only-binary", ":all:"
        requirements, flavour = self._folder / "tmp" / "requirements.txt", self._build.flavour
        steps: list[list[str | Path]]
        if is_offline():
            steps = [[*install, "--no-deps", "--no-index", "--requirements", CARRIED / "requirements.txt"]]
        else:
            steps = [
                [uv, *self._lock.export(requirements, with_torch=not flavour)],
                [*install, "--no-deps", "--requirements", requirements],
            ]
            if flavour:
                steps.append(
                    [*install, "--find-links", locked.torch_links(flavour), self._torch(self._build)]
                )
        for step in steps:
            self._call("Installing", step, self._variables)

    def _call(
        self, doing: str, command: Sequence[str | Path], variables: Mapping[str, str],
        advice: str = "Check the connection and the disk, and try again",
    ) -> None:  # fmt: skip
        """Progress is how far uv's cache has grown."""
        job, work = self._job, self._folder / "tmp"
        with (
            self._log.open("ab") as output,
            environment.supervised(command, variables, stdout=output, stderr=output, cwd=work) as process,
        ):
            while process.poll() is None and not job.cancelled:
                job.note(max(job.share, 0.95 * min(_bytes_in(work) / 1e9 / self._build.disk, 1)), doing)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.7)
        if job.cancelled:
            raise errors.PartwiseError("The installation was cancelled.")
        if process.returncode:
            raise errors.PartwiseError(
                f"The installation failed ({_last_error(self._log)}). {advice}, or see {self._log}"
            )


def _last_error(log: Path) -> str:
    printed = log.read_text("utf-8", "replace").strip() or "the disk may be full"
    _, said, cause = printed.rpartition("error: ")
    without_markers = re.sub(r"\{.*?\}", "", cause if said else printed.splitlines()[-1], flags=re.DOTALL)
    return " ".join(without_markers.split())[:240]


def _bytes_in(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        with suppress(OSError):  # uv moves its files about
            total += sum(os.stat(os.path.join(parent, name)).st_size for name in names)
    return total

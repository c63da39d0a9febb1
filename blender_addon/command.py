"""`blender -c partwise ...`: any command of the backend, and `install`."""

import argparse
import sys

from .backend import environment, link
from .shared import errors


def run(arguments: list[str]) -> int:
    try:
        return _install(arguments[1:]) if arguments[:1] == ["install"] else _pass_on(arguments)
    except (errors.PartwiseError, OSError) as error:
        print(f"partwise: {error}", file=sys.stderr)
        return 1


def _install(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "blender -c partwise install", description="Builds the backend's environment."
    )
    parser.add_argument("--cpu-only", action="store_true", help="the small build, even if there is a GPU")
    job = link.install(parser.parse_args(arguments).cpu_only)
    while not job.finished(within=5):
        print(f"{job.doing}: {job.share:.0%}", flush=True)
    job.result()
    print("The backend is installed.")
    return 0


def _pass_on(arguments: list[str]) -> int:
    if not link.is_ready():
        raise errors.PartwiseError("Install the backend first: blender --online-mode -c partwise install")
    if arguments[:1] == ["render"]:
        arguments = ["render", "--blender", link.blender(), *arguments[1:]]
    with environment.supervised(
        [link.python(), "-m", "partwise", *arguments], environment.VARIABLES
    ) as process:
        return process.wait()

"""Has a Blender render every view of one subject."""

import json
from typing import NamedTuple

from ..core import wire
from ..core.arrays import Floats
from . import cameras
from .blenders import Blender
from .passes import PASSES, pass_files
from .spec import Spec


class Subject(NamedTuple):
    message: wire.Message  # what Blender builds, standing at the origin
    outline: Floats  # (n, 3): what must be in the picture
    back: Floats  # (4, 4), rigid: from there to the coordinates of the item's files


def render_views(subject: Subject, name: str, spec: Spec, blender: Blender) -> tuple[dict[str, bytes], float]:
    """The files by their names, and the seconds spent in the render engine."""
    outputs, size, seconds = spec.render.outputs, spec.render.size, 0.0
    files: dict[str, bytes] = {}
    blender.ask({"subject": subject.message})
    wanted = {"colour": "colour" in outputs, "passes": any(kind in outputs for kind in PASSES)}
    for number, pose in enumerate(cameras.poses(spec.camera, size, subject.outline, name)):
        shot = blender.ask({"view": pose, **wanted})
        made = {f"{kind}.png": picture.tobytes() for kind, picture in shot["pictures"].items()}
        if wanted["passes"]:
            made |= pass_files(shot["passes"].tobytes(), outputs, shot["turn"], shot["metre"])
        if "camera" in outputs:
            camera = cameras.describe(subject.back @ shot["pose"], shot["projection"], size)
            made["camera.json"] = json.dumps(camera).encode()
        files |= {f"{number:03}_{file}": content for file, content in made.items()}
        seconds += shot["seconds"]
    return files, seconds

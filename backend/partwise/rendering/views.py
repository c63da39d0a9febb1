"""Has a Blender render every view of one subject."""

import json
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ..core import wire
from ..core.arrays import Floats
from ..geometry.points import bounds
from . import annotations, cameras
from .annotations import Instance
from .blenders import Blender
from .exhibits import Exhibit
from .passes import PASSES, Passes, png
from .spec import Spec


class Subject(NamedTuple):
    message: wire.Message  # what Blender builds, standing at the origin
    outline: Floats  # (n, 3): what must be in the picture
    back: Floats  # (4, 4), rigid: from there to the coordinates of the item's files
    instances: list[Instance]
    indoors: cameras.Indoors | None = None

    @classmethod
    def of(cls, exhibits: list[Exhibit], back: Floats) -> "Subject":
        return cls(
            {"exhibits": [each.content | {"pose": each.pose} for each in exhibits]},
            np.vstack([each.outline for each in exhibits]),
            back,
            [Instance(each.category, bounds(each.points), back @ each.pose) for each in exhibits],
        )


def render_views(subject: Subject, name: str, spec: Spec, blender: Blender) -> tuple[dict[str, bytes], float]:
    """The files by their names, and the seconds spent in the render engine."""
    outputs, size, seconds = spec.render.outputs, spec.render.size, 0.0
    files: dict[str, bytes] = {}
    parts = blender.ask({"subject": subject.message})["parts"]
    wanted = {"colour": "colour" in outputs, "passes": any(kind in outputs for kind in PASSES)}
    lens = subject.indoors.lens if subject.indoors else spec.camera.lens
    for number, pose in enumerate(cameras.poses(spec.camera, size, subject.outline, name, subject.indoors)):
        view, shift = cameras.levelled(pose, lens) if subject.indoors else (pose, 0)
        shot = blender.ask({"view": view, "lens": lens, "shift": float(shift), **wanted})
        made = {f"{kind}.png": picture.tobytes() for kind, picture in shot["pictures"].items()}
        if wanted["passes"]:
            made |= _ground_truth(shot, subject, parts, outputs)
        if "camera" in outputs:
            camera = cameras.describe(subject.back @ shot["pose"], shot["projection"], size)
            made["camera.json"] = json.dumps(camera).encode()
        files |= {f"{number:03}_{file}": content for file, content in made.items()}
        seconds += shot["seconds"]
    return files, seconds


def _ground_truth(
    shot: wire.Message, subject: Subject, names: list[list[str]], outputs: Collection[str]
) -> dict[str, bytes]:
    passes, files = Passes(shot["passes"].tobytes()), {}
    pieces, parts = passes.masks(list(map(len, names)))
    if "depth" in outputs:
        files["depth.npy"] = passes.depth(shot["metre"])
    if "normals" in outputs:
        files["normals.png"] = passes.normals(shot["turn"])
    if "mask" in outputs:  # that of a scanned room tells pieces apart, and not parts
        files["mask.png"] = png(pieces if "room" in subject.message else parts)
    if "instances" in outputs:
        files["instances.png"] = png(pieces)
    if "boxes" in outputs or "coco" in outputs:
        files[annotations.ENDING] = annotations.describe(subject.instances, pieces, parts, names)
    return files

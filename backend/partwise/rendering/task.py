"""Makes one item's files. This is all that a worker does, on this machine or in a cluster."""

import json
import tempfile
import threading
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .. import wire
from ..arrays import Floats
from ..card import BUNDLED
from ..errors import PartwiseError, SetupError
from ..geometry.points import grounding, subsample
from ..geometry.transforms import apply, upright
from . import cameras
from .items import Item
from .painter import Crash, Painter, Painters, blender_command
from .passes import PASSES, pass_files
from .spec import Spec

if TYPE_CHECKING:
    from ..pack import Pack

_SHOWN_POINTS = 300_000
_painters: dict[str, Painters] = {}
_lock = threading.Lock()


class Order(NamedTuple):
    """What all the items of one run share."""

    run: str
    spec: Spec
    blender: Path | None
    threads: int  # for each Blender; 0 is all


class Outcome(NamedTuple):
    files: dict[str, bytes]
    error: str = ""
    engine_seconds: float = 0


class _Subject(NamedTuple):
    message: wire.Message  # what Blender builds, standing at the origin
    outline: Floats  # (n, 3): what must be in the picture
    back: Floats  # (4, 4), rigid: from there to the coordinates of the item's files


def render_item(order: Order, item: Item, tries: int = 2) -> Outcome:
    """Only a SetupError is raised: what is wrong with the item itself is its outcome."""
    try:
        with _painters_for(order).one() as painter, tempfile.TemporaryDirectory() as folder:
            return _render(order.spec, item, painter, Path(folder))
    except SetupError:
        raise
    except PartwiseError as error:
        again = isinstance(error, Crash) and tries > 1
        return render_item(order, item, tries - 1) if again else Outcome({}, str(error))


def finish(run: str) -> None:
    with _lock:
        painters = _painters.get(run)
    if painters:
        painters.close()


def _painters_for(order: Order) -> Painters:
    with _lock:
        if order.run not in _painters:
            look = order.spec.model_dump(mode="json", include={"material", "light", "render", "camera"})
            _painters[order.run] = Painters(blender_command(order.blender), look | {"threads": order.threads})
        return _painters[order.run]


@lru_cache(1)
def _pack(folder: Path, card_changed: int) -> "Pack":
    from ..pack import Pack

    return Pack(folder)


def _render(spec: Spec, item: Item, painter: Painter, folder: Path) -> Outcome:
    outputs, size, home = spec.render.outputs, spec.render.size, spec.pack or BUNDLED
    pack = _pack(home, home.stat().st_mtime_ns)
    subject = (_completed if item.scan else _generated)(item, pack, outputs, folder)
    files, seconds = {path.name: path.read_bytes() for path in sorted(folder.iterdir())}, 0.0
    painter.ask({"subject": subject.message})
    wanted = {"colour": "colour" in outputs, "passes": any(name in outputs for name in PASSES)}
    for number, pose in enumerate(cameras.poses(spec.camera, size, subject.outline, item.name)):
        shot = painter.ask({"view": pose, **wanted})
        made = {f"{name}.png": picture.tobytes() for name, picture in shot["pictures"].items()}
        if wanted["passes"]:
            made |= pass_files(shot["passes"].tobytes(), outputs, shot["turn"], shot["metre"])
        if "camera" in outputs:
            camera = cameras.describe(subject.back @ shot["pose"], shot["projection"], size)
            made["camera.json"] = json.dumps(camera).encode()
        files |= {f"{number:03}_{name}": content for name, content in made.items()}
        seconds += shot["seconds"]
    return Outcome(files, "", seconds)


def _generated(item: Item, pack: "Pack", outputs: list, folder: Path) -> _Subject:
    from ..io.write import write_assembly
    from ..jobs.edit import resize
    from ..jobs.generate import generate

    piece = resize(generate(item.about["category"], item.about["seed"], pack), item.about["size"])
    for kind in {"glb", "json"}.intersection(outputs):
        write_assembly(folder / f"piece.{kind}", piece)
    return _Subject({"piece": piece.to_json()}, piece.mesh(resolution=1).vertices, np.eye(4))


def _completed(item: Item, pack: "Pack", outputs: list, folder: Path) -> _Subject:
    from ..capture import Capture
    from ..io.read import read_scan, up_axis
    from ..io.write import write_completion
    from ..jobs.complete import complete

    assert item.scan
    scan, about = read_scan(item.scan), item.about
    up = up_axis(item.scan, about["up"] or None)
    (result,) = complete(
        scan, about["method"], up=up, category=about["category"], force=about["force"], pack=pack
    )
    if "glb" in outputs:
        write_completion(folder, "completed", result, scan)
    level = upright(result.observed.up)
    placing = grounding(apply(level, result.mesh.vertices)) @ level
    points, colours = result.observed.points, result.observed.colours
    some = subsample(np.arange(len(points)), _SHOWN_POINTS, np.random.default_rng(0))
    before = Capture.cloud(apply(placing, points[some]), None if colours is None else colours[some])
    after = result.surface.moved(placing)
    return _Subject(
        {"before": before.to_message(), "after": after.to_message()},
        after.mesh.vertices,
        np.linalg.inv(placing),
    )

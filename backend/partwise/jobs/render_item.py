"""Makes one item's files. This is all that a worker does, on this machine or in a cluster."""

import glob
import re
import tempfile
import threading
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..core.card import BUNDLED
from ..core.errors import PartwiseError, SetupError
from ..core.helper import Stopped
from ..core.transforms import apply, upright
from ..geometry.points import bounds, grounding, subsample
from ..io.digests import file_digest
from ..rendering.annotations import Instance
from ..rendering.blenders import Blender, BlenderPool, blender_command
from ..rendering.items import Item
from ..rendering.spec import Spec
from ..rendering.views import Subject, render_views
from . import render_pieces

if TYPE_CHECKING:
    from ..models.pack import Pack

_SHOWN_POINTS = 300_000
_HEADROOM = 1.15  # of the tallest piece: the scan above that is not shown, as a ceiling would hide all
_pools: dict[str, BlenderPool] = {}
_lock = threading.Lock()


class Order(NamedTuple):
    """What all the items of one run share."""

    run: str
    spec: Spec
    blender: Path | None
    threads: int  # for each Blender; 0 is all
    device: str = ""  # for the models; empty is the best that works
    quick: bool = False  # see Spec.is_quick


class Outcome(NamedTuple):
    files: dict[str, bytes]
    error: str = ""
    engine_seconds: float = 0


def render(order: Order, item: Item, tries: int = 2) -> Outcome:
    """Only a SetupError is raised: what is wrong with the item itself is its outcome."""
    try:
        with _pool_for(order).one() as blender, tempfile.TemporaryDirectory() as folder:
            return _render(order, item, blender, Path(folder))
    except SetupError:
        raise
    except PartwiseError as error:
        again = isinstance(error, Stopped) and tries > 1
        return render(order, item, tries - 1) if again else Outcome({}, str(error))


def stage_links(order: Order) -> list[str]:
    """Digests of the textures, libraries and other files that the stage links, as a worker sees them."""
    with _pool_for(order).one() as blender:
        paths = blender.ask({"links": True})["links"]
    patterns = (re.sub("<UDIM>|<UVTILE>", "*", glob.escape(path)) for path in paths)
    return sorted(file_digest(Path(name)) for pattern in patterns for name in glob.glob(pattern))


def finish(run: str) -> None:
    with _lock:
        blenders = _pools.get(run)
    if blenders:
        blenders.close()


def _pool_for(order: Order) -> BlenderPool:
    with _lock:
        if order.run not in _pools:
            look = order.spec.model_dump(mode="json", include={"material", "light", "render", "camera"})
            look |= {"threads": order.threads, "quick": order.quick}
            _pools[order.run] = BlenderPool(blender_command(order.blender), look)
        return _pools[order.run]


@lru_cache(1)
def _pack(folder: Path, card_changed: int, device: str) -> "Pack":
    from ..models.pack import Pack

    return Pack(folder, device)


def _render(order: Order, item: Item, blender: Blender, folder: Path) -> Outcome:
    spec = order.spec
    outputs, home = spec.render.outputs, spec.pack or BUNDLED
    pack = _pack(home, home.stat().st_mtime_ns, order.device)
    if item.scan:
        subject = (_furnished if "room" in item.about else _completed)(item, pack, outputs, folder)
    elif "interior" in item.about:
        subject = render_pieces.interior(item, pack, blender, spec.light.strength)
    else:
        subject = render_pieces.single(item, pack, blender, outputs, folder)
    files = {path.name: path.read_bytes() for path in sorted(folder.iterdir())}
    views, seconds = render_views(subject, item.name, spec, blender)
    return Outcome(files | views, "", seconds)


def _completed(item: Item, pack: "Pack", outputs: list, folder: Path) -> Subject:
    from ..core.capture import Capture
    from ..io.read import read_scan, up_axis
    from ..io.write import write_completion
    from .complete import complete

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
    after, category = result.surface.moved(placing), result.parts.category if result.parts else "piece"
    return Subject(
        {"before": before.to_message(), "after": after.to_message()},
        after.mesh.vertices,
        back := np.linalg.inv(placing),
        [Instance(category, bounds(after.mesh.vertices), back)],
    )


def _furnished(item: Item, pack: "Pack", outputs: list, folder: Path) -> Subject:
    from ..core.capture import Capture
    from ..io.read import read_scan, up_axis
    from ..io.write import write_room_glb, write_room_json
    from ..scans.survey import surface_points
    from .room import room

    assert item.scan
    scan = read_scan(item.scan)
    found = room(scan, up_axis(item.scan, item.about["up"] or None), pack=pack)
    if not found.pieces:
        raise PartwiseError("The room holds no furniture.")
    for kind, write in {"glb": write_room_glb, "json": write_room_json}.items():
        if kind in outputs:
            write(folder / f"room.{kind}", found)
    level = upright(found.pieces[0].pose[:3, 2])
    outline = np.vstack(
        [piece.assembly.moved(piece.pose).mesh(resolution=1).vertices for piece in found.pieces]
    )
    placing = grounding(apply(level, outline)) @ level
    outline, cloud = apply(placing, outline), surface_points(scan, _SHOWN_POINTS)
    some = subsample(np.arange(len(cloud.mesh.vertices)), _SHOWN_POINTS, np.random.default_rng(0))
    some = some[apply(placing, cloud.mesh.vertices[some])[:, 2] < _HEADROOM * outline[:, 2].max()]
    before = Capture.cloud(cloud.mesh.vertices[some], None if cloud.colours is None else cloud.colours[some])
    message = {"before": before.moved(placing).to_message(), "room": found.to_json(), "placing": placing}
    instances = [Instance(piece.category, piece.assembly.bounds(), piece.pose) for piece in found.pieces]
    outline = np.vstack([outline, before.moved(placing).mesh.vertices[::50]])
    return Subject(message, outline, np.linalg.inv(placing), instances)

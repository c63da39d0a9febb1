"""A completion as objects: one parent over its points and meshes, and those of its alternatives."""

import json
import re
from collections import defaultdict

import bpy
import numpy as np
from mathutils import Matrix

from ..shared import assembly, capture, results, transforms
from . import materials, objects, outliner, pieces, scans
from .selection import Snapshot

KEY, VERSION = "partwise_completion", 1
_ADDED, _LEFT_OUT = (0.9, 0.3, 0.04), (0.6, 0.05, 0.05)
_MOST_LEFT_OUT = 300_000


def add(
    collection: bpy.types.Collection,
    name: str,
    alternatives: list[results.Completion],
    sources: list[Snapshot],
) -> bpy.types.Object:
    """Takes world coordinates. The attribute "added" marks the points that were not scanned."""
    observed, vertices = alternatives[0].observed, alternatives[0].mesh.vertices
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    size = float(np.linalg.norm(high - low))
    root = objects.add_empty(collection, name, 0.1 * size)
    root.location = (*(low + high)[:2] / 2, low[2])
    root[KEY] = {"version": VERSION, "shown": 1, "count": len(alternatives), "up": observed.up.tolist()}
    root[KEY]["summary"] = observed.summary
    inward = transforms.translation(-np.array(root.location))  # as Blender rounded it
    has_faces = bool(observed.faces.any())

    def mark(item: bpy.types.Object, kind: str, alternative: int = 0, visible: bool = True) -> None:
        item[KEY] = {"version": VERSION, "kind": kind, "alternative": alternative, "name": item.name}
        outliner.set_visible(item, visible and alternative <= 1)

    for number, made in enumerate(alternatives, 1):
        plain = np.where(made.added[:, None], *np.array([_ADDED, scans.SCANNED], np.float32))
        cloud = scans.add_cloud(
            root, "Points", capture.Capture.cloud(made.points, made.colours).moved(inward), plain, size
        )
        objects.set_attribute(cloud.data, "added", made.added)
        mark(cloud, "points", number, not has_faces)
        surface = made.surface.moved(inward)
        look = materials.textured(name, surface.textures[0].image) if surface.textures else materials.clay()
        closed = _add_creased(root, "Surface", surface, look)
        mark(closed, "surface", number, not has_faces)
        if made.parts:
            closed[KEY]["parts"] = json.dumps(made.parts.moved(inward).to_json())
            closed[KEY]["base"] = (inward @ made.base).ravel().tolist()
        if made.patch:
            mark(_add_creased(root, "Added", made.patch.moved(inward), look), "added", number)
    starts = np.cumsum([source.triangles for source in sources])
    for source, faces in zip(sources, np.split(observed.faces, starts[:-1]), strict=True):
        if faces.any():
            mark(source.add_copy(root, "Scanned", faces, inward), "scanned")
    if len(observed.left_out):
        some = capture.Capture.cloud(observed.left_out[:: len(observed.left_out) // _MOST_LEFT_OUT + 1])
        mark(
            scans.add_cloud(root, "Left Out", some.moved(inward), _LEFT_OUT, size), "left out", visible=False
        )
    return root


def _add_creased(
    root: bpy.types.Object, name: str, surface: capture.Capture, material: bpy.types.Material
) -> bpy.types.Object:
    item = scans.add_mesh(root, name, surface, material)
    if len(surface.mesh.faces):
        objects.set_normals(item.data, surface.mesh.corner_normals())
    return item


def add_parts(collection: bpy.types.Collection, root: bpy.types.Object) -> bpy.types.Object | None:
    """The parts that came with the alternative that is shown, in their place. Older files have none."""
    closed = next((item for item in members(root, "surface", shown(root)) if "parts" in item[KEY]), None)
    if closed is None:
        return None
    piece, base = (
        assembly.Assembly.from_json(json.loads(closed[KEY]["parts"])),
        np.reshape(closed[KEY]["base"], (4, 4)),
    )
    made = pieces.add_in_place(collection, f"{root.name} Parts", piece, base)
    made.matrix_world = closed.matrix_world @ Matrix(base)
    return made


def root_of(item: bpy.types.Object | None) -> bpy.types.Object | None:
    return objects.root_with(KEY, item)


def members(root: bpy.types.Object, kind: str = "", alternative: int | None = None) -> list[bpy.types.Object]:
    """What Complete made. A duplicate bears the same mark, but is the user's."""
    alike: dict[tuple, list[bpy.types.Object]] = defaultdict(list)
    for child in root.children:
        mark = child.get(KEY, {})
        if "kind" in mark and kind in ("", mark["kind"]) and alternative in (None, mark["alternative"]):
            # There may be several Scanned objects, and no alternative takes them away.
            alike[mark["kind"], mark["alternative"] or child.name].append(child)
    return [min(group, key=_unlikeness) for group in alike.values()]


def _unlikeness(child: bpy.types.Object) -> tuple:
    """Appending changes names, and older files record none, so the other signs count too."""
    is_moved = child.matrix_basis != Matrix()
    return child[KEY].get("name") != child.name, _is_renamed(child), is_moved, child.name


def _is_renamed(child: bpy.types.Object) -> bool:
    return not re.fullmatch(rf"{child[KEY]['kind'].title()}(\.\d+)?", child.name)


def shown(root: bpy.types.Object) -> int:
    return root[KEY]["shown"]


def flip_to(root: bpy.types.Object, number: int) -> None:
    """The next alternative shows the same kinds of object as the last one did."""
    number = min(max(number, 1), root[KEY]["count"])
    before = members(root, alternative=shown(root))
    kinds = {child[KEY]["kind"] for child in before if not outliner.is_hidden(child)} or {"surface"}
    for child in before:
        outliner.set_visible(child, False)
    for child in members(root, alternative=number):
        outliner.set_visible(child, child[KEY]["kind"] in kinds)
    root[KEY]["shown"] = number


def show(root: bpy.types.Object, kind: str, visible: bool) -> None:
    for child in members(root, kind, 0) + members(root, kind, shown(root)):
        outliner.set_visible(child, visible)


def is_showing(root: bpy.types.Object, kind: str) -> bool:
    return not all(map(outliner.is_hidden, members(root, kind)))


def keep_shown(root: bpy.types.Object) -> None:
    """Deletes the other alternatives, but for objects that the user renamed or made assets of."""
    kept = members(root, alternative=0) + members(root, alternative=shown(root))
    others = [child for child in members(root) if child not in kept]
    objects.remove([child for child in others if not _is_renamed(child) and not child.asset_data])
    for child in root.children:
        if child not in kept and "kind" in child.get(KEY, {}):
            del child[KEY]
    for child in members(root, alternative=shown(root)):
        child[KEY]["alternative"] = 1
    root[KEY]["shown"] = root[KEY]["count"] = 1

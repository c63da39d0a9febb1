"""A completion as objects: one parent over its points and meshes, and those of its alternatives."""

import bpy
import numpy as np

from ..shared import capture, results, transforms
from . import objects, scans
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
    inward = transforms.translation(-np.array(root.location))  # as Blender rounded it
    has_faces = bool(observed.faces.any())

    def mark(item: bpy.types.Object, kind: str, alternative: int = 0, visible: bool = True) -> None:
        item[KEY] = {"version": VERSION, "kind": kind, "alternative": alternative}
        _set_visible(item, visible and alternative <= 1)

    for number, made in enumerate(alternatives, 1):
        plain = np.where(made.added[:, None], *np.array([_ADDED, scans.SCANNED], np.float32))
        cloud = scans.add_cloud(
            root, "Points", capture.Capture.cloud(made.points, made.colours).moved(inward), plain, size
        )
        objects.set_attribute(cloud.data, "added", made.added)
        mark(cloud, "points", number, not has_faces)
        surface = made.surface.moved(inward)
        mark(scans.add_mesh(root, "Surface", surface), "surface", number, not has_faces)
        if has_faces:
            mark(scans.add_mesh(root, "Added", surface.only(made.new_faces)), "added", number)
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


def _set_visible(item: bpy.types.Object, visible: bool) -> None:
    item.hide_set(not visible)
    item.hide_render = not visible


def root_of(item: bpy.types.Object | None) -> bpy.types.Object | None:
    while item and not (item.type == "EMPTY" and KEY in item):
        item = item.parent
    return item


def members(root: bpy.types.Object, kind: str = "", alternative: int | None = None) -> list[bpy.types.Object]:
    return [
        child
        for child in root.children
        if KEY in child
        and kind in ("", child[KEY]["kind"])
        and alternative in (None, child[KEY]["alternative"])
    ]


def shown(root: bpy.types.Object) -> int:
    return root[KEY]["shown"]


def flip_to(root: bpy.types.Object, number: int) -> None:
    """The next alternative shows the same kinds of object as the last one did."""
    number = min(max(number, 1), root[KEY]["count"])
    before = members(root, alternative=shown(root))
    kinds = {child[KEY]["kind"] for child in before if not child.hide_get()} or {"surface"}
    for child in before:
        _set_visible(child, False)
    for child in members(root, alternative=number):
        _set_visible(child, child[KEY]["kind"] in kinds)
    root[KEY]["shown"] = number


def show(root: bpy.types.Object, kind: str, visible: bool) -> None:
    for child in members(root, kind, 0) + members(root, kind, shown(root)):
        _set_visible(child, visible)


def is_showing(root: bpy.types.Object, kind: str) -> bool:
    return any(not child.hide_get() for child in members(root, kind))


def keep_shown(root: bpy.types.Object) -> None:
    """Deletes the other alternatives."""
    objects.remove([child for child in members(root) if child[KEY]["alternative"] not in (0, shown(root))])
    for child in members(root, alternative=shown(root)):
        child[KEY]["alternative"] = 1
    root[KEY]["shown"] = root[KEY]["count"] = 1

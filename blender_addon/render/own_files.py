"""The user's own pieces, from .blend and glTF files. Each opens in a scene that is never rendered."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np

from ..scene import layout, objects, pieces, shown
from ..shared import arrays, errors, transforms, wire

_OUTLINE_POINTS = 20_000


class Part(NamedTuple):
    name: str
    shown: shown.Shown
    matrix: arrays.Floats  # to the piece's coordinates, in metres


class OwnFiles:
    def __init__(self) -> None:
        self._open: dict[str, list[bpy.types.ID]] = {}  # all that each file brought

    def keep_only(self, paths: Collection[str]) -> None:
        for path in self._open.keys() - paths:
            bpy.data.batch_remove(self._open.pop(path))

    def parts(self, path: str, name: str) -> list[Part]:
        return self._read(path, name)[0]

    def describe(self, path: str, name: str) -> wire.Message:
        """Points that outline it and, if it is a piece that Partwise made, its assembly."""
        parts, root, inward = self._read(path, name)
        points = np.vstack(
            [transforms.apply(p.matrix, objects.geometry(p.shown.data).vertices) for p in parts]
        )
        extremes = points[[*points.argmin(axis=0), *points.argmax(axis=0)]]
        piece = None
        if root and pieces.parts_of(root):
            matrix = inward @ np.array(root.matrix_world, float)
            scale = np.linalg.norm(matrix[:3, :3], axis=0)
            if np.allclose(scale, scale[0], rtol=1e-3):
                piece = pieces.read(root).scaled(scale[0]).moved(matrix @ transforms.scaling(1 / scale))
        some = np.vstack([extremes, points[:: len(points) // _OUTLINE_POINTS + 1]])
        return {"points": some, "piece": piece and piece.to_json()}

    def _read(self, path: str, name: str) -> tuple[list[Part], bpy.types.Object | None, arrays.Floats]:
        if path not in self._open:
            before = set(bpy.data.user_map())
            try:
                _load(path)
            except (OSError, RuntimeError) as error:
                raise errors.PartwiseError(f"Blender cannot read {path}: {str(error).strip()}") from error
            finally:
                self._open[path] = [each for each in bpy.data.user_map() if each not in before]
        scenes = [each for each in self._open[path] if isinstance(each, bpy.types.Scene)]
        scene, members, anchor = _find(sorted(scenes, key=lambda scene: scene.name), name, Path(path).name)
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            graph = bpy.context.evaluated_depsgraph_get()
        inward = transforms.scaling(1 / layout.metre(scene)) @ _towards_own_axes(anchor)
        roots = [item for item in members if pieces.root_of(item) == item]
        root = roots[0] if len(roots) == 1 else None
        ordered = dict.fromkeys([*(pieces.parts_of(root) if root else ()), *members])
        parts = [
            Part(item.name, each, inward @ each.matrix)
            for item in ordered
            if not item.hide_render and not shown.is_outline(item)
            for each in shown.by([item], graph)
            if isinstance(each.data, bpy.types.Mesh) and each.data.polygons
        ]
        if not parts:
            raise errors.PartwiseError(f"{name or Path(path).name} has no faces to render.")
        return parts, root, inward


def _load(path: str) -> None:
    if path.lower().endswith(".blend"):
        with bpy.data.libraries.load(path, link=True) as (there, here):
            here.scenes = there.scenes
        return
    scene = bpy.data.scenes.new("Own File")
    layer = scene.view_layers[0]
    with bpy.context.temp_override(scene=scene, view_layer=layer, collection=scene.collection):
        bpy.ops.import_scene.gltf(filepath=path)


def _find(
    scenes: list[bpy.types.Scene], name: str, file: str
) -> tuple[bpy.types.Scene, list[bpy.types.Object], bpy.types.Object | None]:
    """The scene that holds it, its objects, and the one whose axes are its own."""
    for scene in scenes:
        if not name:
            return scene, list(scene.view_layers[0].objects), None
        if item := scene.objects.get(name):
            return scene, [each for each in scene.objects if _is_within(each, item)], item
        for collection in scene.collection.children_recursive:
            if collection.name == name:
                return scene, list(collection.all_objects), None
    raise errors.PartwiseError(f"{file} has no " + (f"object or collection {name!r}." if name else "scene."))


def _is_within(item: bpy.types.Object | None, ancestor: bpy.types.Object) -> bool:
    return item is not None and (item == ancestor or _is_within(item.parent, ancestor))


def _towards_own_axes(anchor: bpy.types.Object | None) -> arrays.Floats:
    """Undoes where it was put in its scene and which way it was turned, so that its front is to -Y again."""
    if not anchor:
        return np.eye(4)
    place, turn, _ = anchor.matrix_world.decompose()
    return transforms.rotation(transforms.Z, -turn.to_euler().z) @ transforms.translation(-np.array(place))

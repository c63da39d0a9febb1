"""A finished piece as one mesh, or as an asset."""

import tempfile
from pathlib import Path

import bpy
from mathutils import Matrix

from ..render import studio
from ..shared import errors
from . import objects, outliner, pieces, shapes, shown

_PREVIEW = 192  # pixels


def join(root: bpy.types.Object) -> bpy.types.Object:
    """Adds the parts, as they look now, as one object. The piece itself is hidden, not deleted."""
    parts = pieces.parts_of(root)
    present, homes = list(filter(_is_present, parts)) or parts, outliner.homes_in_place_of(parts)
    present += [fitting for part in present for fitting in objects.fittings(part)]
    graph, inward = bpy.context.evaluated_depsgraph_get(), root.matrix_world.inverted_safe()
    meshes = [_placed(source, inward) for source in shown.by(present, graph) if _has_faces(source)]
    if not meshes:
        raise errors.PartwiseError(f"{root.name} has no faces to join.")
    copies = [objects.add_child(homes[0], f"{root.name} Joined", data) for data in meshes]
    for copy in copies:
        if copy.data.shape_keys:
            copy.shape_key_clear()
    joined, spare = copies[0], [copy.data for copy in copies[1:]]
    if spare:
        with bpy.context.temp_override(active_object=joined, selected_editable_objects=copies):
            bpy.ops.object.join()
    bpy.data.batch_remove(spare)
    shapes.shade(joined.data, objects.geometry(joined.data))
    joined.data.name, joined.matrix_world = joined.name, root.matrix_world
    for home in homes[1:]:  # such as an asset, in which the parts no longer render
        home.objects.link(joined)
    for item in (root, *present):
        outliner.set_visible(item, False)
    return joined


def _is_present(part: bpy.types.Object) -> bool:
    """In the view or in the render. One that is hidden from both, or excluded, was put away."""
    return part.visible_get() or (outliner.is_in_layer(part) and not part.hide_render)


def _has_faces(source: shown.Shown) -> bool:
    return isinstance(source.data, bpy.types.Mesh) and bool(source.data.polygons)


def _placed(source: shown.Shown, inward: Matrix) -> bpy.types.Mesh:
    data, matrix = outliner.local_copy(source.data), inward @ Matrix(source.matrix)
    data.transform(matrix)
    if matrix.is_negative:
        data.flip_normals()
    data.pop(shapes.KEY, None)
    for slot, material in enumerate(source.materials[: len(data.materials)]):
        data.materials[slot] = material
    return data


def mark_asset(root: bpy.types.Object) -> bpy.types.Collection:
    """The asset is a collection of the piece's own objects. Its preview is rendered here and now."""
    if all(part.hide_render for part in pieces.parts_of(root)):
        raise errors.PartwiseError(f"{root.name} is disabled in renders. Enable its parts first.")
    asset = bpy.data.collections.new(root.name)
    for item in (root, *root.children_recursive):
        asset.objects.link(item)
    asset.instance_offset = root.matrix_world.translation
    asset.asset_mark()
    with tempfile.TemporaryDirectory() as folder:
        studio.photograph(asset.objects, Path(folder, "preview.png"), (_PREVIEW, _PREVIEW))
        picture = bpy.data.images.load(str(Path(folder, "preview.png")))
        preview = asset.preview_ensure()
        preview.image_size = picture.size
        preview.image_pixels_float = picture.pixels[:]
        bpy.data.images.remove(picture)
    return asset

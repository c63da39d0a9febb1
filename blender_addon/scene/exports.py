"""A finished piece as one mesh, or as an asset."""

import tempfile
from pathlib import Path

import bpy

from ..render import studio
from . import objects, pieces, shapes

_PREVIEW = 192  # pixels


def join(root: bpy.types.Object) -> bpy.types.Object:
    """Adds the parts, as they look now, as one object. The piece itself is hidden, not deleted."""
    graph, copies = bpy.context.evaluated_depsgraph_get(), []
    parts = pieces.parts_of(root)
    for part in parts:
        data = bpy.data.meshes.new_from_object(part.evaluated_get(graph))
        data.transform(part.matrix_local)
        if part.matrix_local.is_negative:
            data.flip_normals()
        data.pop(shapes.KEY, None)
        copies.append(bpy.data.objects.new(f"{root.name} Joined", data))
        root.users_collection[0].objects.link(copies[-1])
    joined, spare = copies[0], [copy.data for copy in copies[1:]]
    with bpy.context.temp_override(active_object=joined, selected_editable_objects=copies):
        bpy.ops.object.join()
    bpy.data.batch_remove(spare)
    shapes.shade(joined.data, objects.geometry(joined.data))
    joined.data.name, joined.matrix_world = joined.name, root.matrix_world
    for item in (root, *parts):
        item.hide_set(True)
        item.hide_render = True
    return joined


def mark_asset(root: bpy.types.Object) -> bpy.types.Collection:
    """The asset is a collection of the piece's own objects. Its preview is rendered here and now."""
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

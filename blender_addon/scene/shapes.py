"""A part's mesh, and the superquadric that it stands for."""

import bpy
import numpy as np

from ..shared import arrays, details, errors, finishes, mesh, superquadric
from . import objects, outliner

KEY, VERSION = "partwise", 2  # of the custom properties in .blend files. Version 1 has no details


def new(
    name: str, role: str, shape: arrays.Floats, resolution: int, detail: details.Detail
) -> bpy.types.Mesh:
    data = bpy.data.meshes.new(name)
    data[KEY] = {"version": VERSION, "role": role, "shape": shape.tolist(), "resolution": resolution}
    data[KEY]["detail"] = detail._asdict()
    _tessellate(data)
    return data


def numbers(data: bpy.types.Mesh) -> arrays.Floats:
    return np.array(data[KEY]["shape"])


def detail_of(data: bpy.types.Mesh) -> details.Detail:
    return details.Detail(**data[KEY].get("detail", {}))


def is_bare(data: bpy.types.Mesh) -> bool:
    return detail_of(data).style in ("", finishes.BARE)


def set_detail(data: bpy.types.Mesh, detail: details.Detail) -> None:
    """Unless meshing it afresh would lose the artist's work."""
    if detail.style != detail_of(data).style and _is_as_made(data):
        data[KEY].update({"version": VERSION, "detail": detail._asdict()})
        _tessellate(data)


def edited_by_hand(data: bpy.types.Mesh) -> bool:
    return bool(data[KEY].get("by_hand")) or not _is_as_made(data)


def reshape(data: bpy.types.Mesh, shape: arrays.Floats) -> None:
    """Meshes the new shape afresh or, if that would lose the artist's work, moves the vertices."""
    if not outliner.is_local(data):
        raise errors.PartwiseError(f"{data.name} is linked from another file. Make it local to change it.")
    before, afresh = numbers(data), _is_as_made(data)
    data[KEY]["shape"] = shape.tolist()
    if afresh:
        _tessellate(data)
        return
    keys = [(key.data, "co") for key in data.shape_keys.key_blocks] if data.shape_keys else []
    for points, name in [(data.attributes["position"].data, "vector"), *keys]:
        moved = superquadric.reshape(before, shape, objects.read(points, name, 3))
        points.foreach_set(name, moved.astype(np.float32).ravel())
    data.update()


def shade(data: bpy.types.Mesh, surface: mesh.Mesh) -> None:
    data.normals_split_custom_set_from_vertices(surface.normals().tolist())


def set_uvs(data: bpy.types.Mesh, uvs: arrays.Floats) -> None:
    data.uv_layers.new(name="UVMap", do_init=False).uv.foreach_set("vector", uvs.astype(np.float32).ravel())


def _surface(data: bpy.types.Mesh) -> details.Surface:
    return details.surface(numbers(data), detail_of(data), data[KEY]["resolution"])


def _tessellate(data: bpy.types.Mesh) -> None:
    surface, uvs, _ = _surface(data)
    objects.fill(data, surface)
    set_uvs(data, uvs)
    shade(data, surface)


def _is_as_made(data: bpy.types.Mesh) -> bool:
    (vertices, faces), (made, uvs, _) = objects.geometry(data), _surface(data)
    same_counts = (len(vertices), len(faces)) == (len(made.vertices), len(made.faces))
    return (
        same_counts
        and np.allclose(vertices, made.vertices, rtol=1e-5, atol=1e-6)
        and _has_only_its_own_layers(data, uvs)
    )


def _has_only_its_own_layers(data: bpy.types.Mesh, made_uvs: arrays.Floats) -> bool:
    """False once the artist has painted, weighted or unwrapped it, or given faces other materials."""
    names = {attribute.name for attribute in data.attributes if not attribute.name.startswith(".")}
    own = {"position", "UVMap", "custom_normal", "sharp_edge", "sharp_face"}
    if not {"UVMap"} <= names <= own or data.shape_keys or any(vertex.groups for vertex in data.vertices):
        return False
    uvs = np.empty(2 * len(data.loops), np.float32)
    data.uv_layers["UVMap"].uv.foreach_get("vector", uvs)
    return np.allclose(uvs, made_uvs.ravel(), atol=1e-6)

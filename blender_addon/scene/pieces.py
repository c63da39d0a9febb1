"""An Assembly as objects, and back: one parent, an object for each part, a mesh for each shape."""

import bpy
import numpy as np
from mathutils import Matrix

from ..shared import arrays, assembly, details, errors, finishes, palettes, superquadric, transforms
from . import materials, objects, outliner, shapes
from .shapes import KEY, VERSION

_NO_PART = (0.3, 0.3, 0.3)
_UNSCALED = np.ones(3)


def add_root(collection: bpy.types.Collection, name: str, piece: assembly.Assembly) -> bpy.types.Object:
    root = objects.add_empty(collection, name, 0.15)
    describe(root, piece)
    return root


def describe(root: bpy.types.Object, piece: assembly.Assembly) -> None:
    root[KEY] = {"version": VERSION, "category": piece.category}
    if piece.latent:
        root[KEY]["latent"] = piece.latent.to_json()


def add_parts(
    collection: bpy.types.Collection,
    root: bpy.types.Object,
    piece: assembly.Assembly,
    resolution: int = 2,
    first_number: int = 0,
    meshes: list[bpy.types.Mesh] | None = None,
) -> list[bpy.types.Object]:
    """The caller names the root's collection, as Blender reads every object of the file to find it.

    The parts use the `meshes` of a twin piece, if they are given.
    """
    meshes = meshes or new_meshes(piece, resolution)
    parts: list[bpy.types.Object] = []
    for role, shape, pose in zip(piece.roles, piece.assignment, piece.poses, strict=True):
        part = objects.add_child(collection, role, meshes[shape])
        part.parent = root
        part[KEY] = {"version": VERSION, "part": first_number + len(parts), "pose": pose.ravel().tolist()}
        _place(part, pose)
        parts.append(part)
    return parts


def new_meshes(piece: assembly.Assembly, resolution: int) -> list[bpy.types.Mesh]:
    meshes = []
    looks = zip(details.details_of(piece), palettes.dressed(piece).finishes, strict=True)
    for name, role, shape, (detail, finish) in zip(
        piece.shape_names(), piece.shape_roles(), piece.shapes, looks, strict=True
    ):
        meshes.append(shapes.new(name, role, shape, resolution, detail))
        meshes[-1].materials.append(materials.of(finish))
    return meshes


def set_pose(
    part: bpy.types.Object, pose: arrays.Floats, scale: arrays.Floats, motion: arrays.Floats | None = None
) -> None:
    """In the piece's coordinates. A part's own parent must be in place already.

    A `motion` opens it from there. Without one, an open door or drawer closes.
    """
    root, about = root_of(part), part[KEY].to_dict() if KEY in part else {}
    if motion is not None:
        part[KEY] = {"version": VERSION} | about | {"motion": motion.ravel().tolist()}
        pose = motion @ pose
    elif "motion" in about:
        part[KEY] = {name: value for name, value in about.items() if name not in ("motion", "open")}
        objects.remove(objects.fittings(part))
    if part.parent == root and not part.animation_data:
        _place(part, pose, scale)
        return
    # Its own channels are left alone, as keyframes would set them back.
    space = outliner.parent_space(root, part) @ part.matrix_parent_inverse.inverted_safe()
    wanted = Matrix(pose @ transforms.scaling(scale))
    part.matrix_parent_inverse = space.inverted_safe() @ wanted @ part.matrix_basis.inverted_safe()


def _place(part: bpy.types.Object, pose: arrays.Floats, scale: arrays.Floats = _UNSCALED) -> None:
    # Left to itself, Blender would show a mirror as three negative scales and a half turn.
    mirrored = Matrix(pose).is_negative
    part.matrix_parent_inverse.identity()
    part.matrix_basis = Matrix(pose @ transforms.MIRROR if mirrored else pose)
    part.scale = scale * (-1 if mirrored else 1, 1, 1)


def pose_and_scale(part: bpy.types.Object) -> tuple[arrays.Floats, arrays.Floats]:
    """As if it were closed."""
    matrix = np.array(outliner.matrix_below(root_of(part), part), float)
    if motion := part.get(KEY, {}).get("motion"):
        matrix = np.linalg.solve(np.reshape(motion, (4, 4)), matrix)
    scale = np.linalg.norm(matrix[:3, :3], axis=0).clip(1e-6)
    return matrix @ transforms.scaling(1 / scale), scale


def is_part(item: bpy.types.Object | None) -> bool:
    return item is not None and item.type == "MESH" and KEY in item.data


def root_of(item: bpy.types.Object | None) -> bpy.types.Object | None:
    """The parent of the piece that an object is, or belongs to."""
    return objects.root_with(KEY, item)


def parts_of(root: bpy.types.Object) -> list[bpy.types.Object]:
    """Also those that the artist has parented to one another, or grouped under an empty."""
    parts = [item for item in root.children_recursive if is_part(item) and root_of(item) == root]
    return sorted(parts, key=lambda part: part.get(KEY, {}).get("part", 0))


def is_local(root: bpy.types.Object) -> bool:
    return all(map(outliner.is_local, [root, *parts_of(root)]))


def own_mesh(sharers: list[bpy.types.Object]) -> bpy.types.Mesh:
    """Their mesh, or a copy that they now share instead, if it was linked or others use it too."""
    data = sharers[0].data
    if data.users > sum(part.data == data for part in sharers) or not outliner.is_local(data):
        data = outliner.local_copy(data)
    for part in (part for part in sharers if part.data != data):
        part.data = data
    return data


def is_as_placed(part: bpy.types.Object) -> bool:
    pose, scale = pose_and_scale(part)
    placed = np.reshape(part.get(KEY, {}).get("pose", [0] * 16), (4, 4))
    return np.allclose(pose @ transforms.scaling(scale), placed, atol=1e-4)


def edited_by_hand(part: bpy.types.Object) -> bool:
    attached = part.modifiers or part.constraints or part.animation_data or part.asset_data
    attached = attached or any(objects.FITTING not in child for child in part.children)
    return bool(attached) or not is_as_placed(part) or shapes.edited_by_hand(part.data)


def read(root: bpy.types.Object) -> assembly.Assembly:
    """The piece as it is now, in its parent's coordinates and in the order of `parts_of`."""
    parts, about = parts_of(root), root[KEY]
    if not parts:
        raise errors.PartwiseError(f"{root.name} has no parts. Select a piece that was made with parts.")
    poses, scales = map(np.array, zip(*map(pose_and_scale, parts), strict=True))
    numbers = np.array([shapes.numbers(part.data) for part in parts])
    numbers[:, superquadric.BEND] *= scales[:, 0] / scales[:, 2]
    numbers[:, superquadric.SIZE] *= scales
    latent = assembly.Latent.from_json(about["latent"].to_dict()) if "latent" in about else None
    roles, meshes = tuple(part.data[KEY]["role"] for part in parts), [part.data for part in parts]
    looks = tuple(map(_finish_of, parts))
    unshared = assembly.Assembly(
        about["category"], numbers, poses, np.arange(len(parts)), roles, latent, looks
    )
    return unshared.with_parts(numbers, poses, roles, np.array(list(map(meshes.index, meshes))))


def _finish_of(part: bpy.types.Object) -> finishes.Finish:
    style = shapes.detail_of(part.data).style
    form = style * (style in finishes.TURNINGS) if not shapes.is_bare(part.data) else finishes.BARE
    finish = materials.finish_of(part.active_material)._replace(form=form)
    # A cushion in the artist's own material is still a cushion.
    return (
        finish._replace(material="fabric")
        if finish.family == "plain" and style in details.STUFFED
        else finish
    )


def set_finish(root: bpy.types.Object, finish: str) -> None:
    """One material for every part, the palette of a new piece ("ROLE"), or a colour for each shape."""
    piece = read(root)
    if finish == "COLOURS":
        _set_materials(root, [materials.coloured(shape) for shape in piece.assignment])
    elif finish == "ROLE":
        dress(root, palettes.dress(piece, 0, ["oak"]))
    else:
        one = finishes.Finish.of({"WOOD": "oak", "METAL": "steel", "FABRIC": "fabric"}[finish])
        _set_materials(root, [materials.of(one)] * len(piece.poses))


def dress(root: bpy.types.Object, piece: assembly.Assembly) -> None:
    """Gives the root's parts the finishes of `piece`, which `read` gave. Other pieces stay as they are."""
    _set_materials(root, [materials.of(piece.finishes[shape]) for shape in piece.assignment])
    renew_details(root, piece)


def renew_details(root: bpy.types.Object, piece: assembly.Assembly) -> None:
    """After a change of finishes: a seat that is now soft is stuffed."""
    wanted = details.details_of(piece)
    for part, shape in zip(parts_of(root), piece.assignment, strict=True):
        if not shapes.is_bare(part.data):  # a bare part may be of any size
            shapes.set_detail(part.data, wanted[shape])


def _set_materials(root: bpy.types.Object, chosen: list[bpy.types.Material]) -> None:
    parts = parts_of(root)
    for data in {part.data for part in parts}:
        own_mesh([part for part in parts if part.data == data])
    for part, material in zip(parts, chosen, strict=True):
        part.active_material = material


def add_part_points(root: bpy.types.Object, points: arrays.Floats, parts: arrays.Indices) -> bpy.types.Object:
    """Each part's points have their own colour, and its number in the attribute "part"."""
    hues = [materials.part_colour(part) for part in range(parts.max() + 1)]
    radius = 0.005 * float(np.linalg.norm(np.ptp(points[parts >= 0], axis=0)))
    cloud = objects.add_points(root, points, np.array([*hues, _NO_PART])[parts], radius)
    objects.set_attribute(cloud.data, "part", parts.astype(np.int32))
    return cloud


def add_in_place(
    collection: bpy.types.Collection, name: str, piece: assembly.Assembly, base: arrays.Floats
) -> bpy.types.Object:
    """Takes world coordinates. The root stands at `base`."""
    root = add_root(collection, name, piece)
    root.matrix_world = Matrix(base)
    root.empty_display_size = 0.3 * piece.shapes[:, :3].max()
    add_parts(collection, root, piece.moved(np.linalg.inv(np.array(root.matrix_world, float))))
    return root


def add_decomposition(
    collection: bpy.types.Collection,
    name: str,
    piece: assembly.Assembly,
    base: arrays.Floats,
    points: arrays.Floats,
    labels: arrays.Indices,
) -> bpy.types.Object:
    """Takes world coordinates. The labels go on a hidden copy of the points, not on the user's."""
    root = add_in_place(collection, name, piece, base)
    to_root = np.linalg.inv(np.array(root.matrix_world, float))
    cloud = add_part_points(root, transforms.apply(to_root, points), labels)
    cloud.name = "Labelled Points"
    outliner.set_visible(cloud, False)
    return root

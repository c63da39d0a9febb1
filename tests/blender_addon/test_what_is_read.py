"""Complete and Decompose take what the user sees: its geometry and its colours."""

import numpy as np
import pytest
from helpers import box, chair_without_a_leg, gaps, three_legged_chair
from scene_helpers import add_collection, add_object, attribute, child, select, world_points
from scratch_blender import addon_module

FEET = [(x, y, 0) for x in (-0.5, 0.5) for y in (-0.28, 0.28)]
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def instance_on_points(bpy, item, model):
    tree = bpy.data.node_groups.new("Instances", "GeometryNodeTree")
    for direction in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput", "GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints", "NodeGroupOutput"
    start, about, instances, end = map(tree.nodes.new, kinds)
    about.inputs["Object"].default_value = model
    tree.links.new(start.outputs[0], instances.inputs["Points"])
    tree.links.new(about.outputs["Geometry"], instances.inputs["Instance"])
    tree.links.new(instances.outputs[0], end.inputs[0])
    item.modifiers.new("Instances", "NODES").node_group = tree
    return [item]


def hidden_leg(bpy):
    leg = add_object(bpy, *box((0, 0, 0.35), (0.05, 0.05, 0.7)))
    return leg, add_collection(bpy, leg, excluded=True, only=True)


def node_legs(bpy):
    return instance_on_points(bpy, add_object(bpy, FEET), hidden_leg(bpy)[0])


def curve_legs(bpy):
    curve = bpy.data.curves.new("Legs", "CURVE")
    curve.dimensions, curve.bevel_depth, curve.use_fill_caps = "3D", 0.025, True
    for x, y, _ in FEET:
        points = curve.splines.new("POLY").points
        points.add(1)
        points.foreach_set("co", (x, y, 0, 1, x, y, 0.7, 1))
    bpy.context.collection.objects.link(item := bpy.data.objects.new("Legs", curve))
    return [item]


def collection_legs(bpy):
    _, collection = hidden_leg(bpy)
    for foot in FEET:
        bpy.ops.object.collection_instance_add(collection=collection.name, location=foot)
    return [item for item in bpy.data.objects if item.instance_collection]


def vertex_legs(bpy):
    feet, leg = add_object(bpy, FEET), add_object(bpy, *box((0, 0, 0.35), (0.05, 0.05, 0.7)))
    feet.instance_type, feet.show_instancer_for_viewport, leg.parent = "VERTS", False, feet
    return [feet]


def add_table(bpy, add_legs):
    items = [*add_legs(bpy), add_object(bpy, *box((0, 0, 0.72), (1.2, 0.7, 0.04)))]
    select(bpy, *items)
    return items


@pytest.mark.parametrize("add_legs", [node_legs, curve_legs, collection_legs, vertex_legs])
def test_a_table_is_decomposed_with_its_legs(bpy, add_legs):
    add_table(bpy, add_legs)
    bpy.ops.partwise.decompose(detail=3)
    legs = [part for part in bpy.context.active_object.children if part.name.startswith("Leg")]
    assert len(legs) == 4
    assert gaps(np.add(FEET, (0, 0, 0.35)), [leg.matrix_world.translation for leg in legs]).max() < 0.03


def test_an_instance_of_a_whole_table_is_completed_with_its_own_legs(bpy):
    table = add_collection(bpy, *add_table(bpy, curve_legs), excluded=True, only=True)
    bpy.ops.object.collection_instance_add(collection=table.name, location=(3, 0, 0))
    bpy.ops.partwise.complete()
    scanned = [item for item in bpy.context.active_object.children if item.name.startswith("Scanned")]
    assert gaps(np.add(FEET, (3, 0, 0)), world_points(bpy, *scanned)).max() < 0.03


def read(bpy):
    selection = addon_module("scene.selection")
    (snapshot,) = selection.snapshots(bpy.context, selection.sources(bpy.context))
    return snapshot.scan


def test_a_cloud_that_is_displayed_as_small_cubes_is_still_its_points(bpy):
    points = chair_without_a_leg()[0]
    instance_on_points(bpy, add_object(bpy, points), hidden_leg(bpy)[0])
    assert read(bpy).mesh.vertices == pytest.approx(points, abs=1e-6)


def test_cutters_and_hidden_children_of_an_empty_do_not_count(bpy):
    bpy.ops.object.empty_add()
    group = bpy.context.active_object
    solid, cutter, hidden = (add_object(bpy, *box((x, 0, 0), (1, 1, 1))) for x in range(3))
    solid.parent = cutter.parent = hidden.parent = group
    cutter.display_type = "WIRE"
    hidden.hide_set(True)
    select(bpy, group)
    assert read(bpy).mesh.vertices == pytest.approx(world_points(bpy, solid))


def test_a_bare_curve_is_refused(bpy):
    bpy.ops.curve.primitive_bezier_circle_add()
    with pytest.raises(RuntimeError, match="shows no surface"):
        bpy.ops.partwise.decompose()


class Shader:
    """A scan's material, whose first node is a red picture that feeds nothing."""

    def __init__(self, bpy):
        self.bpy, self.scan = bpy, add_object(bpy, *three_legged_chair())
        self.add_uvs("UVMap", 0.25)
        self.scan.active_material = material = bpy.data.materials.new("Scan")
        self.bsdf = addon_module("scene.materials").node_of(material, "BSDF_PRINCIPLED")
        self.tree, self.base = material.node_tree, self.bsdf.inputs["Base Color"]
        self.red = self.picture(RED)

    def add_uvs(self, name, place):
        data = self.scan.data
        data.uv_layers.new(name=name).uv.foreach_set(
            "vector", np.full(2 * len(data.loops), place, np.float32)
        )

    def picture(self, left, right=None):
        node = self.tree.nodes.new("ShaderNodeTexImage")
        node.image = self.bpy.data.images.new("Picture", 2, 1)
        node.image.pixels = np.divide([*left, 255, *(right or left), 255], 255)
        return node

    def link(self, node, socket, output=0):
        self.tree.links.new(node.outputs[output], socket)


def beside_other_pictures(shader):
    shader.link(shader.red, shader.bsdf.inputs["Emission Color"])
    shader.link(shader.picture(GREEN), shader.base)


def plain_beside_a_picture(shader):
    shader.link(shader.red, shader.bsdf.inputs["Roughness"])
    shader.base.default_value = (0, 1, 0, 1)


def painted(shader):
    for name, colour in (("Mask", (0, 0, 1, 1)), ("Paint", (0, 1, 0, 1))):
        layer = shader.scan.data.color_attributes.new(name, "FLOAT_COLOR", "CORNER")
        layer.data.foreach_set("color", colour * len(layer.data))
    node = shader.tree.nodes.new("ShaderNodeVertexColor")
    node.layer_name = "Paint"
    shader.link(node, shader.base)


def mixed_by_a_mask(shader):
    mix = shader.tree.nodes.new("ShaderNodeMix")
    mix.data_type, mix.blend_type = "RGBA", "MULTIPLY"
    for index, colour in ((0, (255, 255, 255)), (6, (255, 255, 0)), (7, (0, 255, 255))):
        shader.link(shader.picture(colour), mix.inputs[index])
    shader.link(mix, shader.base, 2)


def through_a_group(shader):
    inner = shader.bpy.data.node_groups.new("Group", "ShaderNodeTree")
    for name, direction in (("Other", "INPUT"), ("Colour", "INPUT"), ("Colour", "OUTPUT")):
        inner.interface.new_socket(name, in_out=direction, socket_type="NodeSocketColor")
    start, reroute, end = map(inner.nodes.new, ("NodeGroupInput", "NodeReroute", "NodeGroupOutput"))
    inner.links.new(start.outputs[1], reroute.inputs[0])
    inner.links.new(reroute.outputs[0], end.inputs[0])
    group = shader.tree.nodes.new("ShaderNodeGroup")
    group.node_tree = inner
    shader.link(shader.red, group.inputs[0])
    shader.link(shader.picture(GREEN), group.inputs[1])
    shader.link(group, shader.base)


def unlit_beside_an_unused_shader(shader):
    shader.link(shader.red, shader.base)
    emission = shader.tree.nodes.new("ShaderNodeEmission")
    shader.link(shader.picture(GREEN), emission.inputs["Color"])
    shader.link(emission, shader.tree.get_output_node("ALL").inputs["Surface"])


def by_other_uvs_and_a_mapping(shader):
    shader.add_uvs("Second", 0.1)
    uvs, mapping = map(shader.tree.nodes.new, ("ShaderNodeUVMap", "ShaderNodeMapping"))
    uvs.uv_map, mapping.inputs["Scale"].default_value = "Second", (8, 1, 1)
    picture = shader.picture(BLUE, GREEN)
    shader.link(uvs, mapping.inputs["Vector"])
    shader.link(mapping, picture.inputs["Vector"])
    shader.link(picture, shader.base)


def on_the_object_rather_than_its_mesh(shader):
    shader.link(shader.red, shader.base)
    slot = shader.scan.material_slots[0]
    slot.link = "OBJECT"
    slot.material = addon_module("scene.materials").textured("Own", np.full((2, 2, 3), GREEN, np.uint8))


@pytest.mark.parametrize(
    "make_green",
    [
        plain_beside_a_picture,
        painted,
        mixed_by_a_mask,
        through_a_group,
        unlit_beside_an_unused_shader,
        by_other_uvs_and_a_mapping,
        on_the_object_rather_than_its_mesh,
    ],
)
def test_colours_are_those_that_reach_the_surface(bpy, make_green):
    make_green(Shader(bpy))
    assert (read(bpy).colours == GREEN).all()


def colours_of(item):
    return np.array([value.color[:3] for value in item.data.color_attributes.active_color.data])


def test_a_completion_takes_the_picture_that_feeds_base_color(bpy):
    beside_other_pictures(Shader(bpy))
    bpy.ops.partwise.complete()
    baked = child(bpy.context.active_object, "Added").active_material.node_tree.nodes["Image Texture"].image
    assert (np.reshape(baked.pixels[:], (-1, 4)) == (0, 1, 0, 1)).all()


def write_splats(path, points):
    """Green ones at the points, among faint red floaters and under a blue sky."""
    random, count = np.random.default_rng(0), len(points) // 3
    sky = random.normal(size=(count, 3))
    groups = [
        (points, GREEN, 0.9, 0.004),
        (random.choice(points, count) + random.normal(0, 0.06, (count, 3)), RED, 0.02, 0.02),
        (40 * sky / np.linalg.norm(sky, axis=1, keepdims=True), BLUE, 0.9, 1.5),
    ]
    rows = []
    for centres, colour, opacity, radius in groups:
        harmonics = (np.divide(colour, 255) - 0.5) * 2 * np.sqrt(np.pi)
        rest = [*harmonics, np.log(opacity / (1 - opacity)), *[np.log(radius)] * 3, 1, 0, 0, 0]
        rows.append(np.hstack([centres, np.tile(rest, (len(centres), 1))]))
    names = "x y z f_dc_0 f_dc_1 f_dc_2 opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3"
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {sum(map(len, rows))}"]
    header += [*(f"property float {name}" for name in names.split()), "end_header", ""]
    path.write_bytes("\n".join(header).encode() + np.vstack(rows).astype("<f4").tobytes())


def test_splats_from_blenders_own_importer_have_their_colours_and_no_floaters(bpy, tmp_path):
    points, leg = chair_without_a_leg()
    write_splats(tmp_path / "splats.ply", points)
    bpy.ops.wm.ply_import(filepath=str(tmp_path / "splats.ply"))
    bpy.ops.partwise.complete()
    cloud = child(bpy.context.active_object, "Points")
    assert world_points(bpy, cloud)[~attribute(cloud, "added")] == pytest.approx(points, abs=1e-5)
    assert np.median(gaps(leg, world_points(bpy, cloud))) < 0.02
    assert (colours_of(cloud) == (0, 1, 0)).all()

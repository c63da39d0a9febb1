"""Works out a material's base colour from its nodes, without rendering."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeAlias

import bpy
import numpy as np
from mathutils import Euler

from ..shared import arrays

Value: TypeAlias = arrays.Floats | None  # (3,) or (vertices, 3); None where it cannot be worked out

_NOT_SURFACES = ("BSDF_TRANSPARENT", "HOLDOUT")
_BLENDS: dict[str, Callable] = {"MIX": lambda first, second: second, "MULTIPLY": np.multiply, "ADD": np.add}


class Samples(Protocol):
    """The mesh's side of it. An empty name is the layer that renders."""

    def paint(self, name: str) -> Value: ...
    def uvs(self, name: str) -> Value: ...
    def picture(self, image: bpy.types.Image, uvs: arrays.Floats) -> arrays.Floats: ...


def base_colour(material: bpy.types.Material, samples: Samples) -> Value:
    """Linear."""
    if not material.node_tree or (bpy.app.version < (5,) and not material.use_nodes):
        return np.array(material.diffuse_color[:3])
    output = material.node_tree.get_output_node("EEVEE") or material.node_tree.get_output_node("CYCLES")
    return _Tree(samples).value(output.inputs["Surface"]) if output else None


class _Tree(NamedTuple):
    samples: Samples
    groups: tuple[bpy.types.Node, ...] = ()  # the group nodes that lead into it

    def value(self, socket: bpy.types.NodeSocket) -> Value:
        link = next((link for link in socket.links if link.is_valid and not link.is_muted), None)
        if link:
            return self._output(link.from_node, link.from_socket)
        return _constant(socket)

    def _output(self, node: bpy.types.Node, socket: bpy.types.NodeSocket) -> Value:
        if node.mute:
            return self._first([link.from_socket for link in node.internal_links if link.to_socket == socket])
        match node.type:
            case "GROUP" if node.node_tree:
                ends = [end for end in node.node_tree.nodes if getattr(end, "is_active_output", False)]
                inner = self._replace(groups=(*self.groups, node))
                return inner._first([same for end in ends for same in _same_as(socket, end.inputs)])
            case "GROUP_INPUT" if self.groups:
                return self._replace(groups=self.groups[:-1])._first(_same_as(socket, self.groups[-1].inputs))
            case "REROUTE":
                return self.value(node.inputs[0])
            case "RGB" | "VALUE":
                return _constant(socket)
            case "TEX_IMAGE" if socket.type == "RGBA":
                return self._picture(node)
            case "VERTEX_COLOR" if socket.type == "RGBA":
                return self.samples.paint(node.layer_name)
            case "ATTRIBUTE" if socket.type == "RGBA":
                return self.samples.paint(node.attribute_name)
            case "UVMAP" | "TEX_COORD" if socket.name == "UV":
                return _padded(self.samples.uvs(getattr(node, "uv_map", "")))
            case "MAPPING":
                return self._mapped(node)
            case "MIX" | "MIX_RGB" if socket.type == "RGBA":
                return self._mixed(node)
            case "BSDF_PRINCIPLED":
                base = self.value(node.inputs["Base Color"])
                is_unlit = base is not None and not base.any() and node.inputs["Emission Color"].is_linked
                return self.value(node.inputs["Emission Color"]) if is_unlit else base
            case "MIX_SHADER" if not node.inputs[0].is_linked and node.inputs[0].default_value > 0.5:
                return self._first([node.inputs[2], node.inputs[1]])
        if node.type.startswith("TEX_") or node.type in _NOT_SURFACES:
            return None
        # Other shaders, and nodes that adjust a colour, pass on the first one that they are given.
        return self._first([given for given in node.inputs if given.type in ("SHADER", "RGBA")])

    def _first(self, sockets: list[bpy.types.NodeSocket]) -> Value:
        return next((value for value in map(self.value, sockets) if value is not None), None)

    def _picture(self, node: bpy.types.Node) -> Value:
        places = self.value(node.inputs["Vector"]) if node.inputs["Vector"].is_linked else None
        uvs = self.samples.uvs("") if places is None else np.atleast_2d(places)[:, :2]
        if uvs is None or not node.image or not node.image.size[0]:
            return None
        return self.samples.picture(node.image, uvs)

    def _mapped(self, node: bpy.types.Node) -> Value:
        places = self.value(node.inputs["Vector"])
        shift, angles, scale = (
            _constant(node.inputs.get(name)) for name in ("Location", "Rotation", "Scale")
        )
        if places is None or shift is None or angles is None or scale is None:
            return places
        turn = np.array(Euler(angles).to_matrix())
        if node.vector_type == "TEXTURE":
            return (places - shift) @ turn / np.where(scale, scale, 1)
        return (places * scale) @ turn.T + shift

    def _mixed(self, node: bpy.types.Node) -> Value:
        share = self.value(node.inputs[0])
        first, second = (self.value(given) for given in node.inputs if given.type == "RGBA")
        if first is None or second is None:
            return second if first is None else first
        if share is None or node.blend_type not in _BLENDS:
            return second if second.ndim > first.ndim else first
        return first + share.clip(0, 1) * (_BLENDS[node.blend_type](first, second) - first)


def _constant(socket: bpy.types.NodeSocket | None) -> Value:
    value = getattr(socket, "default_value", None)
    return None if value is None else np.resize(np.array(value, np.float32), 3)


def _same_as(socket: bpy.types.NodeSocket, sockets: bpy.types.NodeInputs) -> list[bpy.types.NodeSocket]:
    """On the other side of a group's boundary."""
    return [other for other in sockets if other.identifier == socket.identifier]


def _padded(uvs: Value) -> Value:
    return None if uvs is None else np.pad(uvs, ((0, 0), (0, 1)))

"""The edits that know how furniture is built: other sizes, other wishes, and pieces that match."""

from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, IntProperty
from mathutils import Matrix

from ..backend import link
from ..backend.client import Job
from ..scene import edits, layout, outliner, pieces, rebuilding, wished
from ..shared import assembly, errors, lengths, options, wishes
from ..ui.settings import WishOptions, side
from .edit import PieceOperator, Seeded
from .generate import read_wishes
from .job import Status


class PARTWISE_OT_resize(PieceOperator):
    """Change the sizes or the seat height, while legs and boards keep their thickness"""

    bl_idname = "partwise.resize"
    bl_label = "Resize Piece"
    in_place = True
    width: side("Width")
    depth: side("Depth")
    height: side("Height")
    seat_height: side("Seat Height")
    rebuild: BoolProperty(
        name="Add or Remove Parts",
        description="Gain or lose cushions, shelves and slats, instead of stretching their rows",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        self.rebuild = self.rebuild or not self.properties.is_property_set("rebuild")
        return self.reporting(lambda: self._ask(context))

    def _ask(self, context: bpy.types.Context) -> Status:
        now, scales = self._measure(self.take_piece(context)[0])
        self.width, self.depth, self.height, self.seat_height = now * scales
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        for name in ("width", "depth", "height", *["seat_height"] * bool(self.seat_height), "rebuild"):
            self.layout.prop(self, name)

    def _measure(self, root: bpy.types.Object) -> tuple[np.ndarray, np.ndarray]:
        """Its four lengths, and what takes each to the scene's units."""
        now = lengths.lengths_of(pieces.read(root))
        return np.array(list(now.values())), np.abs(root.matrix_world.to_scale())[[0, 1, 2, 2]]

    def submit(self, context: bpy.types.Context) -> Job:
        root, piece = self.take_piece(context)
        now, scales = self._measure(root)
        wanted = np.array([self.width, self.depth, self.height, self.seat_height]) / scales
        # The dialog fills in both heights. The one that was left as it is follows the other.
        wanted[2:][np.isclose(wanted[2:], now[2:], rtol=1e-4) & wanted[2:].all()] = 0
        *size, seat = wanted.tolist()
        return link.submit("resize", piece=piece, size=size, seat_height=seat, rebuild=self.rebuild)

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        root, piece = self.find_piece(), assembly.Assembly.from_json(result)
        (rebuilding.become if self.rebuild else edits.refit)(root, piece)
        return [root] if self.rebuild and root.select_get() else []


class PARTWISE_OT_change(WishOptions, PieceOperator):
    """Give the piece these wishes, and keep the rest of it"""

    bl_idname = "partwise.change"
    bl_label = "Change Piece"
    in_place = True

    def submit(self, context: bpy.types.Context) -> Job:
        piece = layout.in_metres(self.take_piece(context)[0])
        self._wishes = read_wishes(self, piece.category, True, lengths.lengths_of(piece))
        if not self._wishes.without("category").given():
            raise errors.PartwiseError('Say what is to change, such as "no arms" or "20 cm wider".')
        return link.submit("change", piece=piece.to_json(), wishes=self._wishes.to_json())

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        root = self.find_piece()
        context.view_layer.objects.active = root  # the active part may be among those that go
        rebuilding.become(root, assembly.Assembly.from_json(result).scaled(1 / layout.unit_of(root)))
        wished.remember(root, wishes.prevailing(self._wishes, wished.recall(root)).to_json())
        context.scene.partwise.changes.record = ""
        return [root]


def _add_beside(
    source: bpy.types.Object, piece: assembly.Assembly, name: str, meshes: list[bpy.types.Mesh] | None = None
) -> bpy.types.Object:
    """Takes metres. It stands where the source does, until it is moved."""
    root = pieces.add_root(home := outliner.home([source]), name, piece)
    root.matrix_world = _frame(source)
    pieces.add_parts(home, root, piece, bpy.context.scene.partwise.resolution, meshes=meshes)
    return root


def _frame(root: bpy.types.Object) -> Matrix:
    """From the coordinates of `layout.in_metres` to the world."""
    place, turn, _ = root.matrix_world.decompose()
    return Matrix.LocRotScale(place, turn, (layout.metre(bpy.context.scene),) * 3)


class PARTWISE_OT_match(WishOptions, Seeded):
    """Add other furniture with this piece's legs, edges and materials"""

    bl_idname = "partwise.match"
    bl_label = "Matching Piece"
    category: EnumProperty(
        name="Category",
        description="What to make in its style",
        items=[(name.upper(), name.title(), "") for name in options.FURNITURE],
        default="TABLE",
    )

    def submit(self, context: bpy.types.Context) -> Job:
        piece = layout.in_metres(self.take_piece(context)[0])
        wanted = read_wishes(
            self, self.category.lower(), self.properties.is_property_set("category", ghost=False)
        )
        return link.submit("match", piece=piece.to_json(), wishes=wanted.to_json(), seed=self.seed)

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        source, piece = self.find_piece(), assembly.Assembly.from_json(result)
        root = _add_beside(source, piece, f"Matching {piece.category.title()}")
        layout.move_clear(context, [root])
        return [root]


class PARTWISE_OT_dining_set(Seeded):
    """Put matching chairs around this table, or add a matching table with copies of this chair"""

    bl_idname = "partwise.dining_set"
    bl_label = "Dining Set"
    seats: IntProperty(
        name="Seats", description="How many chairs stand at the table", default=4, min=2, max=12
    )

    def submit(self, context: bpy.types.Context) -> Job:
        piece = layout.in_metres(self.take_piece(context)[0])
        self._is_the_table = piece.category == "table"
        return link.submit("dining_set", piece=piece.to_json(), seats=self.seats, seed=self.seed)

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        source = self.find_piece()
        table, chair = (assembly.Assembly.from_json(result[name]) for name in ("table", "chair"))
        roots = [] if self._is_the_table else [_add_beside(source, table, "Dining Table")]
        meshes = pieces.new_meshes(chair, context.scene.partwise.resolution)
        for pose in result["poses"]:
            roots.append(_add_beside(source, chair, f"Dining {chair.category.title()}", meshes))
            roots[-1].matrix_world = _frame(source) @ Matrix(pose)
        if not self._is_the_table:
            layout.move_clear(context, roots)
        return roots


OPERATORS = [PARTWISE_OT_resize, PARTWISE_OT_change, PARTWISE_OT_match, PARTWISE_OT_dining_set]

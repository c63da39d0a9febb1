"""Room, and the corrections that a user makes to what it found."""

from typing import Any

import bpy
import numpy as np
from bpy.props import EnumProperty, FloatVectorProperty

from ..backend import link
from ..backend.client import Job
from ..scene import outliner, rooms, selection
from ..shared import arrays, capture, errors, options, transforms
from ..shared import rooms as results
from ..ui.settings import RoomOptions
from .complete import show_colours
from .job import LINKED, JobOperator, Status

_KINDS = [(kind.upper(), kind.title(), "") for kind in options.FURNITURE]


class PARTWISE_OT_room(RoomOptions, JobOperator):
    """Find the furniture in the selected scan of a room, and put an editable piece in place of each"""

    bl_idname = "partwise.room"
    bl_label = "Find Furniture"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if selection.has_sources(context) else selection.NOTHING_SELECTED

    def submit(self, context: bpy.types.Context) -> Job:
        chosen = selection.sources(context)
        self._name, self._uids = selection.name_of(context, chosen), {source.session_uid for source in chosen}
        self._sources = selection.snapshots(context, chosen)
        scan = capture.combine([source.scan for source in self._sources])
        return link.submit("room", scan=scan.to_message(), up=_axis(self.up))

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        room, sources, self._sources = results.Room.from_message(result), self._sources, []
        self.report({"INFO"}, room.summary())
        if room.pieces:
            show_colours(context, room.pieces[0].colours)
            originals = [item for item in bpy.data.objects if item.session_uid in self._uids]
            root = rooms.add(outliner.home(), f"{self._name} Room", room, sources, originals, self.up)
            selection.replace(context, [root], children=False)
        return []


def _axis(up: str) -> str | None:
    return None if up == "AUTO" else up.lower()


def _room_obstacle(context: bpy.types.Context, needs_piece: bool) -> str:
    root = rooms.root_of(context.active_object)
    if context.mode != "OBJECT" or not root or (needs_piece and not rooms.piece_of(context.active_object)):
        return f"Select {'a piece of ' * needs_piece}a room, in Object Mode"
    return "" if all(map(outliner.is_local, [root, *root.children])) else LINKED


class _Correction(JobOperator):
    """Asks for one piece again, from the room's own copy of the scan."""

    def ask(self, root: bpy.types.Object, scan: capture.Capture, at: arrays.Floats, kind: str) -> Job:
        self._root = root.session_uid
        category = "" if kind == "ANY" else kind.lower()
        return link.submit(
            "room", scan=scan.to_message(), up=_axis(root[rooms.KEY]["up"]), at=at, category=category
        )

    def scan(self, root: bpy.types.Object) -> capture.Capture:
        if not rooms.rests(root):
            raise errors.PartwiseError(f"{root.name} has lost its Empty Room. Run Find Furniture again.")
        return rooms.scan_of(root)

    def root(self) -> bpy.types.Object:
        return _find(self._root)

    def add(self, root: bpy.types.Object, room: results.Room) -> list[bpy.types.Object]:
        number, labels = root[rooms.KEY]["next"], rooms.labels_of(root)
        if len(labels) == len(room.labels):
            rooms.relabel(root, np.where((room.labels == 0) & (labels < 0), number, labels))
        return rooms.add_pieces(root, room, np.eye(4))


def _find(uid: int) -> bpy.types.Object:
    if found := next((item for item in bpy.data.objects if item.session_uid == uid), None):
        return found
    raise errors.PartwiseError("The room changed meanwhile. Try again.")


class PARTWISE_OT_room_add(_Correction):
    """Add the piece at a point of the room's scan"""

    bl_idname = "partwise.room_add"
    bl_label = "Add Missed Piece"
    at: FloatVectorProperty(name="At", description="A point on the piece", subtype="XYZ", unit="LENGTH")
    kind: EnumProperty(
        name="Category",
        description="What the piece is",
        items=[("ANY", "Any", ""), *_KINDS],
        options={"SKIP_SAVE"},
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return _room_obstacle(context, needs_piece=False)

    def submit(self, context: bpy.types.Context) -> Job:
        root = rooms.root_of(context.active_object)
        assert root
        at = transforms.apply(np.linalg.inv(outliner.matrix_below(None, root)), np.array(self.at))
        return self.ask(root, self.scan(root), at, self.kind)

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        root, room = self.root(), results.Room.from_message(result)
        labels = rooms.labels_of(root)
        for piece in rooms.pieces_of(root) if len(labels) == len(room.labels) else ():
            if (labels[room.labels == 0] == piece[rooms.PIECE_KEY]["number"]).mean() > 0.5:
                raise errors.PartwiseError(f"That is {piece.name}, which the room has already.")
        return self.add(root, room)


class PARTWISE_OT_room_set_kind(_Correction):
    """Build the selected piece of a room again, as another kind of furniture"""

    bl_idname = "partwise.room_set_kind"
    bl_label = "Change Kind"
    kind: EnumProperty(name="Category", description="What the piece is", items=_KINDS)

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return _room_obstacle(context, needs_piece=True)

    def submit(self, context: bpy.types.Context) -> Job:
        piece = rooms.piece_of(context.active_object)
        assert piece
        scan, self._piece = self.scan(piece.parent), piece.session_uid
        own = scan.mesh.vertices[rooms.labels_of(piece.parent) == piece[rooms.PIECE_KEY]["number"]]
        middle = own[np.linalg.norm(own - own.mean(axis=0), axis=1).argmin()] if len(own) else piece.location
        return self.ask(piece.parent, scan, np.array(middle), self.kind)

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        root = self.root()
        rooms.drop(_find(self._piece))
        return self.add(root, results.Room.from_message(result))


class PARTWISE_OT_room_drop(bpy.types.Operator):
    """Delete the selected piece of a room, and give its points back to the empty room"""

    bl_idname = "partwise.room_drop"
    bl_label = "Drop"
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012 (Blender's own convention)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(obstacle := _room_obstacle(context, needs_piece=True))
        return not obstacle

    def execute(self, context: bpy.types.Context) -> Status:
        piece = rooms.piece_of(context.active_object)
        assert piece
        selection.replace(context, [piece.parent], children=False)
        rooms.drop(piece)
        return {"FINISHED"}


class PARTWISE_OT_room_select(bpy.types.Operator):
    """Select this piece"""

    bl_idname = "partwise.room_select"
    bl_label = "Select Piece"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012 (Blender's own convention)
    name: bpy.props.StringProperty(name="Name", description="The piece's parent")

    def execute(self, context: bpy.types.Context) -> Status:
        if not (piece := context.view_layer.objects.get(self.name)):
            return {"CANCELLED"}
        selection.replace(context, [piece])
        return {"FINISHED"}


OPERATORS = [
    PARTWISE_OT_room,
    PARTWISE_OT_room_add,
    PARTWISE_OT_room_set_kind,
    PARTWISE_OT_room_drop,
    PARTWISE_OT_room_select,
]

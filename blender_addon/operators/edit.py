"""The edits of a piece that need the worker."""

import random
import re
from typing import Any

import bpy
from bpy.props import FloatProperty, IntProperty
from mathutils import Matrix, Vector

from ..backend import link
from ..backend.client import Job
from ..scene import edits, layout, outliner, pieces, wished
from ..shared import assembly, errors, options
from ..ui.settings import VaryOptions
from .job import LINKED, JobOperator, Status


class PieceOperator(JobOperator):
    """Undo and loading invalidate objects while the worker runs, so the piece is found again."""

    in_place = False

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if context.mode != "OBJECT" or not (root := pieces.root_of(context.active_object)):
            return "Select a generated or decomposed piece in Object Mode"
        return LINKED if cls.in_place and not pieces.is_local(root) else ""

    def take_piece(self, context: bpy.types.Context) -> tuple[bpy.types.Object, dict[str, Any]]:
        root = pieces.root_of(context.active_object)
        assert root
        self._uid, self._sent = root.session_uid, pieces.read(root).to_json()
        return root, self._sent

    def find_piece(self) -> bpy.types.Object:
        root = next((item for item in bpy.data.objects if item.session_uid == self._uid), None)
        if root is None or pieces.read(root).to_json() != self._sent:
            raise errors.PartwiseError("The piece changed while Partwise was working. Try again.")
        return root


class Seeded(PieceOperator):
    """A click takes a new seed."""

    seed: IntProperty(name="Seed", description="The same seed gives the same result", min=0)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        if not self.properties.is_property_set("seed", ghost=False):
            self.seed = random.randrange(100_000)
        return super().invoke(context, event)


class _Varying(Seeded):
    def submit_variations(
        self,
        context: bpy.types.Context,
        strength: float,
        count: int,
        also_kept: list[bpy.types.Object],
        **more: Any,
    ) -> Job:
        root, piece = self.take_piece(context)
        parts = pieces.parts_of(root)
        self._keep = [n for n, part in enumerate(parts) if part in also_kept or pieces.edited_by_hand(part)]
        if len(self._keep) == len(parts):
            raise errors.PartwiseError(
                "Every part is selected or edited by hand. Select only the parts to keep."
            )
        seeds = [(self.seed + number) % options.MAX_SEED for number in range(count)]
        return link.submit("vary", piece=piece, seeds=seeds, strength=strength, keep=self._keep, **more)

    def kept_parts(self, root: bpy.types.Object) -> list[bpy.types.Object]:
        parts = pieces.parts_of(root)
        return [parts[number] for number in self._keep]


class PARTWISE_OT_vary(VaryOptions, _Varying):
    """Add a grid of variations beside the piece. Parts that you edited by hand stay as they are"""

    bl_idname = "partwise.vary"
    bl_label = "Vary Piece"

    def submit(self, context: bpy.types.Context) -> Job:
        return self.submit_variations(
            context, self.strength, self.copies, [], hold=sorted(map(str.lower, self.hold))
        )

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        source, made = self.find_piece(), list(map(assembly.Assembly.from_json, result))
        offsets, roots = layout.grid([pieces.read(source), *made])[1:], []
        for piece, offset in zip(made, offsets, strict=True):
            name, own_look = f"{source.name} Variation", "MATERIALS" not in self.hold
            roots.append(edits.add_relative(source, name, piece, self.kept_parts(source), own_look))
            roots[-1].matrix_world = source.matrix_world @ Matrix.Translation(offset)
        return roots


class PARTWISE_OT_regenerate(_Varying):
    """Keep the selected parts, and those that you edited by hand, and generate the rest again"""

    bl_idname = "partwise.regenerate"
    bl_label = "Regenerate Unselected"
    in_place = True

    def submit(self, context: bpy.types.Context) -> Job:
        return self.submit_variations(context, 1, 1, context.selected_objects)

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        root = self.find_piece()
        kept, active = self.kept_parts(root), context.active_object
        if active not in kept and outliner.is_in_layer(root):
            context.view_layer.objects.active = root
        edits.replace_rest(root, assembly.Assembly.from_json(result[0]), kept)
        return []


class PARTWISE_OT_reroll(Seeded):
    """Replace the piece, where it stands, with another that meets the same wishes"""

    bl_idname = "partwise.reroll"
    bl_label = "Reroll"
    in_place = True

    def submit(self, context: bpy.types.Context) -> Job:
        wishes = wished.recall(self.take_piece(context)[0])
        return link.submit(
            "generate", category=wishes.category, seeds=[self.seed], points=False, wishes=wishes.to_json()
        )

    def outcome(self, job: Job) -> Any:
        return list(job.items())

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        root, piece = self.find_piece(), assembly.Assembly.from_json(result[0]["assembly"])
        edits.replace_all(root, piece)
        if re.fullmatch(rf"{re.escape(piece.category.title())} \d+", root.name):  # unless the artist named it
            root.name = f"{piece.category.title()} {self.seed}"
        return [root]


class PARTWISE_OT_blend(PieceOperator):
    """Add a piece that lies between the active piece and another selected one"""

    bl_idname = "partwise.blend"
    bl_label = "Blend Two Pieces"
    share: FloatProperty(
        name="Factor",
        description="0 is the active piece, 1 the other",
        default=0.5,
        min=0,
        max=1,
        subtype="FACTOR",
    )

    def submit(self, context: bpy.types.Context) -> Job:
        root, piece = self.take_piece(context)
        others = [
            other for other in set(map(pieces.root_of, context.selected_objects)) if other and other != root
        ]
        if len(others) != 1:
            raise errors.PartwiseError("Select exactly two pieces to blend.")
        return link.submit("blend", pieces=[piece, pieces.read(others[0]).to_json()], share=self.share)

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        source, piece = self.find_piece(), assembly.Assembly.from_json(result)
        root = edits.add_relative(source, f"{source.name} Blend", piece, [])
        in_front = Vector((0, 1.2 * (pieces.read(source).bounds()[0, 1] - piece.bounds()[1, 1]), 0))
        root.matrix_world = source.matrix_world @ Matrix.Translation(in_front)
        return [root]


OPERATORS = [PARTWISE_OT_vary, PARTWISE_OT_reroll, PARTWISE_OT_regenerate, PARTWISE_OT_blend]

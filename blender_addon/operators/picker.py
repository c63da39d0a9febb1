"""Choosing by eye: fill the grid of candidates, narrow it, and place one."""

import random
from typing import Any

import bpy
from bpy.props import IntProperty

from ..backend import link
from ..backend.client import Job
from ..scene import layout, outliner, pieces, selection, wished
from ..shared import assembly, errors, options
from ..ui import picker
from ..ui.settings import SeedOptions
from .generate import Wishing
from .job import JobOperator, Status, leave_edit_mode, reporting

_FIRST_STRENGTH, _NARROWING = 0.55, 0.75  # each More Like This stays closer than the last


class PARTWISE_OT_browse(SeedOptions, Wishing):
    """Show twelve candidates to choose from. Press again for twelve others"""

    bl_idname = "partwise.browse"
    bl_label = "Show Candidates"
    bl_options = set()  # noqa: RUF012 (nothing to undo)

    def submit(self, context: bpy.types.Context) -> Job:
        self._wishes = self.wished().to_json()
        self._seeds = [(self.seed + number) % options.MAX_SEED for number in range(picker.COUNT)]
        return link.submit("browse", wishes=self._wishes, seeds=self._seeds)

    def finish(self, context: bpy.types.Context, result: Any) -> None:
        picker.show(
            [f"{self._wishes['category'].title()} {seed}" for seed in self._seeds], result, self._wishes
        )
        context.scene.partwise.seed = self._seeds[-1] + 1


class _OfCandidate:
    candidate: IntProperty(
        name="Candidate", description="Its place in the grid, from 0", min=0, options={"HIDDEN"}
    )

    def chosen(self) -> picker.Candidate:
        if self.candidate >= len(picker.grid.candidates):
            raise errors.PartwiseError("The grid has no such candidate. Press Show Candidates.")
        return picker.grid.candidates[self.candidate]


class PARTWISE_OT_more_like_this(_OfCandidate, JobOperator):
    """Fill the grid with relatives of this candidate. Each press stays closer"""

    bl_idname = "partwise.more_like_this"
    bl_label = "More Like This"
    bl_options = set()  # noqa: RUF012 (nothing to undo)

    def submit(self, context: bpy.types.Context) -> Job:
        self._chosen, self._grid = self.chosen(), picker.grid
        return link.submit(
            "more_like",
            piece=self._chosen.assembly,
            wishes=self._grid.wishes,
            seeds=random.sample(range(options.MAX_SEED), picker.COUNT - 1),
            strength=_FIRST_STRENGTH * _NARROWING**self._grid.narrowings,
        )

    def finish(self, context: bpy.types.Context, result: Any) -> None:
        relative = self._chosen.name.removesuffix(" Variation") + " Variation"
        names = [self._chosen.name, *[relative] * (len(result) - 1)]
        picker.show(names, result, self._grid.wishes, self._grid.narrowings + 1)


class PARTWISE_OT_place(_OfCandidate, bpy.types.Operator):
    """Add this candidate at the 3D cursor, or beside the furniture that stands there"""

    bl_idname = "partwise.place"
    bl_label = "Place Candidate"
    bl_options = {"UNDO"}  # noqa: RUF012 (Blender's own convention)

    def execute(self, context: bpy.types.Context) -> Status:
        return reporting(self, lambda: self._place(context, self.chosen()))

    def _place(self, context: bpy.types.Context, chosen: picker.Candidate) -> None:
        leave_edit_mode(context)
        piece = assembly.Assembly.from_json(chosen.assembly)
        (place,) = layout.places(context, [piece], make_room=True)
        root = pieces.add_root(home := outliner.home(), chosen.name, piece)
        root.matrix_basis = place
        pieces.add_parts(home, root, piece, context.scene.partwise.resolution)
        wished.remember(root, picker.grid.wishes)
        selection.replace(context, [root])


OPERATORS = [PARTWISE_OT_browse, PARTWISE_OT_more_like_this, PARTWISE_OT_place]

from typing import Any

import bpy

from .. import backend_link
from ..client import Job
from ..scene import layout, pieces
from ..shared import assembly, options
from ..ui.settings import GenerateOptions
from .job import JobOperator


class PARTWISE_OT_generate(GenerateOptions, JobOperator):
    """Add new furniture at the 3D cursor"""

    bl_idname = "partwise.generate"
    bl_label = "Generate Furniture"

    def submit(self, context: bpy.types.Context) -> Job:
        seeds = list(range(self.seed, self.seed + self.count))
        wants_points = self.output != "PARTS"
        return backend_link.submit(
            "generate",
            category=self.category,
            seeds=seeds,
            points=wants_points,
            size=[side / layout.metre(context.scene) for side in (self.width, self.depth, self.height)],
        )

    def build(self, context: bpy.types.Context, result: Any) -> list[bpy.types.Object]:
        made = [assembly.Assembly.from_json(item["assembly"]) for item in result]
        metre = layout.metre(context.scene)
        roots = []
        for number, (piece, item, offset) in enumerate(zip(made, result, layout.grid(made), strict=True)):
            root = pieces.add_root(
                context.collection, f"{piece.category.title()} {self.seed + number}", piece
            )
            root.location = context.scene.cursor.location + metre * offset
            root.scale = (metre,) * 3
            if self.output != "POINTS":
                pieces.add_parts(context.collection, root, piece, self.resolution)
            if item["cloud"]:
                pieces.add_part_points(root, *item["cloud"])
            roots.append(root)
        # So that the next click gives something new.
        context.scene.partwise.seed = (self.seed + self.count) % options.MAX_SEED
        return roots


OPERATORS = [PARTWISE_OT_generate]

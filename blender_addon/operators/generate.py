from collections.abc import Iterator
from itertools import chain
from typing import Any

import bpy

from ..backend import link
from ..backend.client import Job
from ..scene import layout, objects, outliner, pieces
from ..shared import assembly, errors, options
from ..ui.settings import GenerateOptions
from .job import JobOperator


class PARTWISE_OT_generate(GenerateOptions, JobOperator):
    """Add new furniture at the 3D cursor"""

    bl_idname = "partwise.generate"
    bl_label = "Generate Furniture"

    def submit(self, context: bpy.types.Context) -> Job:
        seeds = list(range(self.seed, self.seed + self.count))
        wants_points = self.output != "PARTS"
        return link.submit(
            "generate",
            category=self.category,
            seeds=seeds,
            points=wants_points,
            size=[side / layout.metre(context.scene) for side in (self.width, self.depth, self.height)],
        )

    def outcome(self, job: Job) -> Iterator[Any]:
        """So that a script's pieces are built while the worker makes the next ones."""
        items = job.items()
        return chain([next(items)], items)  # a refusal comes before anything is touched

    def build(self, context: bpy.types.Context, result: Iterator[Any]) -> list[bpy.types.Object]:
        home, made, roots = outliner.home(), [], []
        try:
            for seed, item in enumerate(result, self.seed):
                made.append(assembly.Assembly.from_json(item["assembly"]))
                roots.append(self._add(home, seed, made[-1], item["cloud"]))
        except errors.PartwiseError:
            parents = set(roots)
            objects.remove([*roots, *(item for item in home.objects if item.parent in parents)])
            raise
        metre = layout.metre(context.scene)
        for root, offset in zip(roots, layout.grid(made), strict=True):
            root.location, root.scale = context.scene.cursor.location + metre * offset, (metre,) * 3
        # So that the next click gives something new.
        context.scene.partwise.seed = (self.seed + self.count) % options.MAX_SEED
        return roots

    def _add(
        self, collection: bpy.types.Collection, seed: int, piece: assembly.Assembly, cloud: Any
    ) -> bpy.types.Object:
        root = pieces.add_root(collection, f"{piece.category.title()} {seed}", piece)
        if self.output != "POINTS":
            pieces.add_parts(collection, root, piece, self.resolution)
        if cloud:
            pieces.add_part_points(root, *cloud)
        return root


OPERATORS = [PARTWISE_OT_generate]

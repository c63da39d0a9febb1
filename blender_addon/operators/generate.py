import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

import bpy
from bpy.props import BoolProperty

from ..backend import link
from ..backend.client import Job
from ..scene import layout, objects, outliner, pieces, selection, wished
from ..shared import assembly, errors, options, wishes
from ..ui import wish_menus
from ..ui.settings import CategoryOptions, GenerateOptions, SeedOptions, WishOptions, side
from .gradual import GradualOperator, Steps
from .job import JobOperator, Status, leave_edit_mode


class Wishing(WishOptions, CategoryOptions, JobOperator):
    def wished(self) -> wishes.Wishes:
        category = self.category.lower()
        return read_wishes(self, category, self.properties.is_property_set("category", ghost=False))


def read_wishes(
    operator: bpy.types.Operator, category: str, is_fixed: bool, present: dict[str, float] | None = None
) -> wishes.Wishes:
    """From the operator's `prompt` and `wishes`. Reports what was understood.

    They may name another category, unless it `is_fixed`. `present` is as for `prompts.read`.
    """
    try:
        asked = wishes.Wishes.from_json(dict(json.loads(operator.wishes or "{}")))
    except (ValueError, TypeError) as error:
        raise errors.PartwiseError("The wishes must be a JSON object.") from error
    if operator.prompt:
        reading = wish_menus.read_prompt(operator.prompt, category if is_fixed else asked.category, present)
        if is_fixed and reading.wishes.category != category:
            raise errors.PartwiseError(
                f"The category is {category}, but the prompt asks for: {reading.wishes.category}."
            )
        operator.report({"INFO"}, reading.summary())
        for notice in reading.notices():
            operator.report({"WARNING"}, notice)
        asked = asked.over(reading.wishes)
    return asked.over(wishes.Wishes(category))


class PARTWISE_OT_generate(GenerateOptions, SeedOptions, Wishing, GradualOperator):
    """Add new furniture at the 3D cursor, or beside the furniture that stands there"""

    bl_idname = "partwise.generate"
    bl_label = "Generate Furniture"
    width: side("Width")
    depth: side("Depth")
    height: side("Height")
    make_room: BoolProperty(
        name="Avoid Furniture",
        description="Stand beside any piece that is at the cursor",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        self.make_room = self.make_room or not self.properties.is_property_set("make_room")
        return super().invoke(context, event)

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        asked = ["prompt"] if self.prompt else [] if self.wishes else ["category"]
        for name in (
            *asked,
            "seed",
            "count",
            "output",
            "width",
            "depth",
            "height",
            "resolution",
            "make_room",
        ):
            self.layout.prop(self, name)

    def submit(self, context: bpy.types.Context) -> Job:
        self._wishes = self.wished().to_json()
        return link.submit(
            "generate",
            category=self._wishes["category"],
            seeds=list(range(self.seed, self.seed + self.count)),
            points=self.output != "PARTS",
            size=[side / layout.metre(context.scene) for side in (self.width, self.depth, self.height)],
            wishes=self._wishes,
        )

    def outcome(self, job: Job) -> Iterator[Any]:
        """So that a script's pieces are built while the worker makes the next ones."""
        items = job.items()
        return chain([next(items)], items)  # a refusal comes before anything is touched

    def steps(self, context: bpy.types.Context, result: Iterator[Any]) -> Steps:
        """They enter the scene together, as Blender goes through all its objects whenever it gains one."""
        leave_edit_mode(context)
        backstage, made, roots = bpy.data.collections.new("Partwise"), [], []
        try:
            for seed, item in enumerate(result, self.seed):
                made.append(assembly.Assembly.from_json(item["assembly"]))
                roots.append(self._add(backstage, seed, made[-1], item["cloud"]))
                yield len(made) / self.count
            for root, place in zip(roots, layout.places(context, made, self.make_room), strict=True):
                root.matrix_basis = place
            home = outliner.home()
            for item in backstage.objects:
                home.objects.link(item)
            yield 1
        except (errors.PartwiseError, GeneratorExit):
            objects.remove(list(backstage.objects))
            raise
        finally:
            bpy.data.collections.remove(backstage)
        selection.replace(context, roots)
        # So that the next click gives something new.
        context.scene.partwise.seed = (self.seed + self.count) % options.MAX_SEED

    def _add(
        self, collection: bpy.types.Collection, seed: int, piece: assembly.Assembly, cloud: Any
    ) -> bpy.types.Object:
        root = pieces.add_root(collection, f"{piece.category.title()} {seed}", piece)
        wished.remember(root, self._wishes)
        if self.output != "POINTS":
            pieces.add_parts(collection, root, piece, self.resolution)
        if cloud:
            pieces.add_part_points(root, *cloud)
        return root


OPERATORS = [PARTWISE_OT_generate]

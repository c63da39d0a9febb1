"""What a piece was asked to be, so that Reroll can ask again."""

import json

import bpy

from ..shared import wire, wishes
from . import shapes

KEY, VERSION = "partwise_wishes", 1


def remember(root: bpy.types.Object, record: wire.Message) -> None:
    if record.keys() - {"category"}:
        root[KEY] = json.dumps({"version": VERSION, "wishes": record})


def recall(root: bpy.types.Object) -> wishes.Wishes:
    record = json.loads(root[KEY])["wishes"] if KEY in root else {}
    return wishes.Wishes.from_json(record | {"category": root[shapes.KEY]["category"]})

"""The subjects of Render that are pieces: generated or the user's own, alone or in a furnished room."""

import zlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..core import openings, palettes, prompts
from ..core.assembly import Assembly
from ..core.card import categories
from ..core.errors import PartwiseError
from ..core.options import MAX_SEED
from ..io.assemblies import read_assembly
from ..rendering import interiors, room_shell
from ..rendering.blenders import Blender
from ..rendering.cameras import Indoors
from ..rendering.exhibits import Exhibit, Source
from ..rendering.items import Item
from ..rendering.views import Subject

if TYPE_CHECKING:
    from ..models.pack import Pack


def single(item: Item, pack: "Pack", blender: Blender, outputs: list, folder: Path) -> Subject:
    from ..io.write import write_assembly
    from .edit import resize

    about = item.about
    if item.sources:
        exhibit = _own(item.sources[0], blender).grounded()
    else:
        piece = _generated(about.get("prompt", ""), about["seed"], pack, about.get("category"))
        exhibit = Exhibit.of(resize(piece, about["size"]))
    if about.keys() & {"colourway", "open"}:
        exhibit = Exhibit.of(_changed(exhibit.piece, about))._replace(pose=exhibit.pose)
    for kind in {"glb", "json"}.intersection(outputs):
        if exhibit.piece:
            write_assembly(folder / f"piece.{kind}", exhibit.piece)
    return Subject.of([exhibit], np.linalg.inv(exhibit.pose))


def interior(item: Item, pack: "Pack", blender: Blender, strength: float) -> Subject:
    about = item.about
    random = np.random.default_rng([about["seed"], zlib.crc32(about["interior"].encode())])

    def make(sentence: str) -> Exhibit:
        return Exhibit.of(_generated(sentence, int(random.integers(MAX_SEED)), pack))

    own = [*(_own(source, blender) for source in item.sources), *map(make, about["prompts"])]
    showroom = interiors.Showroom([each.grounded() for each in own], make, random)
    pieces, on_rug = interiors.arrange(about["interior"], showroom)
    shell, subject = room_shell.around(pieces, on_rug, strength, random), Subject.of(pieces, np.eye(4))
    return subject._replace(
        message=subject.message | {"shell": shell.message},
        outline=np.vstack([subject.outline, shell.headroom]),
        indoors=Indoors(shell.free, about["lens"]),
    )


def _generated(sentence: str, seed: int, pack: "Pack", category: str | None = None) -> Assembly:
    from .generate import generate

    wishes = prompts.read(sentence, category, categories(pack.card)).wishes
    return generate(str(wishes.category), seed, pack, wishes)


def _own(source: Source, blender: Blender) -> Exhibit:
    if source.path.suffix.lower() == ".json":
        return Exhibit.of(read_assembly(source.path))
    content = {"file": str(source.path), "name": source.name}
    found, category = blender.ask(content), "piece"
    piece = found["piece"] and Assembly.from_json(found["piece"])
    with suppress(PartwiseError):  # its name may tell what it is
        category = str(prompts.read(source.name or source.path.stem).wishes.category)
    return Exhibit(content, piece.category if piece else category, found["points"], np.eye(4), piece)


def _changed(piece: Assembly | None, about: dict) -> Assembly:
    if not piece:
        raise PartwiseError(
            "`colourways` and `open` need one piece that Partwise made, in a .json or .blend file."
        )
    piece = _in_colourway(piece, about["colourway"]) if "colourway" in about else piece
    return openings.opened(piece, about["open"]) if "open" in about else piece


def _in_colourway(piece: Assembly, colourway: str) -> Assembly:
    wishes = prompts.read(colourway, piece.category).wishes
    if len(wishes.materials) > 1 or len(wishes.colours) > 1:
        return palettes.dress(piece, 0, wishes.materials, wishes.colours)
    return palettes.refinish(piece, "".join(wishes.materials), "".join(wishes.colours))

"""From sightings to whole pieces in their places."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import batched, groupby

import numpy as np

from ..core.assembly import Assembly
from ..core.card import generators
from ..core.progress import Progress
from ..core.rooms import RoomPiece
from ..core.transforms import translation
from ..models.pack import Pack
from .colours import looks_alike, shape_colours
from .corners import wings
from .designs import designs, pooled
from .fitting import fit
from .sightings import Sighting

_BATCH = 8  # wings that are fitted together


def build(sightings: list[Sighting], pack: Pack, progress: Progress) -> list[RoomPiece]:
    """One for each sighting, in the level room."""
    groups, pieces = designs(sightings), {}
    wholes = [pooled(group) for group in groups]
    for design, assembly in _assemblies(wholes, pack, progress):
        whole, foot = wholes[design], translation((*assembly.bounds().mean(axis=0)[:2], 0))
        standing, shared = assembly.moved(np.linalg.inv(foot)), shape_colours(assembly, whole)
        for number, seen in groups[design].items():
            colours = shared if looks_alike(seen, whole) else shape_colours(assembly, seen)
            pieces[number] = RoomPiece(standing, seen.pose @ foot, design, seen.confidence, colours)
    return [pieces[number] for number in range(len(sightings))]


def _assemblies(wholes: list[Sighting], pack: Pack, progress: Progress) -> Iterator[tuple[int, Assembly]]:
    makers = generators(pack.card)
    waiting = [(design, wing) for design, whole in enumerate(wholes) for wing in wings(whole)]
    waiting.sort(key=lambda item: makers[item[1].kind])
    made: dict[int, list[Assembly]] = {}
    for _, of_one_maker in groupby(waiting, lambda item: makers[item[1].kind]):
        for batch in batched(of_one_maker, _BATCH):
            progress(len(made) / len(wholes), "Building furniture")
            fitted = fit([wing for _, wing in batch], pack.for_category(batch[0][1].kind))
            for (design, wing), assembly in zip(batch, fitted, strict=True):
                made.setdefault(design, []).append(assembly.moved(wing.pose))
    for design, parts in made.items():
        yield design, parts[0] if len(parts) == 1 else replace(reduce(Assembly.plus, parts), latent=None)

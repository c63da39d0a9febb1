"""From matter to a piece of furniture: its parts, and one closed mesh. Positions are canonical."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.assembly import Assembly
from ...core.mesh import Mesh
from ...core.transforms import apply, translation
from ...geometry.points import grounding
from ...parts.decomposition.roles import named
from ...scans.frames import Frames
from ...scans.scan import Scan
from .. import surface
from ..matter import find_matter, stated_box
from ..occupancy import Occupancy
from .assembling import assemble
from .freeform import free_form
from .meshing import united

_SCANNED = 1800  # points that the parts are fitted to
_TRUST, _ROUGH_TRUST = 3.0, 0.5  # the weight of each, where a sure point of the matter's surface has 1


class Built(NamedTuple):
    mesh: Mesh
    parts: Assembly
    base: Floats  # (4, 4), rigid: the middle of the underside, on the mirror plane, and the way it is turned


def build(occupancy: Occupancy, scan: Scan, frames: Frames, random: np.random.Generator) -> Built:
    """The mesh stays within the stated sides of the box."""
    matter, limits, rough = find_matter(occupancy, scan, frames), stated_box(occupancy, frames), frames.rough
    scanned = apply(occupancy.frame.to_canonical(), scan.sample)
    matter, plane = matter.evened(scanned[:_SCANNED])
    some = (scanned[:_SCANNED] - (plane, 0, 0)).astype(np.float32)
    if rough:
        some = some[matter.at(some) > 0]
    floor = limits[0, 2] if limits[0, 2] > matter.origin[2] - 0.03 else None
    fitted = assemble(matter, some, _ROUGH_TRUST if rough else _TRUST, floor, random)
    placing = translation((plane, 0, 0)) @ fitted.placing
    back = np.linalg.inv(placing)
    kept, rest = free_form(
        fitted.blocks, fitted.groups, matter, apply(np.linalg.inv(fitted.placing), some).astype(np.float32)
    )
    free = rest and surface.light(surface.extract(rest, None if rough else apply(back, scanned)))
    mesh = united(fitted.blocks.pick(kept), free, limits - (placing[0, 3], 0, 0))
    parts, base = named(fitted.blocks.superquadrics(), fitted.groups), np.linalg.inv(grounding(mesh.vertices))
    return Built(mesh.moved(placing), parts.moved(placing), placing @ base)

"""From matter to a piece of furniture: its parts, and one closed mesh. Positions are canonical."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.assembly import Assembly
from ..core.mesh import Mesh
from ..core.transforms import MIRROR, apply
from ..geometry.points import grounding
from ..parts.decomposition import contacts, repeats
from ..parts.decomposition.blocks.assembling import Effort, assemble
from ..parts.decomposition.roles import assembly, named
from ..scans.frames import Frames
from ..scans.scan import Scan
from . import surface
from .adapting import Adapted
from .feet import footed
from .field import find_matter, stated_box
from .freeform import free_form
from .meshing import united
from .occupancy import Occupancy
from .outlines import offcuts

# The likeliest completion gets more work than each further alternative. A rough scan is trusted less.
_LIKELIEST = Effort(samples=2400, points=1800, rounds=(36, 24, 12), trust=3)
_FURTHER = Effort(samples=1400, points=700, rounds=(30, 16), trust=3)
_ROUGH_TRUST = 0.5
_SAME = 0.003  # how much two thin parts may differ and still be twins
_HOVERING = 0.03  # matter that ends further above a known floor does not stand on it


class Built(NamedTuple):
    mesh: Mesh
    parts: Assembly
    base: Floats  # (4, 4), rigid: the middle of the underside, and the way it is turned
    mirror: Floats  # (4, 4): in the plane that fits the scan best


def build(
    occupancy: Occupancy, scan: Scan, frames: Frames, first: bool, random: np.random.Generator
) -> Built:
    """The mesh stays within the stated sides of the box."""
    matter, limits = find_matter(occupancy, scan, frames), stated_box(occupancy, frames)
    scanned, effort = (
        apply(occupancy.frame.to_canonical(), scan.sample[: len(scan.even)]),
        _LIKELIEST if first else _FURTHER,
    )
    if frames.rough:
        scanned, effort = scanned[matter.at(scanned) > 0], effort._replace(trust=_ROUGH_TRUST)
    floor = limits[0, 2] if limits[0, 2] > matter.origin[2] - _HOVERING else None
    blocks, groups, matter, placing = assemble(matter, scanned, floor, effort, random)
    blocks, groups = repeats.share(blocks, groups, _SAME * matter.slack)
    blocks, groups = contacts.join(*footed(blocks, groups, floor))

    scanned = apply(np.linalg.inv(placing), scanned)
    kept, rest = free_form(blocks, groups, matter, scanned[: effort.points])
    free = surface.extract(rest, scanned) if rest else None
    mesh = united(
        blocks.pick(kept), free, limits - placing[:3, 3], offcuts(blocks.pick(kept), matter, scanned)
    )
    parts, base = named(blocks.superquadrics(), groups, scan.kind), np.linalg.inv(grounding(mesh.vertices))
    mirror = placing @ MIRROR @ np.linalg.inv(placing)
    return Built(mesh.moved(placing), parts.moved(placing), placing @ base, mirror)


def build_adapted(adapted: Adapted, limits: Floats, kind: str) -> Built:
    """Its parts keep the generator's names."""
    blocks, groups = contacts.join(adapted.blocks, adapted.groups)
    mesh, roles = (
        united(blocks, None, limits, {}),
        adapted.roles + ("Rail",) * (len(groups) - len(adapted.roles)),
    )
    return Built(
        mesh,
        assembly(blocks.superquadrics(), groups, roles, kind),
        np.linalg.inv(grounding(mesh.vertices)),
        MIRROR,
    )

"""Changes some features of a piece, and keeps the rest of it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import torch

from ..core.assembly import Assembly
from ..core.catalogue import designs
from ..core.errors import PartwiseError
from ..core.palettes import dress_like
from ..core.resizing import resized
from ..core.wishes import Wishes, described, satisfies
from ..models.pack import Pack
from ..models.spa_vae.prior import Steer
from ..models.tensors import to_array, to_tensor
from . import joinery, wishing
from .generation import Batch
from .origins import Origin, origin_of
from .steering import Goal
from .tidying import tidied

_ARMS = {"Arm", "Arm post"}
_UNDER = {
    "Leg",
    "Apron",
    "Stretcher",
    "Runner",
    "Column",
    "Spoke",
    "Caster",
    "Base",
    "Side",
    "Panel",
    "Shelf",
}
_FRONTS = {"Front", "Door", "Handle", "Shelf", "Divider"}
# In each category, the roles that a feature lies in. Any other change reshapes the whole piece.
_SEATING = {
    "arms": _ARMS,
    "back": {"Back", "Post", "Rail", "Slat", "Cushion", *_ARMS},
    "base": _UNDER,
    "legs": _UNDER,
}
_ROLES: dict[str, dict[str, set[str]]] = {
    "chair": _SEATING,
    "stool": _SEATING,
    "bench": _SEATING,
    "table": {"base": _UNDER, "legs": _UNDER, "shelves": _UNDER},
    "sofa": {"seats": {"Seat", "Cushion"}},
    "shelf": {"shelves": {"Shelf"}},
    "cabinet": {"drawers": _FRONTS, "doors": _FRONTS},
}
_SAME_BOX = {"shelves", "drawers", "doors", "seats", "upholstered"}  # these leave the size as it is
_UNSTEERED = {"family", "top"}  # these move every part, so none can be aimed at
_STARTS, _DRAWS, _TRIED = (0.15, 0.45), 16, 6  # times from which the flow runs again, and draws from each


def changed(piece: Assembly, wishes: Wishes, pack: Pack) -> Assembly:
    """With the wished family and features."""
    model, origin = pack.generator, origin_of(piece, pack)
    (now,) = wishing.features(model, origin.code[None])
    if wishing.meets(now, wishes) and wishing.has_its_parts(piece, wishes):
        return piece
    target = _nearest_design(origin.category, now, wishes)
    differing = {name for name in wishing.DESIGN if (getattr(now, name) or 0) != (getattr(target, name) or 0)}
    differing |= set(wishes.given()) & set(wishing.DESIGN) if not differing else set()
    open_roles = _open_roles(piece, origin.category, differing)
    kept = [part for part, role in enumerate(piece.roles) if role not in (open_roles or _ARMS)]
    footprints = [origin.footprints(piece)[part] for part in kept]
    goal = Goal(model, np.array([part.box for part in footprints]), [part.role for part in footprints])
    size = np.ptp(origin.own.bounds(), axis=0)
    boxed = (
        replace(target, width=size[0], depth=size[1], height=size[2]) if differing <= _SAME_BOX else target
    )
    pull = None if differing & _UNSTEERED else goal.pull
    # The generator knows no low case with many shelves, so the second try leaves the size open.
    drawn = _nearest(origin, goal, boxed, _STARTS, pull, pack) or _nearest(
        origin, goal, target, (0, 0), None, pack
    )
    if not drawn:
        raise PartwiseError(f"Partwise found no {described(target)} like this one.")
    if differing <= _SAME_BOX:
        drawn = [tidied(resized(new, size)) for new in drawn]
    placed = [dress_like(origin.place(new), piece) for new in drawn]
    spliced = (_spliced(piece, kept, new, open_roles, origin) for new in placed if open_roles)
    return next((new for new in spliced if joinery.is_sound(origin.in_metres(new))), None) or placed[0]


def _nearest(
    origin: Origin, goal: Goal, wishes: Wishes, starts: Sequence[float], pull: Steer | None, pack: Pack
) -> list[Assembly]:
    """Sound pieces as wished, the nearest to the goal first."""
    model, random, categories = pack.generator, np.random.default_rng(0), [origin.category] * _DRAWS
    noises = to_tensor(random.normal(size=(len(starts), _DRAWS, model.config.latent)), model)
    codes = torch.cat(
        [
            model.sample_codes(torch.lerp(noise, origin.code, start), categories, start, pull, wishes)
            for noise, start in zip(noises, starts, strict=True)
        ]
    )
    pieces = Batch(codes, origin.category, pack, wishes).wished_pieces(to_array(goal.misses(codes)).argsort())
    return list(islice(filter(joinery.is_sound, pieces), _TRIED))


def _nearest_design(category: str, now: Wishes, wishes: Wishes) -> Wishes:
    """Of the designs that meet the wishes, the one that has most of the present features."""

    def likeness(design: dict[str, Any]) -> float:
        same = (satisfies(design.get(name), value) for name, value in now.given().items())
        return sum(same) + 0.5 * (design["family"] == now.family) - 0.01 * _strayed(design, now)

    every: list[dict[str, Any]] = designs(category)
    return Wishes(category, **max((d for d in every if wishing.meets(Wishes(**d), wishes)), key=likeness))


def _strayed(design: dict[str, Any], now: Wishes) -> int:
    return sum(abs(design.get(name, 0) - (getattr(now, name) or 0)) for name in ("drawers", "doors", "seats"))


def _open_roles(piece: Assembly, category: str, differing: set[str]) -> set[str]:
    """None at all if the change reaches the whole piece, as it does in a fully upholstered chair."""
    roles = _ROLES.get(category, {})
    upholstered_body = category == "chair" and "Base" in piece.roles and "Column" not in piece.roles
    if upholstered_body or not differing <= roles.keys() or (category == "table" and "Front" in piece.roles):
        return set()
    return set().union(*(roles[name] for name in differing))


def _spliced(old: Assembly, kept: list[int], new: Assembly, open_roles: set[str], origin: Origin) -> Assembly:
    added = [part for part, role in enumerate(new.roles) if role in open_roles]
    whole = old.only(kept).plus(new.only(added)) if added else old.only(kept)
    latent = new.latent and replace(new.latent, given=tuple(origin.footprints(whole)))
    return replace(whole, category=new.category, latent=latent)

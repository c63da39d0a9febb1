"""Chooses what each part of a piece is made of."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .arrays import Colours, Floats
from .assembly import Assembly
from .covers import is_turned_down
from .errors import PartwiseError
from .finishes import BARE, COLOURS, FAMILIES, MATERIALS, SOFT, Finish, Rgb, from_hex
from .superquadric import BEND, EXPONENTS, SIZE, TAPER

# What may be asked for: a material, or a family that leaves the choice to the seed.
CHOICES = tuple(name for name in dict.fromkeys([*FAMILIES, *MATERIALS]) if name != "plain")

_ZONES = {
    "hardware": ("Handle", "Engine"),
    "wheels": ("Caster", "Wheel", "Canopy"),
    "bedding": ("Mattress",),
    "pillows": ("Pillow",),
    "cover": ("Cover",),
    "upholstery": ("Cushion",),
    "top": ("Top",),
    "fronts": ("Front", "Door"),
    "frame": ("Leg", "Runner", "Post", "Arm post", "Stretcher", "Column", "Spoke", "Apron"),
}
_ZONE_OF = {role: zone for zone, roles in _ZONES.items() for role in roles}
# In metres: a part of a seat that is thicker than this is upholstered.
_PADDED = {"Seat": 0.0415, "Back": 0.0415, "Arm": 0.0415, "Base": 0.06, "Side": 0.0415, "Panel": 0.06}
_CONTRAST = 55  # a distance in sRGB
_TUBE = 0.023  # metres: a thinner leg is metal

_WOODS = {"oak": 5, "walnut": 4, "ash": 2, "teak": 2, "beech": 1.5, "cherry": 1, "pine": 1}
_METALS = {"painted metal": 6, "steel": 1.5, "chrome": 1.5, "brass": 1}
_MEMBERS: dict[str, dict[str, float]] = {
    "wood": _WOODS,
    "metal": _METALS,
    "stone": {"marble": 3, "concrete": 1},
}
_DYES = {
    "fabric": (
        "grey",
        "grey",
        "beige",
        "cream",
        "charcoal",
        "sage",
        "navy",
        "terracotta",
        "mustard",
        "olive",
    ),
    "linen": ("cream", "beige", "beige", "sage", "sage", "grey", "charcoal", "terracotta", "olive", "navy"),
    "velvet": ("green", "navy", "teal", "mustard", "burgundy", "pink"),
    "leather": ("tan", "tan", "brown", "brown", "black"),
    "paint": ("white", "white", "white", "cream", "charcoal", "black", "sage", "navy"),
    "plastic": ("white", "white", "black", "charcoal", "sage", "mustard", "terracotta"),
    "painted metal": ("black", "black", "black", "charcoal", "white"),
}


class _Chooser(NamedTuple):
    dice: random.Random

    def pick(self, weights: dict[str, float]) -> str:
        return self.dice.choices(list(weights), list(weights.values()))[0]

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def finish(self, choice: str, colour: Rgb | None = None) -> Finish:
        if colour and choice == "metal":
            choice = "painted metal"
        material = self.pick(_MEMBERS[choice]) if choice in _MEMBERS else choice
        dyed = COLOURS[self.dice.choice(_DYES[material])] if material in _DYES else None
        return Finish(material, colour or dyed or MATERIALS[material].colour)

    def against(self, material: str, other: Finish) -> Finish:
        """In a colour that stands out from the other's, if a few tries find one."""
        tries = [self.finish(material) for _ in range(4)]
        return next((one for one in tries if math.dist(one.colour, other.colour) > _CONTRAST), tries[0])


def dress(
    piece: Assembly, seed: int = 0, materials: Sequence[str] = (), colours: Sequence[str] = ()
) -> Assembly:
    """In a palette that the seed picks. The piece is in metres.

    The first material and colour are wished for what covers most of it, and the second for its frame.
    An empty name leaves that one to the seed.
    """
    (material, frame, *_), (colour, frame_colour, *_) = (*materials, "", ""), (*colours, "", "")
    if family_of(frame) in SOFT and family_of(material) not in SOFT:  # an oak chair with a leather seat
        material, colour, frame, frame_colour = frame, frame_colour, material, colour
    zones, choose = zones_of(piece), _Chooser(random.Random(f"finish {piece.category} {seed}"))
    palette = _palette(piece, zones, choose)
    family = family_of(material)
    is_padded = "upholstery" in zones
    is_for_cloth = family in SOFT or (is_padded and colour and not material)
    # A thin seat can be covered too, and a black chair has a black back.
    if is_for_cloth and (not is_padded or ("Seat" in piece.roles and not frame)):
        covered = ("Headboard", "Panel") if "Mattress" in piece.roles else ("Seat", "Back")
        zones = ["upholstery" if r in covered else z for r, z in zip(piece.shape_roles(), zones, strict=True)]
    if material or colour:
        palette |= _wished(palette, zones, material, colour_of(colour), choose)
    if frame or frame_colour:
        painted = "painted metal" if palette["frame"].family == "metal" else "paint"
        palette["frame"] = choose.finish(frame or painted, colour_of(frame_colour))
        if "upholstery" in zones or (family in ("stone", "glass") and "top" in zones):
            palette["body"] = palette["frame"]
    turning = choose.pick({"": 4, "vase": 2.5, "bobbin": 0.5})
    finishes = [
        palette[zone]._replace(form=_turning(role, shape, palette[zone], turning))
        for zone, role, shape in zip(zones, piece.shape_roles(), piece.shapes, strict=True)
    ]
    return replace(piece, finishes=tuple(finishes))


def dressed(piece: Assembly) -> Assembly:
    """As it is, if it has finishes. Else it keeps its bare shapes."""
    if len(piece.finishes) == len(piece.shapes):
        return piece
    return replace(piece, finishes=tuple(f._replace(form=BARE) for f in dress(piece, 0, ["oak"]).finishes))


def dress_like(piece: Assembly, model: Assembly) -> Assembly:
    """A relative in the palette of the piece that it came from."""
    if not model.finishes:
        return piece
    zones, form = zones_of(model), BARE * all(finish.form == BARE for finish in model.finishes)
    by_role = dict(zip(zip(zones, model.shape_roles(), strict=True), model.finishes, strict=True))
    by_zone = {zone: finish._replace(form=form) for (zone, _), finish in by_role.items()}
    hard = next((by_zone[zone] for zone in ("body", "top", "frame") if zone in by_zone), None)
    by_zone = (dict.fromkeys(("body", "top", "fronts", "frame"), hard) if hard else {}) | by_zone
    wanted = zip(zones_of(piece), piece.shape_roles(), dress(piece).finishes, strict=True)
    finishes = (
        by_role.get((zone, role)) or by_zone.get(zone, own._replace(form=form)) for zone, role, own in wanted
    )
    return replace(piece, finishes=tuple(finishes))


def refinish(piece: Assembly, material: str = "", colour: str = "", seed: int = 0) -> Assembly:
    """Changes the upholstery to a soft material, or the woodwork to a hard one, and leaves the rest.

    A colour alone goes on the upholstery, if there is any.
    """
    piece, family = dressed(piece), family_of(material)
    zones, choose = zones_of(piece), _Chooser(random.Random(seed))
    soft = [z for z, f in zip(zones, piece.finishes, strict=True) if f.family in SOFT]
    cloth = next((zone for zone in ("upholstery", "cover", *soft) if zone in soft), None)
    if cloth and (family in SOFT or not material):
        chosen = [z == cloth and f.family in SOFT for z, f in zip(zones, piece.finishes, strict=True)]
    elif family in SOFT:
        chosen = [role in ("Seat", "Back") for role in piece.shape_roles()]
    elif family in ("stone", "glass") and "top" in zones:
        chosen = [zone == "top" for zone in zones]
    else:
        hard = [
            z not in ("hardware", "wheels") and f.family not in SOFT
            for z, f in zip(zones, piece.finishes, strict=True)
        ]
        kin = (family,) if family == "metal" else ("wood", "paint", "plastic", "plain")
        alike = [is_hard and f.family in kin for is_hard, f in zip(hard, piece.finishes, strict=True)]
        chosen = alike if any(alike) else hard
    if not any(chosen):
        raise PartwiseError(f"This piece has no part that could be {material or colour}.")
    old = piece.finishes[chosen.index(True)]
    new = choose.finish(material or _dyeable(old), colour_of(colour))
    if material and not colour and old.family in SOFT and family != "leather":
        new = new._replace(colour=old.colour)
    finishes = (new._replace(form=f.form) if c else f for c, f in zip(chosen, piece.finishes, strict=True))
    return replace(piece, finishes=tuple(finishes))


def in_colours(piece: Assembly, colours: Colours) -> Assembly:
    """Each shape in one plain colour, (shapes, 3)."""
    return replace(piece, finishes=tuple(Finish("plain", (r, g, b), BARE) for r, g, b in colours.tolist()))


def shape_colours(piece: Assembly) -> Colours:
    """(shapes, 3): what each looks like from afar."""
    return np.array([finish.colour for finish in dressed(piece).finishes], np.uint8)


def family_of(choice: str) -> str:
    if choice and choice not in CHOICES:
        raise PartwiseError(f"The material must be one of {', '.join(CHOICES)}, not {choice!r}.")
    return MATERIALS[choice].family if choice in MATERIALS else choice


def colour_of(name: str) -> Rgb | None:
    try:
        return (COLOURS.get(name) or from_hex(name)) if name else None
    except ValueError:
        raise PartwiseError(
            f"The colour must be #rrggbb or one of {', '.join(COLOURS)}, not {name!r}."
        ) from None


def zones_of(piece: Assembly) -> list[str]:
    """The shapes of one zone are finished alike."""
    is_seat = "Seat" in piece.roles or piece.category == "sofa"
    zones = []
    for role, shape in zip(piece.shape_roles(), piece.shapes, strict=True):
        thickness, breadth, _ = np.sort(2 * shape[SIZE])
        padded = is_seat and thickness > _PADDED.get(role, np.inf) and breadth > 0.09
        headboard = "Mattress" in piece.roles and role in ("Back", "Panel", "Headboard") and thickness > 0.06
        is_sheet = role == "Cover" and is_turned_down(shape[SIZE])
        own = "bedding" if is_sheet else _ZONE_OF.get(role, "body")
        zones.append("upholstery" if padded or headboard else own)
    return zones


def _palette(piece: Assembly, zones: Sequence[str], choose: _Chooser) -> dict[str, Finish]:
    roles, is_seat = piece.shape_roles(), "Seat" in piece.roles
    thickest = 2 * piece.shapes[:, SIZE].min(axis=1) * (1 + np.abs(piece.shapes[:, TAPER]).min(axis=1))
    legs = thickest[np.isin(roles, ("Leg", "Runner"))]
    tubular = "Caster" in roles or ("Spoke" in roles and is_seat) or max(legs, default=1) < _TUBE
    wood, metal = choose.finish("wood"), choose.finish("metal")
    if "Caster" in roles and metal.material == "brass":
        metal = Finish.of("chrome")
    shell = is_seat and tubular and "upholstery" not in zones
    body = choose.finish("plastic") if shell and choose.chance(0.5) else wood
    if not tubular and choose.chance(0.3 if piece.category in ("cabinet", "shelf") else 0.12):
        body = choose.finish("paint")
    if "Fuselage" in roles:
        body, metal, tubular = Finish.of("paint"), Finish.of("steel"), True
    top = wood if choose.chance(0.5) else body
    if piece.category == "table" and (tubular or "Column" in roles) and choose.chance(0.35):
        top = choose.finish(choose.pick({"stone": 2, "glass": 1} if tubular else {"stone": 1}))
    cloth = choose.pick({"fabric": 5, "linen": 1.5, "velvet": 2, "leather": 0 if "Mattress" in roles else 2})
    upholstery = choose.against(cloth, body)
    accent = choose.against("linen", upholstery if "upholstery" in zones else body)
    sheets = Finish("linen", COLOURS["white"])
    return {
        "body": body,
        "top": top,
        "fronts": wood if choose.chance(0.3) else body,
        "frame": metal if tubular else body,
        "hardware": metal if tubular else choose.finish(choose.pick({"brass": 1, "metal": 2})),
        "wheels": Finish("plastic", COLOURS["black"]),
        "upholstery": upholstery,
        "bedding": sheets,
        "pillows": sheets if "Mattress" in roles else accent,
        "cover": accent,
    }


def _wished(
    palette: dict[str, Finish], zones: Sequence[str], material: str, colour: Rgb | None, choose: _Chooser
) -> dict[str, Finish]:
    family, hard = family_of(material), ["body", "top", "fronts"]
    if family == "metal" or palette["frame"].family != "metal":
        hard.append("frame")
    if family in SOFT or (not material and "upholstery" in zones):
        cloth = choose.finish(material or palette["upholstery"].material, colour)
        return {"upholstery": cloth, "cover": choose.finish("linen", colour)}
    if family in ("stone", "glass"):
        return {"top" if "top" in zones else "body": choose.finish(material, colour)}
    if colour and "upholstery" in zones and family != "metal":  # a green oak sofa has green cushions
        return dict.fromkeys(hard, choose.finish(material)) | _wished(palette, zones, "", colour, choose)
    finish = choose.finish(material or _dyeable(palette["body"]), colour)
    return dict.fromkeys(hard, finish) | ({"cover": choose.finish("linen", colour)} if colour else {})


def _dyeable(finish: Finish) -> str:
    """The material that takes its place when only a colour is asked for."""
    return finish.material if finish.material in _DYES else "metal" if finish.family == "metal" else "paint"


def _turning(role: str, shape: Floats, finish: Finish, style: str) -> str:
    """Only a straight, round rod of wood goes on the lathe."""
    width, depth, length = shape[SIZE]
    is_round = shape[EXPONENTS][1] > 0.75 and abs(width - depth) < 0.15 * width and abs(shape[BEND]) < 0.02
    if not (style and is_round and length > 2 * width and finish.family in ("wood", "paint")):
        return ""
    if role in ("Leg", "Column", "Post", "Arm post") and width > 0.014:
        return style
    return "spindle" if role in ("Slat", "Stretcher", "Arm post") else ""

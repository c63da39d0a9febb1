"""What can be asked for: the families of each category, and the features that each family comes with.

The furniture programs build exactly these, so the generator knows all of them and no others.
"""

from collections.abc import Container, Iterable
from functools import cache
from itertools import product

Value = str | int  # bool is an int

ANY, SOME = "any", -1  # a back or a headboard of whatever kind; one or more of what is counted

YES_NO, YES, NO = (True, False), (True,), (False,)
_OPEN_BACKS = ("spindle", "slat", "ladder", "cross")  # spindles and slats are upright, a ladder's rails lie
_TOPS = ("rectangular", "square", "round", "oval")


def _family(**features: Iterable[Value] | str) -> dict[str, tuple[Value, ...]]:
    rows = {name: tuple(v.split() if isinstance(v, str) else v) for name, v in features.items()}
    return ({"legs": (4,)} if "legs" in rows.get("base", ()) else {}) | rows


def _seating(arms: Iterable[bool], upholstered: Iterable[bool], **features: Iterable[Value] | str) -> dict:
    return _family(arms=arms, upholstered=upholstered, **features)


def _sofa(arms: Iterable[bool], seats: Iterable[int], base: str = "legs plinth") -> dict:
    return _seating(arms, YES, back="solid", base=base, seats=seats)


def _stool(back: str, base: str) -> dict:
    return _seating(NO, YES_NO, back=back, base=base, top="round square", legs=(3, 4))


def _bed(headboard: str, base: str = "legs", upholstered: Iterable[bool] = NO) -> dict:
    return _family(headboard=headboard, base=base, upholstered=upholstered)


def _cabinet(drawers: Iterable[int], doors: Iterable[int]) -> dict:
    return _family(base="legs plinth", drawers=drawers, doors=doors)


FAMILIES: dict[str, dict[str, dict[str, tuple[Value, ...]]]] = {
    "chair": {
        "dining": _seating(YES_NO, YES_NO, back=(*_OPEN_BACKS, "solid"), base="legs sled cantilever panels"),
        "windsor": _seating(YES_NO, NO, back="spindle", base="legs"),
        "shell": _seating(YES_NO, YES_NO, back="solid", base="legs sled cantilever pedestal star"),
        "office": _seating(YES_NO, YES_NO, back="solid", base="casters star"),
        "lounge": _seating(YES_NO, YES_NO, back="slat solid", base="legs sled cantilever star"),
        "tub": _seating(YES, YES, back="solid", base="legs pedestal star casters plinth"),
        "club": _seating(YES_NO, YES, back="solid", base="legs plinth"),
        "wing": _seating(YES, YES, back="solid", base="legs"),
        "rocking": _seating(YES_NO, YES_NO, back="spindle slat ladder solid", base="rockers"),
        "folding": _seating(YES_NO, YES_NO, back="ladder solid", base="crossed"),
        "child": _seating(YES_NO, YES_NO, back=(*_OPEN_BACKS, "solid"), base="legs panels"),
    },
    "table": {
        "dining": _family(
            top=_TOPS, base="legs trestle pedestal star sled crossed panels frame", legs=(3, 4)
        ),
        "coffee": _family(
            top=_TOPS, base="legs trestle pedestal star sled crossed panels frame plinth", legs=(3, 4),
            shelves=(0, 1), drawers=range(3),
        ),
        "side": _family(
            top=_TOPS, base="legs pedestal star sled crossed panels frame plinth", legs=(3, 4),
            shelves=(0, 1), drawers=(0, 1),
        ),
        "console": _family(
            top="rectangular", base="legs trestle sled crossed panels frame", shelves=(0, 1), drawers=range(4)
        ),
        "cafe": _family(top="square round", base="legs pedestal star", legs=(3, 4)),
        "bar": _family(top=_TOPS, base="legs pedestal star sled panels frame", legs=(3, 4)),
        "desk": _family(
            top="rectangular", base="legs trestle sled crossed panels frame", drawers=(0, 1, 2, 3, 4, 6)
        ),
        "corner desk": _family(base="panels", drawers=(0, 2, 3, 4)),
        "nest": _family(top="rectangular square", base="legs", legs=()),
    },
    "sofa": {
        "straight": _sofa(YES_NO, (2, 3, 4), "legs plinth sled"),
        "loveseat": _sofa(YES_NO, (2,), "legs plinth sled"),
        "chesterfield": _sofa(YES, (2, 3, 4), "legs"),
        "chaise": _sofa(YES_NO, (3, 4)) | {"legs": ()},
        "corner": _sofa(YES_NO, (4, 5, 6)) | {"legs": ()},
        "chaise longue": _sofa(YES_NO, (1,)),
    },
    "stool": {
        "low": _stool("none", "legs pedestal sled crossed casters panels"),
        "counter": _stool("none solid ladder spindle", "legs pedestal sled casters"),
        "bar": _stool("none solid ladder spindle", "legs pedestal sled"),
        "ottoman": _seating(NO, YES, back="none", base="legs plinth", top="round square rectangular"),
    },
    "bench": {
        "dining": _seating(
            YES_NO, YES_NO, back="none spindle slat ladder solid", base="legs panels sled crossed trestle",
            seats=(2, 3, 4),
        ),
        "garden": _seating(YES_NO, NO, back="none slat ladder", base="legs sled", seats=(2, 3, 4)),
        "hall": _seating(
            YES_NO, YES_NO, back="none spindle solid", base="legs panels", seats=(2, 3), shelves=(1,)
        ),
    },
    "bed": {
        "frame": _bed("panel slatted padded"),
        "platform": _bed("none panel padded", "legs plinth"),
        "divan": _bed("none padded", "legs plinth", YES),
        "four-poster": _bed("panel slatted padded"),
        "bunk": _bed("panel slatted"),
        "day": _bed("panel slatted padded"),
    },
    "shelf": {
        "bookcase": _family(shelves=range(1, 9), base="panels legs"),
        "cube": _family(shelves=range(1, 6), base="panels legs"),
        "rack": _family(shelves=range(2, 9), base="legs"),
        "ladder": _family(shelves=range(3, 7), base="legs"),
    },
    "cabinet": {
        "nightstand": _cabinet(range(4), (0, 1)),
        "chest": _cabinet((2, 3, 4, 5, 6, 8), (0,)),
        "sideboard": _cabinet(range(5), (2, 3, 4)),
        "tv unit": _cabinet(range(5), (0, 2, 3, 4)),
        "cupboard": _cabinet((0, 1, 2), (1, 2)),
        "wardrobe": _cabinet(range(5), (1, 2, 3, 4)),
    },
}  # fmt: skip

_MANY = range(1, 9)
# In this category or family, a feature with one of these values needs another to have one of those.
_NEEDS: tuple[tuple[str, str, Container[Value | None], str, Container[Value | None]], ...] = (
    ("table", "legs", (3,), "top", ("round",)),
    ("table", "legs", (3,), "shelves", (0, None)),
    ("table", "shelves", _MANY, "base", ("legs", "panels", "frame")),
    ("table", "drawers", _MANY, "base", ("legs", "panels", "frame", "sled")),
    ("table", "drawers", _MANY, "top", ("rectangular", "square", None)),
    ("table", "drawers", (4, 6), "base", ("panels",)),
    ("stool", "legs", (3,), "top", ("round",)),
    ("stool", "legs", (3,), "back", ("none",)),
    ("stool", "base", ("crossed", "panels"), "top", ("square",)),
    ("bench", "arms", YES, "back", (*_OPEN_BACKS, "solid")),
    ("cabinet", "doors", (0,), "drawers", _MANY),
    ("nightstand", "doors", (1,), "drawers", (0, 1)),
    ("wardrobe", "doors", (1,), "drawers", (0, 1, 2)),
    ("tv unit", "doors", (3, 4), "drawers", (0,)),
    ("tv unit", "doors", (2,), "drawers", (0, 1, 2)),
)

# These would be a surprise, so they are made only when they are asked for.
ON_REQUEST = ("child", "nest", "chaise longue")

# The least and the most, in metres, of width, depth, height and seat height.
SIZES: dict[str, tuple[tuple[float, float], ...]] = {
    "chair": ((0.25, 1.3), (0.25, 1.4), (0.4, 1.6), (0.18, 0.8)),
    "table": ((0.25, 4.5), (0.2, 2.4), (0.2, 1.8)),
    "sofa": ((0.55, 4.5), (0.55, 3.2), (0.5, 1.3), (0.25, 0.6)),
    "stool": ((0.22, 1.4), (0.22, 1.1), (0.18, 1.3), (0.18, 0.95)),
    "bench": ((0.6, 3.5), (0.22, 0.9), (0.25, 1.4), (0.25, 0.8)),
    "bed": ((0.65, 2.8), (0.75, 2.8), (0.25, 2.6)),
    "shelf": ((0.25, 3.5), (0.15, 0.8), (0.25, 3.0)),
    "cabinet": ((0.25, 3.5), (0.22, 0.9), (0.25, 2.8)),
}
MATTRESS_SIZES = (0.6, 2.2), (1.4, 2.3)  # of its width and its length
MATTRESSES = {
    "single": (0.9, 2.0), "twin": (0.99, 1.91), "small double": (1.2, 1.9), "double": (1.4, 2.0),
    "full": (1.37, 1.91), "queen": (1.52, 2.03), "king": (1.93, 2.03), "super king": (1.8, 2.0),
    "california king": (1.83, 2.13),
}  # fmt: skip


@cache
def designs(category: str) -> list[dict[str, Value]]:
    """Every family with every combination of features that it comes in."""
    found = []
    for family, row in FAMILIES.get(category, {}).items():
        choices = {name: values for name, values in row.items() if values}
        for values in product(*choices.values()):
            design: dict[str, Value] = {"family": family, **dict(zip(choices, values, strict=True))}
            if design["base"] != "legs":
                design.pop("legs", None)
            if all(
                design.get(other) in needed
                for where, name, given, other, needed in _NEEDS
                if where in (category, family) and design.get(name) in given
            ):
                found.append(design)
    return found

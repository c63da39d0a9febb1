"""Beds, with the foot end to the front. A day bed shows its long side."""

from . import supports
from .sketch import PROUD, ROUND, SHARP, Sketch, around, right_half

_HEADBOARDS = {"none": 1.0, "panel": 3, "slatted": 2.5, "padded": 2.5}


def bed(s: Sketch) -> None:
    families = {"frame": 5, "platform": 3, "divan": 2.2, "four-poster": 1, "bunk": 0.8, "day": 0.7}
    family = s.choose("family", families)
    head = s.choose("headboard", _HEADBOARDS)
    narrow = family in ("bunk", "day") or s.chance(0.25)
    x, y = s.between(0.38, 0.55) if narrow else s.between(0.58, 1.0), s.between(0.94, 1.08)
    if family in ("platform", "divan"):
        _boxed(s, x, y, head, soft=family == "divan")
    elif family == "bunk":
        _bunk(s, x, y, head)
    elif family == "day":
        _day(s, y, x, head)
    else:
        _posted(s, x, y, head, canopy=family == "four-poster")


def _bedding(s: Sketch, x: float, y: float, levels: list[float], thickness: float) -> float:
    """A mattress with pillows and a cover at each level. Returns the top of the first mattress."""
    edges, outline, lean = s.between(0.15, 0.35), s.between(0.06, 0.14), s.maybe(0.6, 0.1, 0.55)
    count = 1 if x < 0.62 else 2
    width, edge = min(s.between(0.55, 0.74), 1.85 * x / count), y - s.between(0.48, 0.8)
    for deck in levels:
        top = deck + thickness - 0.02
        s.block("Mattress", around(x), around(y), (deck - 0.02, top), edges=edges, outline=outline)
        # It stands well off, or it would meet the mattress at so flat an angle that the two flicker.
        s.block("Cover", around(x + 0.026), (-y - 0.022, edge), (deck + 0.02, top + 0.045), edges=0.8 * edges,
                outline=0.8 * outline)  # fmt: skip
        for at in right_half(count, x):
            s.box("Pillow", (at, y - 0.24, top + 0.04 + 0.15 * lean), (width, 0.43, 0.14), edges=0.9,
                  outline=0.35, lean=-lean)  # fmt: skip
    return levels[0] + thickness - 0.02


def _boxed(s: Sketch, x: float, y: float, head: str, soft: bool) -> None:
    """A low platform with a ledge, or an upholstered divan."""
    legs = s.choose("base", {"legs": 3, "plinth": 2}) == "legs"
    floor = s.between(0.06, 0.13 if soft else 0.2) if legs else s.between(0.03, 0.05 if soft else 0.13)
    deck = floor + (s.between(0.2, 0.32) if soft else s.between(0.06, 0.16))
    ledge = s.between(0.035, 0.06) + (0 if soft else s.maybe(0.5, 0.03, 0.12))
    s.block("Base", around(x + ledge), (-y - ledge, y + 0.02), (floor, deck), edges=0.14 if soft else SHARP,
            outline=0.07 if soft else SHARP)  # fmt: skip
    top = _bedding(s, x, y, [deck], s.between(0.16, 0.28))
    if legs:
        supports.feet(s, x + ledge - 0.02, y - 0.02, floor + 0.01)
    else:
        inset = 0.02 if soft else s.between(0.06, 0.2)
        s.block("Runner", around(x + ledge - inset), (inset - y - ledge, y - 0.02), (0, floor + 0.02))
    if head != "none":
        padded, wide = head == "padded", x + ledge + s.between(0.02, 0.05)
        board = s.between(0.07, 0.13) if padded else s.between(0.028, 0.05)
        height = top + (s.between(0.4, 0.85) if soft else s.between(0.18, 0.6))
        edges, outline = (0.3, s.between(0.08, 0.3)) if padded else (SHARP, SHARP)
        s.block("Headboard", around(wide), (y + 0.004, y + board), (floor + PROUD, height), axis="y",
                edges=edges, outline=outline)  # fmt: skip


def _posted(s: Sketch, x: float, y: float, head: str, canopy: bool) -> None:
    bar, section = s.between(0.045, 0.08), s.pick({SHARP: 2, ROUND: 1})
    floor = s.between(0.12, 0.26)
    deck, wide, long = floor + s.between(0.09, 0.17), x + bar / 2 + 0.004, y + bar / 2 + 0.014
    s.block("Base", around(wide + 0.006), around(long + 0.004), (floor, deck))
    top = _bedding(s, x, y, [deck], s.between(0.17, 0.27))
    crest, foot = top + s.between(0.3, 0.75), s.maybe(0.55, top + 0.02, top + 0.25)
    finial, tall = s.between(0.006, 0.07), s.between(1.85, 2.25)
    for at, height in ((long, crest), (-long, foot)):
        post = tall if canopy else height + finial if height else deck + 0.006
        s.rod("Leg", (wide, at, 0), (wide, at, post), bar, section=section)
        if height:
            _end(s, "Headboard" if at > 0 else "Panel", head, wide, at, (deck - 0.03, height), section)
    if canopy and s.chance(0.75):
        rail = 0.65 * bar
        for at in (long, -long):
            s.box("Apron", (0, at, tall - rail), (2 * wide, rail, rail), axis="x")
        s.box("Apron", (wide, 0, tall - rail), (rail, 2 * long, rail), axis="y")


def _end(s: Sketch, role: str, kind: str, x: float, y: float, z: tuple[float, float], section: float) -> None:
    """What fills the space between two posts."""
    if kind != "slatted":
        padded = kind == "padded" and role == "Headboard"
        half = 0.056 if padded else 0.013
        s.block(role, around(x - 0.015), (y - half, y + half), z, axis="y", edges=0.3 if padded else SHARP,
                outline=0.1 if padded else SHARP)  # fmt: skip
        return
    s.box("Rail", (0, y, z[1] - 0.03), (2 * x, 0.032, 0.06), axis="x", outline=min(section, 0.4))
    count = 5 if x < 0.6 else 8
    for at in right_half(count, 2 * x / (count + 1)):
        s.rod("Slat", (at, y, z[0]), (at, y, z[1] - 0.03), 0.018, width=0.018 if section == ROUND else 0.07,
              section=section)  # fmt: skip


def _bunk(s: Sketch, x: float, y: float, head: str) -> None:
    bar, section = s.between(0.05, 0.07), s.pick({SHARP: 3, ROUND: 1})
    wide, long, low = x + bar / 2 + 0.004, y + bar / 2 + 0.014, s.between(0.26, 0.36)
    levels, thickness = [low, low + s.between(0.88, 1.05)], s.between(0.13, 0.18)
    guard = thickness + s.between(0.18, 0.26)
    _bedding(s, x, y, levels, thickness)
    for at in (long, -long):
        s.rod("Leg", (wide, at, 0), (wide, at, levels[1] + guard + 0.02), bar, section=section)
    for deck in levels:
        s.block("Base", around(wide + 0.016), around(long + 0.004), (deck - 0.11, deck))
        for at in (long, -long):
            if head == "panel":
                s.block(
                    "Panel", around(wide), (at - 0.011, at + 0.011), (deck - 0.02, deck + guard), axis="y"
                )
            for up in (guard - 0.035, guard / 2) if head == "slatted" else ():
                s.box("Rail", (0, at, deck + up), (2 * wide, 0.024, 0.07), axis="x")
    s.box("Apron", (wide, 0, levels[1] + guard - 0.04), (0.024, 2 * long, 0.07), axis="y")
    out, near = s.pick({-1: 1, 1: 1}) * (wide + 0.02), 0.14 - y
    for at in (near, near + 0.38):
        s.rod("Post", (out, at, 0), (out, at, levels[1] + guard + 0.004), 0.05, width=0.03, single=True)
    for step in range(1, 5):
        level = levels[1] * step / 4.6
        s.box("Rung", (out, near + 0.19, level), (0.022, 0.38, 0.04), axis="y", single=True)


def _day(s: Sketch, x: float, y: float, head: str) -> None:
    bar, section = s.between(0.045, 0.065), s.pick({SHARP: 2, ROUND: 1})
    floor, wide, deep = s.between(0.12, 0.22), x + bar / 2 + 0.014, y + bar / 2 + 0.004
    deck = floor + s.between(0.09, 0.14)
    top = deck + s.between(0.13, 0.2)
    crest = top + s.between(0.28, 0.45)
    s.block("Base", around(wide + 0.008), around(deep + 0.004), (floor, deck))
    s.block("Mattress", around(x), around(y), (deck - 0.02, top), edges=0.25, outline=0.1)
    s.block("Cover", around(x - 0.3), around(y + 0.02), (deck + 0.02, top + 0.035), edges=0.2, outline=0.06)
    for at in (deep, -deep):
        s.rod("Leg", (wide, at, 0), (wide, at, crest + 0.02), bar, section=section)
    _end(s, "Headboard", head, wide, deep, (deck - 0.03, crest), section)
    half = 0.04 if head == "padded" else 0.012
    s.block(
        "Side",
        (wide - half, wide + half),
        around(deep),
        (deck - 0.03, crest - 0.02),
        edges=0.2 if head == "padded" else SHARP,
    )
    for at in right_half(3, 0.62 * x):
        s.box(
            "Pillow", (at, y - 0.12, top + 0.18), (0.56 * x, 0.42, 0.15), edges=0.9, outline=0.35, lean=-1.2
        )

"""Cabinets and shelves."""

from . import supports
from .sketch import ROUND, Sketch, right_half


def cabinet(s: Sketch) -> None:
    bedside = s.between(0.4, 0.6), s.between(0.35, 0.45), s.between(0.45, 0.68)
    chest = s.between(0.65, 1.2), s.between(0.4, 0.55), s.between(0.75, 1.25)
    sideboard = s.between(1.2, 1.9), s.between(0.4, 0.52), s.between(0.5, 0.9)
    wardrobe = s.between(0.8, 1.5), s.between(0.5, 0.62), s.between(1.7, 2.1)
    size = s.pick({bedside: 1, chest: 1.2, sideboard: 1, wardrobe: 0.8})
    width, depth, height = size
    floor = s.between(0.04, 0.18 if height < 1.3 else 0.09)
    s.box("Carcass", (0, 0, (floor + height) / 2 - 0.005), (width, depth, height - floor - 0.01))
    overhang = s.between(0.004, 0.05)
    s.box("Top", (0, -overhang / 4, height - 0.014), (width + overhang, depth + overhang, 0.028))
    if floor > 0.09 or s.chance(0.4):
        supports.feet(s, width / 2, depth / 2, floor)
    else:
        s.box("Base", (0, 0.01, floor / 2 + 0.005), (width - 0.04, depth - 0.05, floor + 0.01))
    doors = size is wardrobe or s.chance(0.35)
    columns = 1 if size is bedside else s.count(2, 4) if size is sideboard else 2 if doors else s.count(1, 2)
    rows = (
        1 if doors else max(2, min(round((height - floor) / s.between(0.19, 0.3)), 4 if columns < 3 else 2))
    )
    across, down = (width - 0.04) / columns, (height - floor - 0.07) / rows
    knob, grip = s.chance(0.4), s.between(0.1, 0.18)
    for row in range(rows):
        level = floor + 0.025 + (row + 0.5) * down
        for x in right_half(columns, across):
            s.box("Front", (x, -depth / 2 - 0.002, level), (across - 0.01, 0.03, down - 0.01))
            at = x - across / 2 + 0.05 if doors and x else x
            handle = (0.03, 0.03, 0.03) if knob else (0.014, 0.026, grip) if doors else (grip, 0.026, 0.014)
            s.box("Handle", (at, -depth / 2 - 0.026, level), handle, edges=ROUND if knob else 0.3)


def shelf(s: Sketch) -> None:
    x, y, height = s.between(0.28, 0.75), s.between(0.13, 0.22), s.between(0.75, 2.1)
    board, floor = s.between(0.018, 0.04), s.between(0.03, 0.12)
    count = max(3, min(round(height / s.between(0.3, 0.42)) + 1, 6))
    posts = s.chance(0.3)
    for index in range(count):
        level = floor + (height - floor - board / 2) * index / (count - 1)
        s.box("Shelf", (0, 0, level), (2 * x - 0.012, 2 * y - 0.006, board))
    if posts:
        bar, section = s.between(0.028, 0.045), s.pick({0.05: 2, ROUND: 1})
        for side in (-1, 1):
            at = (x - bar / 3, side * (y - bar / 3))
            s.rod("Leg", (*at, 0), (*at, height + 0.01), bar, section=section)
        return
    s.box("Side", (x, 0, height / 2 + 0.002), (board, 2 * y, height + 0.004))
    span = (floor + height) / 2, height - floor
    if s.chance(0.65):
        s.box("Back", (0, y - 0.008, span[0]), (2 * x, 0.012, span[1]))
    if x > 0.42:
        for place in right_half(s.count(1, 2), 2 * x / 3):
            s.box("Panel", (place, 0, span[0] - 0.003), (board, 2 * y - 0.012, span[1]))

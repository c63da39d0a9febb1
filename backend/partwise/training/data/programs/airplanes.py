"""Airplanes, as models about two metres long, nose to the front, standing on their wheels."""

import math

from .sketch import ROUND, Sketch, Vector, mix
from .supports import SIDEWAYS

_AFT = (0, 1, 0)


def airplane(s: Sketch) -> None:
    kind = s.pick({"airliner": 5, "jet": 1.5, "fighter": 2, "light": 1.5})
    half, fighter, light = s.between(0.92, 1.08), kind == "fighter", kind == "light"
    radius = s.between(0.12, 0.16) if light else s.between(0.085, 0.125)
    level = radius + s.between(0.11, 0.14)
    s.rod("Fuselage", (0, -half, level), (0, half, level), 2 * radius, section=ROUND, towards=SIDEWAYS,
          ends=s.between(0.9, 1.3) if fighter else s.between(0.45, 0.8),
          taper=0.15 if fighter else -s.between(0.35, 0.5) if light else -s.between(0.03, 0.15))  # fmt: skip
    span = s.between(0.6, 0.8) if fighter else s.between(1.15, 1.4) if light else s.between(0.85, 1.1)
    chord = s.between(0.42, 0.6) if fighter else s.between(0.22, 0.32)
    sweep = s.between(0, 0.06) if light else s.between(0.35, 0.65)
    station = s.between(0.05, 0.2) if fighter else -s.between(0.25, 0.4) if light else -s.between(0.02, 0.15)
    root = 0.2 * radius, station, level + radius * (0.75 if light and s.chance(0.6) else -0.4)
    tip = span, station + span * sweep, root[2] + span * s.between(0, 0.1)
    _foil(s, "Wing", root, tip, chord, 0.15 if light else s.between(0.4, 0.55))

    tail, height = 0.76 * half, s.between(0.3, 0.44)
    fin_root = 0.4 * radius * (fighter and s.chance(0.5)), tail, level
    fin_tip = 4 * fin_root[0], tail + height * s.between(0.3, 0.6), level + height
    _foil(s, "Fin", fin_root, fin_tip, s.between(0.19, 0.26), 0.35)
    x, y, z = mix(fin_root, fin_tip, 0.93) if kind == "jet" else (0, tail + 0.06, level)
    reach = s.between(0.3, 0.42)
    _foil(
        s, "Tailplane", (x + 0.001, y, z), (reach, y + reach * sweep, z + 0.02), s.between(0.13, 0.19), 0.35
    )

    bore = s.between(0.095, 0.12)
    if kind == "airliner":
        for share in (0.3, 0.58) if s.chance(0.3) else (0.33,):
            x, y, z = mix(root, tip, share)
            _engine(s, (x, y - 0.45 * chord, z - 0.42 * bore), bore)
    elif kind == "jet":
        _engine(s, (0.75 * radius + 0.35 * bore, 0.5 * half, level + 0.3 * radius), bore)
    else:
        s.box("Canopy", (0, -0.4 * half, level + 0.7 * radius), (radius, 0.45, radius), axis="y", edges=ROUND)
    for x, y, track in ((0, -0.7 * half, 0), (0.3 * radius, station + 0.38 + 0.1 * light, 0.2)):
        s.rod("Leg", (x + track, y, 0.03), (x, y, level - 0.3 * radius), 0.018, section=ROUND)
        s.box("Wheel", (x + track, y, 0.032), (0.03, 0.064, 0.064), axis="x", edges=0.5, outline=ROUND)


def _foil(s: Sketch, role: str, root: Vector, tip: Vector, chord: float, taper: float) -> None:
    """Sweeping a wing turns it, so it is narrowed to keep its chord along the airflow."""
    across = math.hypot(tip[0] - root[0], tip[2] - root[2]) / math.dist(root, tip)
    s.rod(role, root, tip, chord * across, width=0.014 + 0.05 * chord, section=0.9, ends=0.15, taper=-taper,
          towards=_AFT)  # fmt: skip


def _engine(s: Sketch, centre: Vector, bore: float) -> None:
    s.box(
        "Engine", centre, (bore, 2.2 * bore, bore), axis="y", edges=0.3, outline=ROUND, taper=(-0.12, -0.12)
    )

"""Turns "20 cm wider" and "a lower seat" into the lengths that they come to."""

import re

from .measures import METRES

_STEP = 0.15  # of the present length, where no amount is said
_SIDES = {
    "wider": "width", "broader": "width", "narrower": "width", "slimmer": "width", "deeper": "depth",
    "shallower": "depth", "taller": "height", "higher": "height", "lower": "height", "longer": "length",
    "shorter": "length", "bigger": "width depth", "larger": "width depth", "smaller": "width depth",
}  # fmt: skip
_LESS = ("narrower", "slimmer", "shallower", "lower", "shorter", "smaller")
WORDS = (*_SIDES, "percent")

_AMOUNT = rf"[0-9]{{1,6}}(?:\.[0-9]+)? (?:(?:{'|'.join(METRES)}|percent) )?"
_COMPARED = re.compile(
    rf"(?<= )(?P<seat>seat )?(?:a )?(?:bit |little |slightly )?(?P<amount>{_AMOUNT})?"
    rf"(?P<word>{'|'.join(_SIDES)}) (?!than|shel)(?P<its_seat>(?:the )?seat )?(?:by (?P<by>{_AMOUNT}))?"
)


def made_absolute(words: list[str], category: str, present: dict[str, float]) -> list[str]:
    """`present` holds the piece's lengths, in metres."""

    def absolute(match: re.Match[str]) -> str:
        word, said = match["word"], []
        number, unit = [*(match["amount"] or match["by"] or f"{100 * _STEP} percent").split(), "cm"][:2]
        for side in _SIDES[word].split():
            if side == "length":
                upright = word == "shorter" and category in ("chair", "stool", "shelf", "cabinet")
                side = "height" if upright else "depth" if category == "bed" else "width"
            if side == "height" and (match["seat"] or match["its_seat"] or category == "stool"):
                side = "seat_height"
            step = float(number) * METRES.get(unit, present[side] / 100)
            length = max(present[side] + (-step if word in _LESS else step), 0.01)
            said.append(f"{side.replace('_', ' ')} {length:.3f} m , ")
        return "".join(said)

    return _COMPARED.sub(absolute, f" {' '.join(words)} ").split()

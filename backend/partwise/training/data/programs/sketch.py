"""The vocabulary of the furniture programs: seeded choices, boxes and rods."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ....core.arrays import Floats
from ....core.assembly import Assembly
from ....core.catalogue import Value, designs
from ....core.transforms import MIRROR, X, Z, affine, rotation
from ....core.wishes import Wishes

Vector = Sequence[float]
Span = tuple[float, float]

SHARP, ROUND = 0.05, 1.0  # superquadric exponents
PROUD = 0.003  # metres by which one surface stands off another, since two in one plane would flicker

# A box's own z axis, along which it tapers and bends, lies along one of the piece's axes.
# Each entry lists the piece's axes that become the box's x, y and z.
_LOCAL_AXES = {"z": [0, 1, 2], "x": [1, 2, 0], "y": [2, 0, 1]}


class Sketch:
    """Collects the parts of one piece: Z up, in metres, front to -Y, standing on z = 0.

    A part drawn right of the middle (x > 0) gets a mirrored twin, unless it is `single`.
    Parts of one role with equal numbers share a shape.
    """

    def __init__(self, category: str, seed: int) -> None:
        self._category = category
        self._random = random.Random(f"{category} {seed}")
        self._parts: list[tuple[str, tuple[float, ...], Floats]] = []
        self._designs = designs(category)
        self._labels: dict[str, Any] = {}
        self.scale = 1.0  # of the finished piece

    def between(self, low: float, high: float) -> float:
        return self._random.uniform(low, high)

    def about(self, low: float, high: float) -> float:
        """As `between`, but rarely near the ends."""
        return self._random.triangular(low, high)

    def chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def maybe(self, probability: float, low: float, high: float) -> float:
        """A number between `low` and `high`, or else zero."""
        return self.between(low, high) if self.chance(probability) else 0.0

    def count(self, low: int, high: int) -> int:
        return self._random.randint(low, high)

    def pick[Option](self, weights: dict[Option, float]) -> Option:
        return self._random.choices(list(weights), list(weights.values()))[0]

    def choose[Option: Value](self, feature: str, weights: Mapping[Option, float]) -> Option:
        """Picks among the values that the catalogue allows beside the earlier choices, and notes it."""
        allowed = {design.get(feature) for design in self._designs}
        value = self.pick({option: weight for option, weight in weights.items() if option in allowed})
        self._designs = [design for design in self._designs if design.get(feature) == value]
        self._labels[feature] = value
        return value

    def switch(self, feature: str, probability: float) -> bool:
        return self.choose(feature, {True: probability, False: 1 - probability})

    def number(self, feature: str, weights: Mapping[int, float]) -> int:
        """As `choose`, but 0 if this design has no such thing to count."""
        return self.choose(feature, weights) if feature in self._designs[0] else 0

    def labels(self) -> Wishes:
        """What was built. It has whatever all the designs that are left agree on, and none of the rest."""
        first, *others = self._designs
        agreed = {name: value for name, value in first.items() if all(d.get(name) == value for d in others)}
        labels: dict[str, Any] = {"drawers": 0, "doors": 0, "shelves": 0} | agreed | self._labels
        return Wishes(self._category, **labels)

    def block(
        self, role: str, x: Span, y: Span, z: Span, *, edges: float = SHARP, outline: float | None = None,
        axis: str = "z", single: bool = False,
    ) -> None:  # fmt: skip
        """A box given by its two ends along each axis, as a cabinet maker measures it."""
        centre, size = [sum(span) / 2 for span in (x, y, z)], [abs(b - a) for a, b in (x, y, z)]
        self.box(role, centre, size, edges=edges, outline=outline, axis=axis, single=single)

    def box(
        self,
        role: str,
        centre: Vector,
        size: Vector,
        *,
        edges: float = SHARP,
        outline: float | None = None,
        axis: str = "z",
        taper: Vector = (0, 0),
        bend: float = 0,
        lean: float = 0,
        turn: float = 0,
        single: bool = False,
    ) -> None:
        """A block of full `size`, with `outline` the roundness seen along `axis`.

        It leans its top backwards by `lean`, then turns about Z.
        """
        order = _LOCAL_AXES[axis]
        pose = affine(np.eye(3)[:, order])
        if lean or turn:
            pose = rotation(Z, turn) @ rotation(X, -lean) @ pose
        pose[:3, 3] = centre
        half = [size[index] / 2 for index in order]
        self._add(role, (*half, edges, outline or edges, *taper, bend), pose, single)

    def rod(
        self,
        role: str,
        start: Vector,
        end: Vector,
        thickness: float,
        *,
        width: float | None = None,
        section: float = SHARP,
        ends: float = SHARP,
        taper: float = 0,
        bend: float = 0,
        towards: Vector = (0, 1, 0),
        single: bool = False,
    ) -> None:
        """A bar whose `thickness` is measured along `towards`, and whose ends bend that way."""
        first, last = np.array(start, float), np.array(end, float)
        half = math.dist(start, end) / 2
        along = (last - first) / (2 * half)
        across = towards - along * (along @ towards)
        across /= math.hypot(*across)
        (a, b, c), (d, e, f) = along.tolist(), across.tolist()
        side = b * f - c * e, c * d - a * f, a * e - b * d
        centre = (first + last) / 2 - bend * half * across
        shape = (thickness / 2, (width or thickness) / 2, half, ends, section, taper, taper, bend)
        self._add(role, shape, affine(np.array([across, side, along]).T, centre), single)

    def _add(self, role: str, shape: Vector, pose: Floats, single: bool) -> None:
        rounded = tuple(round(value, 6) for value in shape)
        self._parts.append((role, rounded, pose))
        if pose[0, 3] > 1e-4 and not single:
            self._parts.append((role, rounded, MIRROR @ pose))

    def assembly(self) -> Assembly:
        distinct = list(dict.fromkeys((role, shape) for role, shape, _ in self._parts))
        return Assembly(
            self._category,
            np.array([shape for _, shape in distinct]),
            np.array([pose for _, _, pose in self._parts]),
            np.array([distinct.index((role, shape)) for role, shape, _ in self._parts]),
            tuple(role for role, _, _ in self._parts),
        ).scaled(self.scale)


def mix(start: Vector, end: Vector, share: float) -> list[float]:
    return [a + (b - a) * share for a, b in zip(start, end, strict=True)]


def right_half(count: int, pitch: float) -> list[float]:
    """The x >= 0 among `count` centred places; mirroring supplies the others."""
    return [(index - (count - 1) / 2) * pitch for index in range(count // 2, count)]


def around(half: float) -> Span:
    return -half, half

"""Furniture as rooms hold it: from the programs and real meshes, and also blocky, built-up or draped."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ....core.arrays import Floats, Mask
from ....core.mesh import Mesh, join
from ....core.transforms import X, Z, rotation, scaling, translation
from ....geometry.points import bounds, grounding
from ..programs import draw, loose
from ..solids import CIRCLE, box, column, cushion, cylinder, sheet, waves
from .props import sized

_THIN = 0.02  # half the width of a rod that a fused scan may lose


class Thing(NamedTuple):
    mesh: Mesh
    label: str = "other"  # one of the finder's LABELS
    heading: float = 0
    thin: Mask | None = None  # its faces that are on rods

    def moved(self, matrix: Floats) -> "Thing":
        turn = np.arctan2(matrix[1, 0], matrix[0, 0])
        return self._replace(mesh=self.mesh.moved(matrix), heading=self.heading + turn)

    def at(self, x: float = 0, y: float = 0, z: float = 0, turn: float = 0) -> "Thing":
        return self.moved(translation((x, y, z)) @ rotation(Z, turn))

    def sized(self, width: float = 0, depth: float = 0, height: float = 0) -> "Thing":
        wanted = np.array([width, depth, height])
        return self._replace(mesh=sized(self.mesh, np.where(wanted, wanted, self.size)))

    def joined(self, *meshes: Mesh) -> "Thing":
        mesh = join([self.mesh, *meshes])
        thin = None if self.thin is None else np.pad(self.thin, (0, len(mesh.faces) - len(self.thin)))
        return self._replace(mesh=mesh, thin=thin)

    @property
    def size(self) -> Floats:
        return np.ptp(bounds(self.mesh.vertices), axis=0)


class Showroom:
    """Each piece stands at the origin, with its front to -Y."""

    def __init__(self, real: Mapping[str, Sequence[Mesh]], random: Generator) -> None:
        self._real, self.random = real, random

    def chance(self, share: float) -> bool:
        return bool(self.random.random() < share)

    def between(self, low: float, high: float) -> float:
        return self.random.uniform(low, high)

    def any(self, category: str) -> Thing:
        random, thin = self.random, None
        if self._real.get(category) and self.chance(0.3):
            mesh = self._real[category][int(random.integers(len(self._real[category])))]
        else:
            piece = draw(
                category, int(random.integers(2**62)), category in loose.PROGRAMS and self.chance(0.4)
            )
            parts = piece.part_meshes(1)
            rods = np.sort(piece.shapes[piece.assignment, :3])[:, 1] < _THIN
            mesh, thin = join(parts), np.repeat(rods, [len(part.faces) for part in parts])
        stretch = scaling(np.exp(random.normal(0, (0.07, 0.07, 0.04))))
        return Thing(mesh.moved(stretch @ grounding(mesh.vertices)), category, thin=thin)

    def chair(self) -> Thing:
        chair = self.office_chair() if self.chance(0.2) else self.any("chair")
        if self.chance(0.08):  # a coat hangs on it
            _, depth, height = chair.size
            return chair.joined(cushion((0.52, 0.2, 0.6), (0, depth / 2 - 0.08, height - 0.57), 0.7))
        return chair

    def office_chair(self) -> Thing:
        height, (width, back) = self.between(0.38, 0.5), self.random.uniform((0.42, 0.28), (0.54, 0.68))
        rest = cushion(
            (width * self.between(0.8, 1), self.between(0.05, 0.12), back), 0, self.between(0.3, 0.8)
        )
        leaning = translation((0, 0.22, height + self.between(0.06, 0.22))) @ rotation(
            X, -self.between(0, 0.3)
        )
        body = [cushion((width, 0.48, 0.1), (0, 0, height)), rest.moved(leaning)]
        body += [cylinder((0.07, 0.07, height)), box((0.07, 0.04, 0.3), (0, 0.26, height))]
        for x in (-width / 2 - 0.03, width / 2 + 0.03) if self.chance(0.65) else ():
            body += [
                box((0.07, 0.28, 0.04), (x, 0, height + 0.24)),
                box((0.03, 0.05, 0.24), (x, 0.04, height)),
            ]
        spoke, start = box((0.3, 0.045, 0.05), (0.17, 0, 0.05)), self.between(0, 7)
        star = join([spoke.moved(rotation(Z, start + 2 * np.pi * n / 5)) for n in range(5)])
        mesh = join([*body, star])
        return Thing(mesh, "chair", thin=np.arange(len(mesh.faces)) >= len(mesh.faces) - len(star.faces))

    def armchair(self) -> Thing:
        width = self.between(0.65, 1.05)
        if self.chance(0.25):
            return self.any("chair").sized(0.9 * width, self.between(0.65, 0.85), self.between(0.72, 1))
        if self.chance(0.2):
            return self._tub_chair(width)
        return self.sofa(width)._replace(label="chair")

    def _tub_chair(self, width: float) -> Thing:
        angles, height = np.linspace(-0.6, np.pi + 0.6, 12), self.between(0.65, 0.85)
        profile = np.array([(1, self.between(0, 0.25)), (1, 1), (0.75, 1), (0.7, 0.4)])
        rings = width / 2 * profile[:, :1] * np.exp(1j * angles)
        tops = profile[:, 1:] * height * (1 - self.between(0, 0.25) * (1 - np.sin(angles)) / 1.5)
        seat = cylinder((0.85 * width, 0.95 * width, 0.35), (0, 0, 0.1))
        return Thing(join([sheet(np.dstack([rings.real, rings.imag, tops])), seat]), "chair")

    def sofa(self, width: float = 0) -> Thing:
        if self.chance(0.5) and (sofa := self.any("sofa")).size[1] < (1.15 if width else 9):
            return sofa.sized(width)
        width, depth = width or self.between(1.3, 3), self.between(0.7, 1)
        seat, height, lift = self.between(0.38, 0.48), self.between(0.66, 0.98), self.between(0, 0.2)
        back, arm, soft = self.between(0.1, 0.3), self.between(0.05, 0.24), self.between(0.08, 0.45)
        parts = [
            cushion((width, depth, seat - lift), (0, 0, lift), soft / 2),
            cushion((width, back, height - lift), (0, (depth - back) / 2, lift), soft),
            *_legs(width, depth, lift, 0.05),
        ]
        arm_height = min(self.between(0.54, 0.78), height) - lift
        for side in (-1, 1) if self.chance(0.85) else ():
            parts.append(cushion((arm, depth, arm_height), (side * (width - arm) / 2, 0, lift), soft))
        if width > 1.9 and self.chance(0.45):  # round a corner
            side, reach = int(self.random.choice([-1, 1])), self.between(0.6, 1.9)
            x, y = side * (width - depth) / 2, -(depth + reach) / 2 + 0.05
            parts.append(cushion((depth, reach + 0.1, seat - lift), (x, y, lift), soft / 2))
            if self.chance(0.7):
                place = side * (width - back) / 2, -reach / 2, lift
                parts.append(cushion((back, reach + depth, height - lift), place, soft))
        return Thing(join(parts), "sofa").sized()

    def table(self, width: float, depth: float, height: float) -> Thing:
        if (
            self.chance(0.55 if height > 0.62 else 0.35)
            and 0.6 < (table := self.any("table")).size[2] / height < 1.25
        ):
            return table.sized(width, depth, height * table.size[2] / np.clip(table.size[2], 0.3, 0.8))
        top = self.between(0.025, 0.12 if height < 0.6 else 0.06)
        parts, style = [box((width, depth, top), (0, 0, height - top))], self.random.random()
        if self.chance(0.08):  # of glass, so that only its frame is seen
            parts = [
                box((0.06, depth, top), (side * (width / 2 - 0.03), 0, height - top)) for side in (-1, 1)
            ]
            parts += [
                box((width, 0.06, top), (0, side * (depth / 2 - 0.03), height - top)) for side in (-1, 1)
            ]
        if style < 0.4:
            parts += _legs(width, depth, height, self.between(0.03, 0.1))
            parts += [box((width - 0.1, depth - 0.1, 0.02), (0, 0, 0.15))] * self.chance(0.4 * (height < 0.6))
        elif style < 0.6:
            parts += [box((0.04, depth, height), (side * (width / 2 - 0.03), 0, 0)) for side in (-1, 1)]
        elif style < 0.7:
            foot = self.between(0.08, 0.5)
            heights = 0, 0.03, 0.03, height - top, height - top, height
            parts = [column(CIRCLE * (width, depth), heights, (0.6, 0.6, foot, foot, 1, 1))]
        elif height < 0.62:  # a block, or a drum
            inset = self.random.choice([0, 0.06, 0.25])
            base = (width - inset * min(width, 1), depth - inset * min(depth, 1), height - top)
            parts = [cylinder((width, depth, height))] if self.chance(0.25) else [*parts, box(base)]
        else:
            hem = self.between(0.1, 0.5) if self.chance(0.3) else 0.1  # a cloth, or an apron
            parts += [box((width, depth, hem), (0, 0, height - hem)), *_legs(width, depth, height, 0.05)]
        return Thing(join(parts), "table")

    def desk(self, width: float, depth: float, height: float) -> Thing:
        if self.chance(0.4):
            return self.table(width, depth, height)
        parts = [box((width, depth, 0.035), (0, 0, height - 0.035))]
        for side in (-1, 1):
            thick = self.random.choice([0.03, 0.03, min(0.42, width / 3.2)])
            lift = self.between(0, 0.4) * (thick > 0.1 and self.chance(0.3))
            parts.append(box((thick, depth - 0.04, height - lift), (side * (width - thick) / 2, 0, lift)))
        if self.chance(0.5):
            drop = self.between(0.25, 0.7)
            parts.append(box((width, 0.02, drop), (0, depth / 2 - 0.05, height - drop)))
        if self.chance(0.15):  # round a corner
            side, reach = int(self.random.choice([-1, 1])), self.between(0.6, 1.3)
            x = side * (width - 0.55) / 2
            parts.append(box((0.55, reach, 0.035), (x, -(depth + reach) / 2, height - 0.035)))
            parts.append(box((0.55, 0.03, height), (x, -depth / 2 - reach, 0)))
        elif self.chance(0.1):  # with a hutch
            rise = self.between(0.3, 0.8)
            parts += [box((0.02, 0.25, rise), (x, depth / 2 - 0.13, height)) for x in (-width / 2, width / 2)]
            parts.append(box((width, 0.25, 0.03), (0, depth / 2 - 0.13, height + rise)))
        return Thing(join(parts), "table")

    def bed(self) -> Thing:
        if self.chance(0.3):
            return self.any("bed")
        random, width, length = self.random, self.between(0.9, 2), self.between(1.9, 2.2)
        height, hem = self.between(0.38, 0.78), self.between(0, 0.3)
        places = np.dstack(np.meshgrid(np.linspace(-1, 1, 25), np.linspace(-1, 1, 29)))
        folds = random.choice([0.006, 0.015, 0.04]) * waves(places, self.between(0.3, 0.9), random, 3)
        duvet = np.dstack([places * (width / 2, length / 2), np.full(places.shape[:2], height)]) + folds
        edge = np.abs(places).max(axis=2)
        duvet[..., 2] = np.where(edge == 1, hem, duvet[..., 2] - 0.06 * edge**12)
        duvet[edge == 1, :2] *= self.between(0.94, 1)
        parts = [sheet(duvet), *_legs(width - 0.1, length - 0.1, height - 0.1, 0.06)]
        for y, rise, share in (length / 2, self.between(0.15, 0.85), 0.75), (-length / 2, 0.12, 0.25):
            board = (
                width + self.between(0, 0.2),
                self.between(0.04, 0.12),
                height + rise * self.between(0.6, 1),
            )
            parts += [box(board, (0, y, 0))] * self.chance(share)
        count = 1 + (width > 1.3)
        for row in range(random.choice([0, 1, 1, 2, 3])):
            for x in (np.arange(count) + 0.5) * width / count - width / 2:
                pillow = cushion(random.uniform((0.45, 0.35, 0.12), (0.75, 0.5, 0.2)), 0, 0.7)
                place = x + random.normal(0, 0.04), length / 2 - 0.25 - 0.16 * row, height + 0.04
                parts.append(pillow.moved(translation(place) @ rotation(X, self.between(0, 1.1))))
        return Thing(join(parts), "bed")

    def cabinet(self, width: float = 0, depth: float = 0, height: float = 0) -> Thing:
        if self.chance(0.6):
            return self.any("cabinet").sized(width, depth, height)
        usual = self.random.uniform((0.38, 0.35, 0.55), (1.7, 0.62, 1.3 if self.chance(0.65) else 2.2))
        return Thing(box(usual), "cabinet").sized(width, depth, height)

    def shelf(self) -> Thing:
        if self.chance(0.3):
            return self.any("shelf")
        width, depth, height = self.random.uniform((0.5, 0.25, 0.7), (1.9, 0.45, 2.2))
        levels, full = (
            np.linspace(0.05, height, round(height / self.between(0.3, 0.42)) + 1),
            self.between(0, 1),
        )
        parts = [box((width, depth, 0.025), (0, 0, level - 0.025)) for level in levels]
        sides = np.linspace(-width / 2, width / 2, round(width / self.between(0.4, 1)) + 1)
        parts += [box((0.025, depth, height), (x, 0, 0)) for x in {*sides, width / 2}]
        parts += [box((width, 0.01, height), (0, depth / 2, 0))] * self.chance(0.7)
        for level in levels[:-1]:  # no scan tells books from their shelf
            for x in np.arange(0.1 - width / 2, width / 2 - 0.08, 0.16):
                books = 0.16, depth * self.between(0.5, 0.95), self.between(0.1, 0.28)
                parts += [box(books, (x, 0.02, level))] * self.chance(full)
        return Thing(join(parts), "shelf")


def _legs(width: float, depth: float, height: float, thick: float) -> list[Mesh]:
    x, y = (width - thick) / 2 - 0.01, (depth - thick) / 2 - 0.01
    return [box((thick, thick, height), (a, b, 0)) for a in (-x, x) for b in (-y, y)]

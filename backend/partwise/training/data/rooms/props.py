"""What a room holds that is not furniture. Each prop stands at the origin, with its front to -Y."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from ....core.mesh import Mesh, join
from ....core.transforms import X, Z, affine, rotation, scaling, translation
from ....geometry.points import bounds, grounding
from .. import non_furniture
from ..solids import CIRCLE, box, column, cushion, cylinder, sheet, tub, waves

Prop = Callable[[Generator], Mesh]
_SQUARISH = np.sign(CIRCLE) * np.abs(2 * CIRCLE) ** 0.3 / 2


def any_of[Choice](choices: dict[Choice, float], random: Generator) -> Choice:
    weights = np.array(list(choices.values()), float)
    return list(choices)[random.choice(len(weights), p=weights / weights.sum())]


def sized(mesh: Mesh, size: np.ndarray | tuple[float, ...]) -> Mesh:
    return mesh.moved(scaling(size / np.ptp(bounds(mesh.vertices), axis=0)) @ grounding(mesh.vertices))


def heap(random: Generator) -> Mesh:
    """A bag, clothes or a toy."""
    return sized(non_furniture.lumps(random), random.uniform((0.2, 0.15, 0.08), (0.6, 0.45, 0.55)))


def carton(random: Generator) -> Mesh:
    size, stack = random.uniform((0.2, 0.15, 0.08), (0.5, 0.4, 0.36)), []
    for level in range(random.choice([1, 1, 1, 2, 3])):
        block = box(size * (*random.uniform(0.7, 1.1, 2), 1), (*random.normal(0, 0.03, 2), level * size[2]))
        stack.append(block.moved(rotation(Z, random.normal(0, 0.2))))
    return join(stack)


def papers(random: Generator) -> Mesh:
    return box(random.uniform((0.15, 0.12, 0.02), (0.45, 0.3, 0.12)))


def bottle(random: Generator) -> Mesh:
    return sized(non_furniture.vessel(random), (*[random.uniform(0.07, 0.22)] * 2, random.uniform(0.1, 0.4)))


def mug(random: Generator) -> Mesh:
    height, angles = random.uniform(0.07, 0.13), np.linspace(-1.6, 1.6, 9)
    bow = np.column_stack([0.038 + 0.03 * np.cos(angles), 0 * angles, height * (0.45 + 0.3 * np.sin(angles))])
    wall = column(CIRCLE * 0.08, np.array([0, 1, 1, 0.08]) * height, (random.uniform(0.7, 1), 1, 0.9, 0.7))
    return join([wall, *(box((0.012, 0.014, 0.014), place) for place in bow)])


def screen(random: Generator) -> Mesh:
    width, lift = random.choice([0.35, 0.5, 0.55, 0.6, 0.9, 1.2]), random.uniform(0.02, 0.16)
    panel = box((width, random.uniform(0.03, 0.08), 0.6 * width), (0, 0, lift))
    return join([panel, box((0.08, 0.05, lift + 0.1), (0, 0.04, 0)), box((0.25, 0.2, 0.02))])


def lamp(random: Generator, height: float = 0) -> Mesh:
    height, shade = height or random.uniform(0.35, 0.75), random.uniform(0.2, 0.45)
    stem = random.choice([0.03, 0.03, 0.14])
    heights = 0, 0.03, 0.03, height - 0.25, height - 0.25, height
    return column(CIRCLE, heights, (0.6 * shade, 0.6 * shade, stem, stem, shade, random.uniform(0.1, shade)))


def floor_lamp(random: Generator) -> Mesh:
    return lamp(random, random.uniform(1.2, 1.9))


def plant(random: Generator) -> Mesh:
    height = random.uniform(0.5, 1.7)
    leaves = [
        box((0.2, 0.1, 0.004)).moved(affine(Rotation.random(rng=random).as_matrix(), place))
        for place in random.normal((0, 0, 0.65 * height), (0.14, 0.14, 0.17 * height), (50, 3))
    ]
    return join([tub(np.full(3, random.uniform(0.22, 0.45))), box((0.03, 0.03, 0.7 * height)), *leaves])


def bin_(random: Generator) -> Mesh:
    size = random.uniform(0.22, 0.5) * random.uniform((1, 0.7, 1.1), (1.2, 1, 1.9))
    return tub(size, outline=CIRCLE if random.random() < 0.5 else _SQUARISH)


def person(random: Generator) -> Mesh:
    """Or a statue, or a coat on its stand."""
    limbs = [cushion((0.4, 0.26, 0.7), (0, 0, 0.8), 0.8), cushion((0.18, 0.2, 0.25), (0, 0, 1.48), 1)]
    for side in (-1, 1):
        for size, joint, swing in ((0.17, 0.9), (0.1, 0, 0.9), 0.12), ((0.1, 0.65), (0.24, 0, 1.42), 0.6):
            limb = cushion((size[0], size[0], size[1]), (0, 0, -size[1]), 0.8)
            limbs.append(
                limb.moved(affine(np.diag([side, 1, 1])) @ translation(joint) @ _swung(swing, random))
            )
    plinth = [box(random.uniform((0.4, 0.4, 0.05), (0.6, 0.6, 0.3)), (0, 0, -0.05))] * (random.random() < 0.3)
    return sized(join(limbs + plinth), random.uniform((0.5, 0.35, 1.3), (0.75, 0.6, 1.85)))


def _swung(spread: float, random: Generator) -> np.ndarray:
    return rotation(X, random.normal(0, spread))


def rods(random: Generator) -> Mesh:
    """A bicycle, a ladder, an easel or a drying rack."""
    bars = [
        box((0.04, 0.04, 1), (0, 0, -0.5)).moved(affine(Rotation.random(rng=random).as_matrix(), place))
        for place in random.normal(0, 0.2, (random.integers(5, 14), 3))
    ]
    return sized(join(bars), random.uniform((0.4, 0.25, 0.7), (1.6, 0.6, 1.6)))


def suitcase(random: Generator) -> Mesh:
    return cushion(random.uniform((0.3, 0.15, 0.35), (0.55, 0.3, 0.8)), roundness=0.25)


def toilet(random: Generator) -> Mesh:
    bowl = tub((0.38, 0.52, 0.42), (0, -0.1, 0)) if random.random() < 0.6 else cylinder((0.38, 0.55, 0.43))
    return join([bowl, cushion((0.44, 0.19, random.uniform(0.1, 0.42)), (0, 0.26, 0.38), 0.2)])


def bathtub(random: Generator) -> Mesh:
    wall = column(_SQUARISH, (0, 1, 1, 0.2), (1, 1, 0.85, 0.7))
    return sized(wall, random.uniform((1.4, 0.7, 0.38), (1.8, 0.85, 0.6)))


def basin(random: Generator) -> Mesh:
    bowl = tub((*random.uniform((0.45, 0.4), (0.7, 0.55)), 0.2), (0, 0, 0.66), _SQUARISH)
    return join([bowl, cylinder((0.15, 0.15, 0.7), (0, 0.1, 0))])


def fridge(random: Generator) -> Mesh:
    return cushion(random.uniform((0.58, 0.66, 1.4), (0.9, 0.8, 1.9)), roundness=0.08)


def machine(random: Generator) -> Mesh:
    """A copier, a cooker or a washing machine."""
    size = random.uniform((0.55, 0.58, 0.8), (0.8, 0.7, 1))
    top = random.uniform((0.4, 0.08, 0.08), (size[0], 0.55, 0.3))
    return join([box(size), box(top, (0, (size[1] - top[1]) / 2, size[2]))])


def kitchen(random: Generator) -> Mesh:
    length, parts = random.uniform(1.6, 3.6), []
    for start in np.arange(-length / 2, length / 2 - 0.3, 0.6):
        parts.append(box((0.59, 0.58, 0.77), (start + 0.3, 0.02, 0.1)))
        top = box if random.random() < 0.8 else lambda _, place: tub((0.6, 0.62, 0.2), place, _SQUARISH)
        parts.append(top((0.6, 0.62, 0.04), (start + 0.3, 0, 0.87 if top is box else 0.72)))
        if random.random() < 0.75:
            parts.append(box((0.59, 0.33, 0.75), (start + 0.3, 0.145, 1.4)))
        if random.random() < 0.6:
            parts.append(any_of(ON_TOPS, random)(random).moved(translation((start + 0.3, 0.05, 0.91))))
    return join([*parts, box((length - 0.3, 0.5, 0.1), (0, 0.06, 0))])


def radiator(random: Generator) -> Mesh:
    size = random.uniform((0.5, 0.08, 0.2), (2.4, 0.24, 0.75))
    return box(size, (0, 0, random.uniform(0, 0.2)))


def pillar(random: Generator) -> Mesh:
    size = *random.uniform((0.25, 0.15), (1.3, 0.65)), 3
    return box(size) if random.random() < 0.85 else cylinder((size[1], size[1], 3))


def open_door(random: Generator) -> Mesh:
    return box((0.85, 0.045, 2.05)).moved(rotation(Z, random.uniform(0.1, 3)))


def stairs(random: Generator) -> Mesh:
    width = random.uniform(0.8, 1.6)
    steps = join([box((width, 0.28, 0.18 * n), (0, 0.28 * n, 0)) for n in range(1, random.integers(3, 10))])
    return steps.moved(rotation(Z, np.pi / 2 * random.integers(-1, 2)))


def partition(random: Generator) -> Mesh:
    """A screen, a low wall or a railing, which stands out from the wall or along it."""
    length, height = random.uniform(0.8, 2.2), random.uniform(0.9, 2.6)
    panel = box((length, random.uniform(0.04, 0.2), height))
    if height < 1.2:
        posts = [box((0.03, 0.03, height), (x, 0, 0)) for x in np.arange(-length / 2, length / 2, 0.14)]
        panel = join([*posts, box((length, 0.06, 0.05), (0, 0, height))])
    return panel.moved(rotation(Z, np.pi / 2 * random.integers(2)))


def curtain(random: Generator) -> Mesh:
    x, z = np.meshgrid(np.linspace(-1, 1, 60) * random.uniform(0.25, 1.3), (random.uniform(0, 1), 2.5))
    folds = random.uniform(0.015, 0.05) * waves(np.dstack([x, z / 30]), 0.2, random)[..., 0]
    return sheet(np.dstack([x, folds - 0.05, z]))


def picture(random: Generator) -> Mesh:
    return box(random.uniform((0.3, 0.02, 0.3), (1.8, 0.12, 1.1)), (0, 0, random.uniform(0.85, 1.5)))


def shut_door(random: Generator) -> Mesh:
    depth = random.uniform(0.03, 0.14)
    posts = [box((0.08, depth, 2.1), (x, 0, 0)) for x in (-0.48, 0.48)]
    return join([*posts, box((1.04, depth, 0.08), (0, 0, 2.1))])


def ledge(random: Generator) -> Mesh:
    """A sill, a duct, a hanging shelf or a hanging cupboard."""
    size = random.uniform((0.6, 0.1, 0.02), (2.5, 0.33, 0.06))
    if random.random() < 0.4:
        return box((*size[:2], random.uniform(0.3, 0.8)), (0, 0, random.uniform(1.25, 1.7)))
    height = random.uniform(0.7, 1.7)
    places = [(x, 0, height) for x in random.uniform(-0.4, 0.4, random.integers(5)) * size[0]]
    return join([box(size, (0, 0, height)), *(bottle(random).moved(translation(place)) for place in places)])


def clothes(random: Generator) -> Mesh:
    size = random.uniform((0.3, 0.15, 0.6), (1.2, 0.45, 1.2))
    return sized(non_furniture.lumps(random), size).moved(translation((0, 0, 1.75 - size[2])))


ON_TOPS: dict[Prop, float] = {papers: 4, bottle: 3, carton: 2, heap: 1.5, screen: 1.5, lamp: 1, mug: 1}
ON_FLOORS: dict[Prop, float] = {
    heap: 5, carton: 4, bin_: 4, suitcase: 2, plant: 1.2, floor_lamp: 1, person: 0.6, rods: 1, pillar: 0.3,
}  # fmt: skip
UNDER_DESKS: dict[Prop, float] = {suitcase: 3, bin_: 2, carton: 2, heap: 2}
BY_WALLS: dict[Prop, float] = {
    kitchen: 1.6, radiator: 2, pillar: 2.5, open_door: 2, fridge: 0.8, machine: 1, toilet: 0.6, bathtub: 0.4,
    basin: 0.5, stairs: 0.5, partition: 1.5, bin_: 2,
}  # fmt: skip
ON_WALLS: dict[Prop, float] = {curtain: 2, picture: 3, shut_door: 2, ledge: 3, clothes: 1, radiator: 1}


def lone_prop(random: Generator) -> tuple[Mesh, str]:
    """What a user may scan alone, and is no furniture."""
    kinds: dict[Prop, float] = {
        non_furniture.lumps: 5, non_furniture.vessel: 2, non_furniture.ground: 1, person: 4, mug: 3, plant: 1,
        lamp: 1, floor_lamp: 0.5, rods: 1, toilet: 0.5, bin_: 1, screen: 0.5, stairs: 0.5,
    }  # fmt: skip
    return any_of(kinds, random)(random), ""

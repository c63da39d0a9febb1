"""Wishes and pieces: which of them a pack can follow, which a draw meets, and the exact sizes."""

import warnings

import numpy as np
from torch import Tensor

from ..core import details
from ..core.arrays import Floats
from ..core.assembly import Assembly
from ..core.catalogue import FAMILIES, Value
from ..core.errors import Notice
from ..core.mesh import join
from ..core.palettes import dress
from ..core.resizing import resized_or_refused
from ..core.superquadric import EXPONENTS
from ..core.wishes import FEATURES, NO_WISHES, Wishes, phrase, satisfies
from ..models.spa_vae.model import SpaVae
from ..models.spa_vae.prior import WishedPrior
from ..models.tensors import to_array, to_tensor
from .joinery import rejoined
from .tidying import tidied

DESIGN = ("family", *FEATURES)  # the wishes that only the network can follow
_COUNTED = {"drawers": "Front", "doors": "Door", "legs": "Leg", "shelves": "Shelf"}
_GRADUAL = ("family", "seats", "upholstered")  # a sound piece may lie between two of their values
_TOPPED = {"table": "Top", "stool": "Seat"}
_EVEN, _OBLONG = 1.08, 1.14  # ratios of a top's sides
_ANGULAR, _ROUND = 0.45, 0.7  # exponents of its outline


def followable(wishes: Wishes, model: SpaVae) -> Wishes:
    """Without those that this generator never learned, which a Notice names."""
    learned = model.config.follows_wishes and wishes.category in FAMILIES
    asked = {name: value for name, value in wishes.given().items() if name in DESIGN}
    unknown = [name for name in asked if not (learned and model.layout.vocabulary.knows(name, asked[name]))]
    if unknown:
        words = ", ".join(phrase(name, asked[name]) for name in unknown)
        warnings.warn(
            f"This model pack cannot follow these wishes for a {wishes.category}: {words}.", Notice, 2
        )
    return wishes.without(*unknown)


def features(model: SpaVae, codes: Tensor) -> list[Wishes]:
    """The family and features of each latent, as far as the generator can tell them."""
    if not (model.config.follows_wishes and isinstance(model.prior, WishedPrior)):
        return [NO_WISHES] * len(codes)
    labels = model.prior.label_logits(codes).argmax(dim=-1).cpu().numpy()
    return list(map(model.layout.vocabulary.wishes, labels))


def certainties(model: SpaVae, codes: Tensor) -> Floats:
    """The probability of each latent's least clear feature. It is low between two designs."""
    if not (model.config.follows_wishes and isinstance(model.prior, WishedPrior)):
        return np.ones(len(codes))
    best = to_array(model.prior.label_logits(codes).softmax(dim=-1).amax(dim=-1))
    return best[:, [name not in _GRADUAL for name in model.layout.vocabulary.words]].min(axis=1, initial=1)


def meets(found: Wishes, wishes: Wishes) -> bool:
    return all(
        satisfies(getattr(found, name), wish) for name, wish in wishes.given().items() if name in DESIGN
    )


def has_its_parts(piece: Assembly, wishes: Wishes) -> bool:
    """Whether the parts themselves bear out the wishes that can be counted or measured."""
    found: dict[str, Value | None] = {name: piece.roles.count(role) for name, role in _COUNTED.items()}
    found |= {"arms": "Arm" in piece.roles, "top": _outline(piece)}
    if piece.category == "cabinet":
        del found["shelves"]  # those behind its fronts
    return all(satisfies(found[name], wish) for name, wish in wishes.given().items() if name in found)


def _outline(piece: Assembly) -> str | None:
    """Of a table's top or a stool's seat. One that is not clearly of any kind has none."""
    if (role := _TOPPED.get(piece.category)) not in piece.roles:
        return None
    shape = piece.shapes[piece.assignment[piece.roles.index(role)]]
    ratio, roundness = shape[:2].max() / shape[:2].min(), shape[EXPONENTS][1]
    if _EVEN < ratio < _OBLONG or _ANGULAR < roundness < _ROUND:
        return None
    return (("rectangular", "square"), ("oval", "round"))[int(roundness > _ANGULAR)][int(ratio < _OBLONG)]


def report_misses(piece: Assembly, wishes: Wishes, model: SpaVae) -> None:
    assert piece.latent
    (own,) = features(model, to_tensor(piece.latent.code[None], model))
    alone = {name: Wishes(**{name: wish}) for name, wish in wishes.given().items()}
    missed = [name for name, wish in alone.items() if not (meets(own, wish) and has_its_parts(piece, wish))]
    if missed:
        words = ", ".join(phrase(name, getattr(wishes, name)) for name in missed)
        warnings.warn(f"A {piece.category} misses these wishes: {words}. Try another seed.", Notice, 2)


def exact(piece: Assembly, wishes: Wishes) -> Assembly:
    """Resized to the wished lengths. A round or square top stays so."""
    size = np.array([wishes.width or 0, wishes.depth or 0, wishes.height or 0], float)
    if not (size.any() or wishes.seat_height or wishes.mattress):
        return piece
    if np.count_nonzero(size[:2]) == 1 and (wishes.top or _outline(piece)) in ("round", "square"):
        now = np.ptp(piece.bounds(), axis=0)[:2]
        size[:2] = now * (size[:2] / now).max()
    if size[2] and "Pillow" in piece.roles:  # which is stuffed out of its box, and may be the highest part
        size[2] -= join(details.part_meshes(dress(piece), 1)).vertices[:, 2].max() - piece.bounds()[1, 2]
    lacking = {"seat_height": "Seat", "mattress": "Mattress"}
    for name in (name for name, role in lacking.items() if getattr(wishes, name) and role not in piece.roles):
        warnings.warn(f"This {piece.category} has no {lacking[name].lower()} to give a size.", Notice, 2)
        wishes = wishes.without(name)
    return tidied(rejoined(resized_or_refused(piece, size, wishes.seat_height or 0, wishes.mattress), piece))

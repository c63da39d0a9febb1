from dataclasses import dataclass

from .conditions import Words, catalogue_words


@dataclass(frozen=True)
class SpaVaeConfig:
    categories: tuple[str, ...]
    roles: tuple[tuple[str, int, int], ...]  # name, shapes, poses; a pose takes a shape of its role
    latent: int
    size_range: tuple[float, float]
    exponent_range: tuple[float, float]
    max_taper: float
    max_bend: float
    reach: float  # of a part's centre from the origin
    tree_degrees: tuple[int, ...]
    # Furniture differs from the paper's blobs in these ways: parts may be absent or have a
    # mirrored twin, they are in metres, known parts can be encoded, the prior is learned, and
    # one point decoder, scaled by the primitive, serves all shapes.
    furniture: bool
    width: int = 0  # of the residual networks that only furniture has
    decoder_blocks: int = 0
    part_encoder_blocks: int = 0
    prior_blocks: int = 0
    shape_latent: int = 32
    pose_latent: int = 16
    encoder_widths: tuple[int, ...] = (64, 128, 128, 256, 256)
    tree_features: tuple[int, ...] = (32, 16, 16, 3)
    tree_support: int = 10
    temperature: float = 1.0  # tau of Eq. 6
    wishes: Words = ()  # that the prior has inputs for
    follows_wishes: bool = False  # it forgets them when it trains on a user's shapes, which have no labels
    metres: float = 1  # in one of its units. The paper's shapes have diagonal 1.


PAPER = SpaVaeConfig(
    categories=("chair",), roles=(("Part", 3, 4),), latent=256, size_range=(0.03, 0.53),
    exponent_range=(0.4, 1.5), max_taper=0.9, max_bend=0, reach=0.51, tree_degrees=(1, 4, 4, 32),
    furniture=False,
)  # fmt: skip

PRODUCT = SpaVaeConfig(
    categories=("chair", "table", "sofa", "stool", "bench", "bed", "shelf", "cabinet", "airplane"),
    roles=(
        ("Seat", 2, 6), ("Top", 3, 3), ("Back", 2, 2), ("Leg", 3, 6), ("Apron", 3, 3), ("Stretcher", 3, 3),
        ("Runner", 2, 2), ("Post", 1, 2), ("Rail", 4, 8), ("Slat", 2, 8), ("Arm", 2, 2), ("Arm post", 2, 2),
        ("Column", 1, 1), ("Spoke", 1, 3), ("Caster", 1, 3), ("Base", 2, 2), ("Cushion", 2, 4),
        ("Pillow", 1, 2), ("Mattress", 1, 2), ("Cover", 2, 2), ("Headboard", 1, 1), ("Rung", 1, 4),
        ("Side", 2, 2), ("Panel", 2, 4), ("Shelf", 6, 8), ("Bottom", 1, 1), ("Divider", 1, 2),
        ("Front", 1, 5), ("Door", 1, 2), ("Handle", 2, 6),
        ("Fuselage", 1, 1), ("Wing", 1, 1), ("Fin", 1, 1), ("Tailplane", 1, 1), ("Engine", 1, 2),
        ("Canopy", 1, 1), ("Wheel", 1, 2),
    ),
    latent=64, size_range=(0.002, 2.5), exponent_range=(0.03, 1.6), max_taper=0.6, max_bend=0.6,
    reach=4, tree_degrees=(1, 4, 8, 32), furniture=True, width=416, decoder_blocks=5,
    part_encoder_blocks=2, prior_blocks=8, shape_latent=12, pose_latent=10, wishes=catalogue_words(),
    follows_wishes=True,
)  # fmt: skip

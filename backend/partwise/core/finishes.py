"""What parts are made of. Blender's materials and those in GLB files are both built from this table."""

from typing import Any, NamedTuple

Rgb = tuple[int, int, int]  # sRGB


class Material(NamedTuple):
    family: str  # which a wish may name instead
    colour: Rgb  # unless another is asked for
    roughness: float
    pattern: str = ""  # of its maps, in core.patterns
    metallic: float = 0
    sheen: float = 0
    transmission: float = 0


MATERIALS = {
    "oak": Material("wood", (180, 142, 98), 0.5, "oak"),
    "ash": Material("wood", (208, 178, 138), 0.52, "oak"),
    "beech": Material("wood", (206, 164, 118), 0.48, "beech"),
    "pine": Material("wood", (216, 176, 120), 0.5, "pine"),
    "teak": Material("wood", (152, 108, 64), 0.44, "walnut"),
    "cherry": Material("wood", (130, 84, 52), 0.38, "walnut"),
    "walnut": Material("wood", (98, 68, 42), 0.42, "walnut"),
    "fabric": Material("fabric", (146, 144, 140), 0.92, "weave", sheen=0.15),
    "linen": Material("fabric", (228, 222, 208), 0.9, "linen", sheen=0.1),
    "velvet": Material("velvet", (38, 84, 66), 0.8, "velvet", sheen=0.9),
    "leather": Material("leather", (134, 76, 40), 0.48, "leather"),
    "paint": Material("paint", (234, 232, 226), 0.42, "paint"),
    "painted metal": Material("metal", (34, 34, 36), 0.45, "powder"),
    "steel": Material("metal", (190, 192, 196), 0.36, "brushed", metallic=1),
    "chrome": Material("metal", (222, 224, 228), 0.1, metallic=1),
    "brass": Material("metal", (218, 180, 108), 0.32, "brushed", metallic=1),
    "plastic": Material("plastic", (236, 236, 232), 0.34, "powder"),
    "marble": Material("stone", (226, 224, 220), 0.18, "marble"),
    "concrete": Material("stone", (156, 154, 148), 0.75, "concrete"),
    "glass": Material("glass", (232, 246, 242), 0.02, transmission=1),
    "plain": Material("plain", (180, 163, 148), 0.7),  # a scanned colour, or clay
}
FAMILIES = tuple(dict.fromkeys(material.family for material in MATERIALS.values()))
SOFT = ("fabric", "velvet", "leather")  # the families that are stuffed

COLOURS: dict[str, Rgb] = {
    "white": (236, 234, 229), "cream": (228, 218, 196), "beige": (198, 178, 148), "grey": (140, 140, 138),
    "charcoal": (74, 75, 78), "black": (32, 32, 34), "brown": (104, 68, 44), "tan": (176, 120, 70),
    "red": (158, 38, 36), "burgundy": (104, 30, 44), "pink": (214, 156, 160), "orange": (206, 112, 44),
    "terracotta": (172, 92, 62), "yellow": (222, 186, 56), "mustard": (190, 146, 52), "olive": (106, 114, 66),
    "green": (54, 104, 70), "sage": (142, 156, 134), "teal": (36, 102, 110), "blue": (62, 100, 152),
    "navy": (38, 52, 88), "purple": (102, 62, 124),
}  # fmt: skip

TURNINGS = ("vase", "bobbin", "spindle")  # profiles of a lathe, in core.details
BARE = "bare"  # the superquadric itself, for a part that follows a scan or whose unit is not known


class Finish(NamedTuple):
    material: str
    colour: Rgb  # the mean of what it shows
    form: str = ""  # a turning, or BARE

    @classmethod
    def of(cls, material: str) -> "Finish":
        return cls(material, MATERIALS[material].colour)

    @property
    def family(self) -> str:
        return MATERIALS[self.material].family

    @property
    def name(self) -> str:
        """The same for finishes that share a material in a file."""
        own = self.colour == MATERIALS[self.material].colour
        return self.material.title() + ("" if own else f" {bytes(self.colour).hex()}")

    def to_json(self) -> dict[str, Any]:
        form = {"form": self.form} if self.form else {}
        return {"material": self.material, "colour": f"#{bytes(self.colour).hex()}"} | form

    @classmethod
    def from_json(cls, record: Any) -> "Finish":
        material, form = record["material"], record.get("form", "")
        if material not in MATERIALS or form not in ("", BARE, *TURNINGS):
            raise ValueError("a finish names a material or a form that is not known")
        return cls(material, from_hex(record["colour"]), form)


def from_hex(text: str) -> Rgb:
    channels = bytes.fromhex(text.removeprefix("#"))
    if len(channels) != 3:
        raise ValueError("a colour is written as #rrggbb")
    return channels[0], channels[1], channels[2]

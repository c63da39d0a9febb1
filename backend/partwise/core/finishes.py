"""Plain materials that suit a part's role, in Blender and in GLB files."""

# Base colour, roughness, metallic.
FINISHES = {
    "Wood": ((0.42, 0.21, 0.085), 0.45, 0.0),
    "Fabric": ((0.1, 0.2, 0.27), 0.9, 0.0),
    "Linen": ((0.75, 0.71, 0.62), 0.9, 0.0),
    "Metal": ((0.12, 0.12, 0.13), 0.35, 0.8),
    "Paint": ((0.3, 0.38, 0.48), 0.3, 0.0),
    "Clay": ((0.46, 0.38, 0.3), 0.7, 0.0),
    "Points": ((0.8, 0.35, 0.08), 0.6, 0.0),
}


def for_part(role: str, thickness: float, roles: tuple[str, ...]) -> str:
    """`thickness` is the part's least, in metres; `roles` are those of the whole piece."""
    if "Fuselage" in roles:
        return "Metal" if role in ("Wheel", "Leg", "Canopy", "Engine") else "Paint"
    if role in ("Mattress", "Pillow"):
        return "Linen"
    upholstery = role in ("Seat", "Back", "Arm", "Cushion", "Base", "Side") and "Seat" in roles
    if upholstery and thickness > (0.038 if role in ("Seat", "Back") else 0.06):
        return "Fabric"
    swivels = "Spoke" in roles and "Seat" in roles and role not in ("Seat", "Back")
    tube = role in ("Leg", "Runner", "Post", "Arm post") and thickness < 0.024
    return "Metal" if swivels or tube or role in ("Handle", "Caster") else "Wood"

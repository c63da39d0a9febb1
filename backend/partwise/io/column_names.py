"""What a table's header says of its columns."""

import re

from ..core.errors import PartwiseError

AXES, CHANNELS = ("x", "y", "z"), ("r", "g", "b")

_ROLES = {  # of two names for one role, the earlier wins
    "x": "x easting east rechtswert ost e",
    "y": "y northing north hochwert nord n",
    "z": "z elevation elev height altitude alt level depth höhe hoehe up h",
    "r": "r red rf rot rouge",
    "g": "g green gf grün gruen vert",
    "b": "b blue bf blau bleu",
    "rgb": "rgb rgba",
    "angle": "longitude latitude lon lat long lng",
    "polar": "azimuth theta phi",
    "other": "id index row column col time timestamp intensity reflectance classification label nx ny nz",
}
_WORDS = {word: (role, rank) for role, words in _ROLES.items() for rank, word in enumerate(words.split())}
_VECTORS = dict.fromkeys(("points", "point", "position", "pos", "coordinates", "coords", "xyz"), AXES)
_VECTORS |= dict.fromkeys(("rgb", "rgba", "color", "colors", "colour", "colours"), CHANNELS)
_FILLERS = {*_VECTORS, "p", "coord", "coordinate", "koordinate", "cartesian", "vertex", "location", "axis"}
_FILLERS |= {"world", "global", "local", "value", "field", "diffuse", "scalar", "in"}
_UNITS = {"m": "m", "cm": "cm", "mm": "mm", "ft": "ft", "feet": "ft", "meters": "m", "metres": "m"}
_ASIDE = re.compile(
    r"\((?!\w\))[^()]*\)|\[(?!\w\])[^][]*\]|[(\[]m[)\]]"
)  # (mm), but not the [0] of Position[0]


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower())


def _role(name: str) -> tuple[str, tuple[int, int]]:
    """What the column holds, or "", and how far its name is from the plainest for that."""
    words = [word for word in _words(_ASIDE.sub(" ", name)) if word not in _UNITS]
    if len(words) == 2 and words[0] in _VECTORS and words[1] in ("0", "1", "2"):  # as ParaView's Points:0
        return _VECTORS[words[0]][int(words[1])], (0, 1)
    words = [part for word in words for part in re.split(r"(?<=^pos)(?=[xyz]$)|(?<=^p)(?=[xyz]$)", word)]
    telling = [word for word in words if word not in _FILLERS] or words
    role, rank = _WORDS.get(telling[0], ("", 0)) if len(telling) == 1 else ("", 0)
    return role, (rank, len(words) - 1)


def roles(names: list[str]) -> list[str]:
    """Each column's role. Of several columns for an axis or a channel, one keeps it."""
    found = [_role(name) for name in names]
    result = [role for role, _ in found]
    for wanted in (*AXES, *CHANNELS):
        rivals = sorted((rank, n) for n, (role, rank) in enumerate(found) if role == wanted)
        if wanted in AXES and len(rivals) > 1 and rivals[0][0] == rivals[1][0]:
            first, second = (names[n] for _, n in rivals[:2])
            raise PartwiseError(f"The columns {first!r} and {second!r} may both be {wanted}. Rename one.")
        for _, n in rivals[1:]:
            result[n] = "other"
    return result


def require_one_unit(rows: list[list[str]], roles: list[str]) -> None:
    """`rows` are the names of the columns, and any lines below them."""
    cells = [cell for row in rows for cell, role in zip(row, roles, strict=True) if role in AXES]
    units = sorted({_UNITS[word] for cell in cells for word in _words(cell) if word in _UNITS})
    if len(units) > 1:
        raise PartwiseError(f"The coordinates have different units: {' and '.join(units)}. Give them one.")


def loose_names(line: str) -> list[str]:
    """The words of a header that cannot be matched with the columns one to one."""
    return re.split(r'[\s,;|"]+', _ASIDE.sub(" ", line).strip(" \t\n#/%"))


def axis_order(line: str) -> list[str]:
    """The axes that a line names, in its order."""
    return list(dict.fromkeys(role for name in loose_names(line) if (role := _role(name)[0]) in AXES))


def names_axes(line: str) -> bool:
    return len(axis_order(line)) == len(AXES)

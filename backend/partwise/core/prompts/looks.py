"""Which material and colour go on the piece, and which on its legs."""

from dataclasses import dataclass, field

from ..finishes import COLOURS, MATERIALS, SOFT
from .vocabulary import Term

_ON_THE_FRAME = ("frame", "~base=legs", "arms=yes")  # meanings of parts
_VAGUE = ("wood", "paint", "metal", "fabric", "stone")  # "oak wood" and "velvet fabric" are one material


@dataclass
class Look:
    material: str = ""
    colour: str = ""
    place: str = ""  # "frame", "surface" or "detail"; empty is the piece as a whole
    words: list[str] = field(default_factory=list)

    @property
    def family(self) -> str:
        return _family(self.material)


def _family(material: str) -> str:
    return MATERIALS[material].family if material in MATERIALS else material


def _place(term: Term) -> str:
    if term.kind not in ("part", "trait"):
        return ""
    if term.meaning == "detail":
        return "detail"
    if term.meaning in _ON_THE_FRAME or term.text.endswith(("leg", "legs", "base", "frame")):
        return "frame"
    is_surface = term.text.endswith(("back", "backrest", "headboard")) or term.kind == "part"
    return "surface" if is_surface else ""


def gather(terms: list[Term]) -> list[Look]:
    """A look belongs to the part after it, as in "oak legs", or before it, as in "legs in oak"."""
    looks: list[Look] = []
    waiting: list[Look] = []
    before, shade, is_open = "", None, False
    for number, term in enumerate(terms):
        if term.kind == "shade":
            shade = term
            looks.insert(0, Look(place="detail", words=[term.text]))  # unless it finds its colour
        elif term.kind in ("material", "colour"):
            if not (is_open and _add(looks[-1], term, shade)):
                looks.append(Look(place=before))
                waiting.append(looks[-1])
                _add(looks[-1], term, shade)
            if shade and (term.kind == "colour" or term.meaning == "wood"):
                del looks[0]
            shade, is_open = None, True
        elif place := _place(term):
            if not _describes_the_noun(terms[number + 1 :]):
                for look in waiting[-1:] if is_open else waiting:
                    look.place = place
                linked = [
                    each.means("in") or each.text in ("painted", ":") for each in terms[number + 1 :][:1]
                ]
                # In "chair with arms in oak" the chair is meant.
                before = place if any(linked) and term.meaning in ("frame", "~base=legs", "top") else ""
                waiting, is_open = [], False
        elif term.kind in ("noun", "own") or term.means("with", ",", "and", "or", "for"):
            waiting, is_open, before, shade = [], False, "", None
    return looks


def _describes_the_noun(rest: list[Term]) -> bool:
    """As the part does in "oak ladder-back chair", though "glass top table" comes to the same."""
    following = (term for term in rest if term.kind not in ("trait", "part", "number", "unknown"))
    return next(following, Term("", "")).kind in ("noun", "own")


def _add(look: Look, term: Term, shade: Term | None) -> bool:
    """False if the look is full."""
    if term.kind == "colour":
        if look.colour and look.material:
            return False
        look.colour = _shaded(look.colour or term.meaning, shade)  # "navy blue" is navy
    elif not look.material or (look.material in _VAGUE and look.material != "paint"):
        if look.material and _family(term.meaning) != look.family and look.family != "fabric":
            return term.meaning == "paint" and _add_paint(look)
        wood = shade and term.meaning == "wood" and ("ash" if float(shade.meaning) > 0 else "walnut")
        look.material = wood or term.meaning
    elif look.material == "paint":
        look.material = "painted metal" if _family(term.meaning) == "metal" else "paint"
    elif term.meaning == "paint":
        _add_paint(look)
    elif term.meaning not in _VAGUE and _family(term.meaning) != look.family:
        return False
    look.words.append(term.text)
    return True


def _add_paint(look: Look) -> bool:
    look.material = "painted metal" if look.family == "metal" else "paint"
    return True


def _shaded(colour: str, shade: Term | None) -> str:
    if not shade or colour not in COLOURS:
        return colour
    share = float(shade.meaning)
    goal = 200 if colour == "grey" and share > 0 else 255 * (share > 0)  # light grey is not white
    return "#" + bytes(round(level + abs(share) * (goal - level)) for level in COLOURS[colour]).hex()


def choose(looks: list[Look], category: str) -> tuple[Look, Look, list[str]]:
    """The main look, that of the legs, and the words of those that have no place."""
    kept: list[Look] = []
    for look in looks:  # "a leather sofa in black" has one look
        twin = next((each for each in kept if _completes(look, each)), None)
        if twin:
            twin.material, twin.colour = twin.material or look.material, twin.colour or look.colour
        else:
            kept.append(look)

    def rank(look: Look) -> int:
        """A seat or a table top is most of its piece, and a cabinet's top is not."""
        if look.place == "surface":
            return 3 if category in ("cabinet", "shelf") and look.family not in ("stone", "glass") else 0
        return 1 if look.family in (*SOFT, "stone", "glass") else 3 if look.family == "metal" else 2

    main = min((look for look in kept if look.place in ("", "surface")), key=rank, default=Look())
    others = [look for look in kept if look is not main and look.place in ("", "frame")]
    frame = max((o for o in others if o.family not in SOFT), key=lambda look: look.place, default=Look())
    return main, frame, [" ".join(look.words) for look in kept if look is not main and look is not frame]


def _completes(look: Look, other: Look) -> bool:
    if (look.material and other.material) or (look.colour and other.colour) or look.place == "detail":
        return False
    material = look if look.material else other
    if look.place != other.place:  # "a green chair with a velvet seat"
        return material.family in SOFT and {look.place, other.place} == {"", "surface"}
    # In "white and oak", wood keeps its own colour.
    return material.family not in ("wood", "stone", "glass") or material.material == "wood"
